"""A report being written: its sentences, and what each of them states."""

from random import Random
from typing import NamedTuple

from vte_models.fictional.grammar import Facts, Grammar
from vte_models.labels import ExamType

_NO_FACTS: Facts = frozenset()


class Line(NamedTuple):
    section: str
    heading: str
    text: str
    kind: str  # the table that its rule stands in: "pe", "pe_clear", "superficial", "chest"...
    stated: set[str]


class Draft:
    def __init__(self, grammar: Grammar, random: Random, voice: Facts, filler: float, has_impression: bool) -> None:
        self.random = random
        self.lines: list[Line] = []
        self.exam_name: str | None = None
        self.exam_type: ExamType = "other"
        self.filler = filler  # the share of routine sentences that are written
        self._grammar = grammar
        self._has_impression = has_impression
        self._section = "findings"
        self._heading = ""
        self._singular = voice | {"sg"}
        self._plural = voice | {"pl"}

    def chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def tempted(self, probability: float) -> bool:
        """Whether to write a sentence that could mislead. A draft with less filler has more of them."""
        return self.chance(probability / self.filler**0.7)

    def pick(self, **weights: float) -> str:
        return self.random.choices(tuple(weights), tuple(weights.values()))[0]

    def assume(self, *facts: str) -> None:
        """Facts that hold for the whole report, such as the modality."""
        self._singular = self._singular.union(facts)
        self._plural = self._plural.union(facts)

    def holds(self, fact: str) -> bool:
        return fact in self._singular

    def under(self, section: str, heading: str = "") -> None:
        self._section, self._heading = section, heading

    def say(self, rule: str, facts: Facts = _NO_FACTS, chance: float = 1.0, stating: Facts = _NO_FACTS) -> None:
        """Adds, by `chance`, a wording of `rule` that fits `facts` and states at least `stating`."""
        draw = self.random.random
        if draw() >= chance or (self._section == "impression" and not self._has_impression):
            return
        number = self._singular if draw() < 0.55 or "one" in facts else self._plural
        facts = number | facts if facts else number
        text, stated = self._grammar.write(rule, facts, draw)
        while not stating <= stated:
            text, stated = self._grammar.write(rule, facts, draw)
        self.lines.append(Line(self._section, self._heading, text, rule.partition(".")[0], stated))

    def routine(self, rule: str, chance: float = 1.0) -> None:
        """Adds a sentence that has no bearing on any label."""
        self.say(rule, chance=chance * self.filler)

    def open(self, exam_type: ExamType, table: str, *facts: str) -> None:
        """Names the exam and writes what comes above the findings."""
        self.exam_type = exam_type
        self.assume(*facts)
        self.under("exam")
        self.say(f"{table}.name")
        self.exam_name = self.lines[-1].text
        self.under("history")
        self.routine("patient", 0.5)
        self.say(f"{table}.history", chance=0.9)
        self.say("referral.past", chance=0.15)
        self.under("technique")
        self.routine(f"{table}.technique")
        self.under("comparison")
        self.routine("comparison", 0.7)
        self.under("findings")

    def retract(self, kind: str) -> None:
        """What was said of `kind` stays in the text and no longer counts."""
        self.lines = [line._replace(kind="retracted") if line.kind == kind else line for line in self.lines]
