"""Writes the workbook that a clinician fills in. Every cell is typed as text, so none is a formula or a number."""

from collections.abc import Sequence
from math import ceil
from typing import IO

from xlsxwriter import Workbook
from xlsxwriter.worksheet import Worksheet

from jobs.review.guide import REVIEWED_LABELS, STEPS
from vte_models.evaluation.columns import LABEL_VALUES

SheetRow = dict[str, str]

_CELL_CHARACTERS = 16_000  # Excel's limit is 32,767, and some characters count twice
_TEXT_WIDTH = 100
_LINE_HEIGHT, _TALLEST_ROW = 13, 409  # points; Excel allows no taller row
_WIDTHS = {"review_key": 10, "report_id": 13, "exam_name": 18, "machine_labels": 28, "notes": 30}
_ANSWERS = ("reviewer", "notes")
_TOO_TALL = "Long report: double-click its text to read to the end."


def write_sheet(file: IO[bytes], rows: Sequence[SheetRow]) -> None:
    """Each row has `review_key`, `report_id`, `exam_name` and `text`, and may have more to show after them."""
    shown = [_in_cells(row) for row in rows]
    given = max((list(row) for row in shown), key=len)
    columns = [*given, *REVIEWED_LABELS, *_ANSWERS]
    # In memory, since the library would otherwise pass the reports through temporary files.
    with Workbook(file, {"in_memory": True}) as book:
        plain = {"font_size": 10, "valign": "top", "text_wrap": True, "border": 1, "border_color": "#D0D0D0"}
        # The prefix keeps a cell text even after somebody has edited it.
        fixed, answer = (
            book.add_format(plain | {"quote_prefix": True}),
            book.add_format(plain | {"bg_color": "#FFF9DB"}),
        )
        heading = book.add_format(plain | {"bold": True, "bg_color": "#E4EAF2"})
        sheet = book.add_worksheet("Review")
        for position, column in enumerate(columns):
            width = _TEXT_WIDTH if column.startswith("text") else _WIDTHS.get(column, max(len(column) + 3, 15))
            sheet.set_column(position, position, width)
            sheet.write_string(0, position, column, heading)
            if column in REVIEWED_LABELS:
                _offer_choices(sheet, column, position, len(rows))
        for number, row in enumerate(shown, 1):
            height = _LINE_HEIGHT * (1 + max(_lines(row["text"]), row.get("machine_labels", "").count("\n") + 1, 2))
            sheet.set_row(number, min(height, _TALLEST_ROW))
            if height > _TALLEST_ROW:
                row["exam_name"] = f"{row['exam_name']}\n\n{_TOO_TALL}".lstrip()
            for position, column in enumerate(columns):
                if cell := row.get(column):
                    # The library takes a string of the form <r>...</r> for its own markup.
                    sheet.write_string(number, position, cell + " " * cell.endswith("</r>"), fixed)
                else:
                    sheet.write_blank(number, position, None, fixed if column in given else answer)
        sheet.freeze_panes(1, 0)
        sheet.autofilter(0, 0, len(rows), len(columns) - 1)
        sheet.ignore_errors({"number_stored_as_text": f"B2:B{len(rows) + 1}"})
        _write_guide(book)


def _in_cells(row: SheetRow) -> SheetRow:
    """A text too long for one cell goes on in `text_2` and further columns."""
    text, cells = row["text"], {}
    for column, value in row.items():
        cells[column] = value[:_CELL_CHARACTERS]
        if column == "text":
            for part, start in enumerate(range(_CELL_CHARACTERS, len(text), _CELL_CHARACTERS), 2):
                cells[f"text_{part}"] = text[start : start + _CELL_CHARACTERS]
    return cells


def _lines(text: str) -> int:
    # Capitals are wider than the digits by which a column is measured.
    width = _TEXT_WIDTH * (0.75 if text.isupper() else 1)
    return sum(max(ceil(len(line) / width), 1) for line in text.split("\n"))


def _offer_choices(sheet: Worksheet, column: str, position: int, rows: int) -> None:
    values = LABEL_VALUES[column]
    choices = ["yes", "no"] if True in values else list(values)
    rule = {"validate": "list", "source": choices, "input_title": column, "input_message": REVIEWED_LABELS[column]}
    sheet.data_validation(1, position, rows, position, rule)


def _write_guide(book: Workbook) -> None:
    guide = book.add_worksheet("Guide")
    wrapped = book.add_format({"text_wrap": True, "valign": "top"})
    guide.set_column(0, 0, 24, book.add_format({"bold": True, "valign": "top"}))
    guide.set_column(1, 1, 120, wrapped)
    for number, cells in enumerate([*(("", step) for step in STEPS), ("", ""), *REVIEWED_LABELS.items()]):
        guide.write_row(number, 0, cells)
