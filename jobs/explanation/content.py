"""What an explanation says, whichever form shows it."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple, get_args

from vte_models.evaluation.columns import spelt
from vte_models.labels import COMPARED_LABELS, Assertion, Finding, Labels
from vte_models.reasons import reasons

FINDING_COLUMNS = ("#", "section", "kind", "assertion", "where", "rule")

# A report's own control characters must not drive the terminal, or reorder the words around them. Each becomes one
# space, so offsets hold.
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


class Piece(NamedTuple):
    """A stretch of text that no mark begins or ends inside."""

    text: str
    in_sentence: bool  # of a finding
    assertion: str | None  # of the words for clot; where findings overlap, the one that most affirms it
    opens: int  # how many spans of such words begin with this piece
    closes: list[list[int]]  # the numbers of the findings of each span that ends with it


@dataclass(frozen=True)
class Explanation:
    parts: Sequence[str]  # the report's text, then its addenda
    labels: Labels
    published: Mapping[str, object] | None = None
    standing: str | None = None  # why the warehouse does not count the report, if it does not

    def sections(self) -> Iterator[tuple[str, str, dict[int, Finding]]]:
        """Each part's title and text, and its findings by their numbers."""
        numbered = list(enumerate(self.labels.findings, 1))
        for part, text in enumerate(self.parts):
            findings = {number: finding for number, finding in numbered if finding.part == part}
            yield f"Addendum {part}" if part else "Report", text, findings

    def finding_rows(self) -> Iterator[tuple[str, ...]]:
        for number, finding in enumerate(self.labels.findings, 1):
            stated = (finding.chronicity, finding.side, finding.level, finding.vessel)
            where = " ".join(word for word in stated if word not in (None, "unspecified", "unclassified") if word)
            assertion = f'{finding.assertion} ("{finding.cue}")' if finding.cue else finding.assertion
            yield str(number), finding.section, finding.kind, assertion, where.replace("_", " "), finding.rule

    def label_rows(self) -> list[tuple[str, str, str]]:
        return [(column, spelt(value), reason) for column, value, reason in reasons(self.labels)]

    def differences(self) -> list[tuple[str, str, str]]:
        """Each label that `vte.report_label` has otherwise: its column, its value there and its value here."""
        published = self.published or {}
        return [
            (column, spelt(published[column]), spelt(getattr(self.labels, column)))
            for column in COMPARED_LABELS
            if published and published[column] != getattr(self.labels, column)
        ]


def pieces(source: str, findings: Mapping[int, Finding]) -> Iterator[Piece]:
    """The whole text, cut wherever a finding or its sentence begins or ends, so that spans may overlap freely."""
    text = _CONTROL.sub(" ", re.sub(r"\r(?!\n)", "\n", source))
    opening: dict[int, dict[int, list[int]]] = defaultdict(dict)  # by start, then end: the findings' numbers
    sentence_ends: dict[int, int] = defaultdict(int)  # by start
    cuts = {0, len(text)}
    for number, finding in findings.items():
        opening[finding.start].setdefault(finding.end, []).append(number)
        sentence_ends[finding.sentence_start] = max(sentence_ends[finding.sentence_start], finding.sentence_end)
        cuts |= {finding.start, finding.end, finding.sentence_start, finding.sentence_end}

    spans: list[tuple[int, list[int]]] = []
    sentence_end = 0
    for start, end in pairwise(sorted(cuts)):
        spans = [span for span in spans if span[0] > start] + list(opening[start].items())
        sentence_end = max(sentence_end, sentence_ends[start])
        assertions = (findings[number].assertion for _, numbers in spans for number in numbers)
        yield Piece(
            text[start:end],
            in_sentence=start < sentence_end,
            assertion=min(assertions, key=get_args(Assertion).index, default=None),
            opens=len(opening[start]),
            closes=[numbers for span_end, numbers in spans if span_end == end],
        )
