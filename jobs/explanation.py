"""Prints a report with its evidence marked, its findings, and the reason for each label."""

import re
from collections.abc import Mapping, Sequence

from rich.console import Console
from rich.table import Table
from rich.text import Text

from vte_models.labels import COMPARED_LABELS, Labels
from vte_models.reasons import reasons

_COLOURS = {"present": "bold red", "possible": "bold yellow", "absent": "bold green", "resolved": "bold green"}
# A report's own control characters must not drive the terminal. Each becomes one space, so offsets hold.
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def print_explanation(parts: Sequence[str], labels: Labels, published: Mapping[str, object] | None = None) -> None:
    console = Console(markup=False, highlight=False, emoji=False)
    for part, text in enumerate(parts):
        console.rule("Report" if part == 0 else f"Addendum {part}")
        console.print(_marked(text, part, labels))
    if labels.reject_reason:
        console.print(f"\nRejected, with no labels: {labels.reject_reason}.")
        return
    if labels.findings:
        console.rule("Findings")
        console.print(_findings(labels))
    console.rule("Labels")
    table = Table("label", "value", "why", box=None)
    for column, value, reason in reasons(labels):
        table.add_row(column, _shown(value), reason)
    console.print(table)
    if published:
        _print_differences(console, labels, published)


def _marked(source: str, part: int, labels: Labels) -> Text:
    """Brackets and numbers mark the evidence too, since output may be piped without colour."""
    text = Text(_CONTROL.sub(" ", re.sub(r"\r(?!\n)", "\n", source)))
    spans: dict[tuple[int, int], list[int]] = {}
    for number, finding in enumerate(labels.findings, 1):
        if finding.part == part:
            text.stylize("underline", finding.sentence_start, finding.sentence_end)
            text.stylize(_COLOURS.get(finding.assertion, "bold cyan"), finding.start, finding.end)
            spans.setdefault((finding.start, finding.end), []).append(number)
    marks = [(start, "[") for start, _ in spans]
    marks += [(end, f" #{','.join(map(str, numbers))}]") for (_, end), numbers in spans.items()]
    marks.sort()
    marked = Text()
    for piece, (_, mark) in zip(text.divide([at for at, _ in marks]), [*marks, (0, "")], strict=False):
        marked.append(piece).append(mark, "bold")
    return marked


def _findings(labels: Labels) -> Table:
    table = Table("#", "section", "kind", "assertion", "where", "rule", box=None)
    for number, finding in enumerate(labels.findings, 1):
        stated = (finding.chronicity, finding.side, finding.level, finding.vessel)
        where = " ".join(word for word in stated if word not in (None, "unspecified", "unclassified") if word)
        assertion = f'{finding.assertion} ("{finding.cue}")' if finding.cue else finding.assertion
        table.add_row(str(number), finding.section, finding.kind, assertion, where.replace("_", " "), finding.rule)
    return table


def _print_differences(console: Console, labels: Labels, published: Mapping[str, object]) -> None:
    differing = [column for column in COMPARED_LABELS if published[column] != getattr(labels, column)]
    if differing:
        console.rule("Published differently")
        console.print("A review, another version of the rules or model, or an earlier text gave vte.report_label:")
        for column in differing:
            console.print(f"  {column} = {_shown(published[column])}")


def _shown(value: object) -> str:
    return f"{value:.3f}" if isinstance(value, float) else "null" if value is None else str(value).lower()
