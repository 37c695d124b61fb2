"""Writes an explanation as an HTML page, which holds the report's text."""

from bisect import bisect_right
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from jobs.explanation.content import FINDING_COLUMNS, Explanation, Piece, pieces
from jobs.pages import write_page
from vte_models.labels import Finding
from vte_models.text.cleaning import without_markup
from vte_models.text.offsets import Offsets


class Section(NamedTuple):
    title: str
    readable: Iterable[Piece]
    stored: Iterable[Piece] | None  # where that has markup, and so differs


def write_explanation(path: Path, explanation: Explanation, about: Mapping[str, str | None]) -> None:
    """`about` says which report this is and what read it."""
    sections = [
        Section(title, pieces(text, findings), None)
        if explanation.labels.reject_reason  # its markup may be the very thing that could not be read
        else _section(title, text, findings)
        for title, text, findings in explanation.sections()
    ]
    write_page(
        path, "explanation.html", explanation=explanation, sections=sections, columns=FINDING_COLUMNS, about=about
    )


def _section(title: str, source: str, findings: dict[int, Finding]) -> Section:
    """Nobody can read RTF, HTML or HL7 escapes, so such a body is shown first as a viewer would show it."""
    stored = pieces(source, findings)
    plain, moved = without_markup(source)
    if not plain.strip() or plain.split() == source.split():
        return Section(title, stored, None)
    if moved:
        offsets = Offsets(plain, source)
        findings = {number: _in_plain_text(finding, offsets, len(plain)) for number, finding in findings.items()}
    return Section(title, pieces(plain, findings), stored)


def _in_plain_text(finding: Finding, offsets: Offsets, length: int) -> Finding:
    """Undoes the way from plain text to source, which keeps order and so can be searched."""

    def place(in_source: int) -> int:
        return max(bisect_right(range(length), in_source, key=lambda at: offsets.span(at, at + 1)[0]) - 1, 0)

    return replace(
        finding,
        start=place(finding.start),
        end=place(finding.end - 1) + 1,
        sentence_start=place(finding.sentence_start),
        sentence_end=place(finding.sentence_end - 1) + 1,
    )
