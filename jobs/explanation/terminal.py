"""Prints an explanation."""

from collections.abc import Iterable, Sequence

from rich.console import Console
from rich.table import Table
from rich.text import Text

from jobs.explanation.content import FINDING_COLUMNS, Explanation, Piece, pieces

_COLOURS = {"present": "bold red", "possible": "bold yellow", "absent": "bold green", "resolved": "bold green"}


def print_explanation(explanation: Explanation) -> None:
    console = Console(markup=False, highlight=False, emoji=False)
    for title, text, findings in explanation.sections():
        console.rule(title)
        console.print(_marked(pieces(text, findings)))
    if explanation.standing:
        console.print(f"\nThis report is {explanation.standing}.", style="bold")
    if reason := explanation.labels.reject_reason:
        console.print(f"\nRejected, with no labels: {reason}.")
    _print_table(console, "Findings", FINDING_COLUMNS, list(explanation.finding_rows()))
    _print_table(console, "Labels", ("label", "value", "why"), explanation.label_rows())
    if differences := explanation.differences():
        console.rule("Published differently")
        console.print("A review, another version of the rules or model, or an earlier text gave vte.report_label:")
        for column, published, _ in differences:
            console.print(f"  {column} = {published}")


def _marked(cut: Iterable[Piece]) -> Text:
    """Brackets and numbers mark the evidence too, since output may be piped without colour."""
    marked = Text()
    for piece in cut:
        colour = _COLOURS.get(piece.assertion, "bold cyan") if piece.assertion else ""
        marked.append("[" * piece.opens, "bold")
        marked.append(piece.text, f"{colour} underline" if piece.in_sentence else colour)
        for numbers in piece.closes:
            marked.append(f" #{','.join(map(str, numbers))}]", "bold")
    return marked


def _print_table(console: Console, title: str, columns: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    if rows:
        table = Table(*columns, box=None)
        for row in rows:
            table.add_row(*row)
        console.rule(title)
        console.print(table)
