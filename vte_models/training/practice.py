"""The starter's practice reports, put together from the sentence frames in `wording/frames`.

Each report comes with its own sentences as further examples. They cost the encoder nothing more, and they show the
network which sentence carried the label.
"""

import random
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import get_args

from vte_models.fictional.grammar import Grammar
from vte_models.labels import Chronicity, PeLocation
from vte_models.neural.units import SECTIONS, UnitCutter, Units
from vte_models.rows import KINDS, Row
from vte_models.text import read_document
from vte_models.training.examples import Example, allowed_values

_STATUSES = ("positive", "negative", "indeterminate")  # in a report, each outweighs those after it
_FACTS = frozenset(
    [f"{task}_{status}" for task in KINDS for status in _STATUSES]
    + [*get_args(PeLocation), *get_args(Chronicity), "lower", "upper"]
)
_DECOYS = ("other_clot", "other_clot", "other_vessels", "other_vessels", "no_other_clot", "silent", "history")
# A rule for the sentence that settles a report: its weight in the draw, and the rules for the sentences around it.
_PLOTS: dict[str, tuple[float, tuple[str, ...]]] = {
    "pe_found": (18, (*_DECOYS, *["pe_partly_clear"] * 5, "pe_found", "no_dvt")),
    "chronic_pe": (2, (*_DECOYS, "pe_partly_clear")),
    "no_pe": (17, (*_DECOYS, "no_pe", "pe_partly_clear", "no_dvt")),
    "pe_unanswered": (2, ("silent", "history")),
    "dvt_found": (20, (*_DECOYS, *["dvt_partly_clear"] * 5, "dvt_found", "no_pe")),
    "chronic_dvt": (2, (*_DECOYS, "dvt_partly_clear")),
    "no_dvt": (15, (*_DECOYS, "other_clot", "no_dvt", "dvt_partly_clear", "no_pe")),
    "dvt_unanswered": (1, ("silent", "history")),
    "both_found": (1.5, _DECOYS),
    "neither_found": (0.7, _DECOYS),
    "pe_alone": (0.5, _DECOYS),
    "dvt_alone": (0.5, _DECOYS),
    "other_clot": (10, _DECOYS),
    "other_vessels": (16, ("other_vessels", "other_vessels", "other_clot", "no_other_clot")),
    "pe_in_prose": (6, _DECOYS),
    "dvt_in_prose": (6, _DECOYS),
    "no_pe_in_prose": (4, _DECOYS),
    "no_dvt_in_prose": (3, _DECOYS),
    "pe_added": (1, ()),
    "pe_retracted": (1, ()),
    "dvt_added": (0.6, ()),
    "dvt_retracted": (0.6, ()),
}


def practice_examples(cutter: UnitCutter, seed: int) -> Iterator[Example]:
    """An endless, seeded supply."""
    grammar, chooser = Grammar(Path(__file__).with_name("wording") / "frames"), random.Random(seed)
    while True:
        (plot,) = chooser.choices(list(_PLOTS), [weight for weight, _ in _PLOTS.values()])
        company = _PLOTS[plot][1]
        rules = [plot, *chooser.choices(company, k=chooser.randrange(4) if company else 0)]
        said = [_sentence(grammar, rule, cutter, chooser) for rule in rules]
        if not said[0][0].tokens:
            continue
        said = [(units, facts) for units, facts in chooser.sample(said, len(said)) if units.tokens]
        said.sort(key=lambda sentence: sentence[0].sections[0])
        whole = Units(
            list(chain.from_iterable(units.tokens for units, _ in said)), b"".join(units.sections for units, _ in said)
        )
        parts = tuple(Example(units, allowed_values(_labels([facts]))) for units, facts in said if len(said) > 1)
        yield Example(whole, allowed_values(_labels([facts for _, facts in said])), parts)


def _sentence(grammar: Grammar, rule: str, cutter: UnitCutter, chooser: random.Random) -> tuple[Units, set[str]]:
    text, facts = grammar.write(rule, _FACTS, chooser.random)
    plain = ":" not in text
    if plain and chooser.random() < 0.12:
        text = f"{grammar.write('lead_in', _FACTS, chooser.random)[0]}, {text[0].lower()}{text[1:]}"
    if plain and chooser.random() < 0.2:
        text = f"{text}, {grammar.write('aside', _FACTS, chooser.random)[0].lower()}"
    units = cutter.cut(read_document(text + "."), None)
    if plain and chooser.random() < 0.25:
        units.sections = units.sections.replace(bytes([SECTIONS["findings"]]), bytes([SECTIONS["impression"]]))
    return units, facts


def _labels(sentences: list[set[str]]) -> Row:
    """A detail is labelled only where one sentence alone reports the clot, and states that detail."""
    labels: Row = {}
    for task in KINDS:
        stated = [status for status in _STATUSES if any(f"{task}_{status}" in facts for facts in sentences)]
        labels[f"{task}_status"] = stated[0] if stated else "not_addressed"
        clots = [facts for facts in sentences if f"{task}_positive" in facts]
        if len(clots) == 1 and task == "pe":
            labels["pe_location"] = _first(get_args(PeLocation), clots[0])
            labels["pe_chronicity"] = _first(get_args(Chronicity), clots[0])
        elif len(clots) == 1:
            labels["dvt_class"] = "none" if "chronic" in clots[0] else _first(("lower", "upper"), clots[0])
    return labels


def _first(values: tuple[str, ...], facts: set[str]) -> str | None:
    return next((value for value in values if value in facts), None)
