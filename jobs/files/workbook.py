"""Reads an Excel or OpenDocument workbook."""

import re
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import IO, Any

from python_calamine import CalamineError, CalamineWorkbook

from jobs.files.headings import ID_COLUMNS, NoHeader, find_header
from vte_models.errors import VteError

_EXACT_BELOW = 1e15  # a spreadsheet keeps 15 digits of a number


def workbook_rows(file: IO[bytes], required: Sequence[str]) -> Iterator[tuple[str, dict[str, Any]]]:
    """The rows of the one sheet that has the required columns."""
    try:
        with CalamineWorkbook.from_filelike(file) as book:
            sheets = [
                book.get_sheet_by_name(name, load_merged_cells=False).to_python(skip_empty_area=False)
                for name in book.sheet_names
            ]
    except CalamineError:
        raise VteError("this is not a whole workbook, or it has a password. Save it again as .xlsx.") from None
    fitting = []
    for position, rows in enumerate(sheets, 1):
        with suppress(NoHeader):
            _header(rows, required)
            fitting.append(position)
    if len(fitting) > 1:
        raise VteError(f"sheets {fitting[0]} and {fitting[1]} both have {', '.join(required)}. Keep one a file.")
    rows = sheets[fitting[0] - 1 if fitting else 0]
    header, columns = _header(rows, required)
    padded = [at for at, column in enumerate(columns) if column in ID_COLUMNS] if _pads_with_zeros(file) else []
    for number, cells in enumerate(rows[header:], header + 1):
        for at in padded:
            if cells[at].__class__ in (int, float):
                raise VteError(
                    f"row {number}: {columns[at]} is a number, and the workbook shows numbers with leading zeros "
                    "that it does not store. Save the sheet as CSV, which writes them out."
                )
        if any(str(cell).strip() for cell in cells):
            yield f"row {number}", dict(zip(columns, map(_value, cells), strict=True))


def _pads_with_zeros(file: IO[bytes]) -> bool:
    """Whether an .xlsx has a number format such as 00000. The reader does not say which cells have it."""
    with suppress(zipfile.BadZipFile, KeyError), zipfile.ZipFile(file) as archive:
        return bool(re.search(rb'formatCode="0{2,}"', archive.read("xl/styles.xml")))
    return False


def _header(rows: list[list[Any]], required: Sequence[str]) -> tuple[int, list[str]]:
    return find_header(([str(cell) for cell in cells] for cells in rows), required)


def _value(cell: Any) -> Any:
    """A number as the spreadsheet's own CSV would have it, so that a rounded id is refused in the same way."""
    if cell.__class__ in (int, float):
        return f"{cell:.15g}" if abs(cell) < _EXACT_BELOW else f"{cell:E}"
    return None if cell == "" else cell
