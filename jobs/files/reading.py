"""Streams the rows of a report file. Messages name rows and columns, never a cell: cells are patient data."""

import gzip
import re
import zlib
from collections.abc import Iterator, Sequence
from datetime import date, time
from itertools import chain, islice
from pathlib import Path
from typing import TextIO

import msgspec

from jobs.files.delimited import delimited_rows
from jobs.files.formats import format_of, is_gzipped
from jobs.files.headings import ID_COLUMNS, column_names, require
from vte_models.batches import batched
from vte_models.errors import VteError
from vte_models.rows import Row

PlacedRows = Iterator[tuple[str, Row]]

REPORT_COLUMNS = ("report_id", "text")
_ROUNDED_ID = re.compile(r"\s*\d(?:[.,]\d+)?[Ee]\+\d+\s*")
_BATCH_ROWS = 1000


def read_reports(path: Path | str, required: Sequence[str] = REPORT_COLUMNS) -> Iterator[Row]:
    """Each row under snake_case headings. Ids and text are `str`, and a blank cell is None."""
    return (row for _, row in placed_rows(Path(path), required))


def read_batches(
    path: Path | str, required: Sequence[str] = REPORT_COLUMNS, size: int = _BATCH_ROWS
) -> Iterator[list[Row]]:
    """The rows of `read_reports`, `size` at a time."""
    return batched(read_reports(path, required), size)


def placed_rows(path: Path, required: Sequence[str]) -> PlacedRows:
    """Each row with its place in the file ("row 7"), for messages."""
    read = _READERS[format_of(path)]
    try:
        if path.is_file() and not path.stat().st_size:
            raise VteError("the file is empty. Export it again.")
        for place, row in read(path, required):
            yield place, _with_text_cells(row, place)
    except VteError as error:
        raise VteError(f"{path}: {error}") from None
    except UnicodeDecodeError:
        raise VteError(f"{path} is not UTF-8 text. Save it as 'CSV UTF-8', or as an .xlsx workbook.") from None
    except (gzip.BadGzipFile, EOFError, zlib.error):
        raise VteError(f"{path} is damaged or cut short. Compress or copy it again.") from None
    except OSError as error:
        raise VteError(f"Cannot read {path}: {error.strerror or 'it is damaged'}. Check the file.") from None


def _with_text_cells(row: Row, place: str) -> Row:
    for column in ID_COLUMNS:
        if (value := row.get(column)) is None:
            continue
        if isinstance(value, float):
            # pandas stores whole numbers as floats once one is missing; past 2**53 digits are already lost.
            if not value.is_integer() or abs(value) >= 2**53:
                raise VteError(f"{place}: {column} is not an exact whole number. Store ids as text.")
            value = int(value)
        if isinstance(value, bool | list | dict | bytes | date | time):
            raise VteError(f"{place}: {column} must be text or a whole number.")
        if isinstance(value, str) and _ROUNDED_ID.fullmatch(value):
            raise VteError(
                f"{place}: a spreadsheet has rounded {column} to scientific notation, so different ids now look alike. "
                "Go back to the first file, and open that column as text."
            )
        row[column] = str(value).strip() or None
    for column in ("text", "exam_name"):
        if not isinstance(row.get(column), str | None):
            raise VteError(f"{place}: {column} must be text. Store it as one string.")
    return row


def _open_text(path: Path, newline: str | None) -> TextIO:
    if is_gzipped(path):
        return gzip.open(path, "rt", encoding="utf-8-sig", newline=newline)
    return path.open(encoding="utf-8-sig", newline=newline)


def _csv_rows(path: Path, required: Sequence[str]) -> PlacedRows:
    with _open_text(path, newline="") as file:
        yield from delimited_rows(file, required)


def _workbook_rows(path: Path, required: Sequence[str]) -> PlacedRows:
    from jobs.files.workbook import workbook_rows

    with path.open("rb") as file:
        yield from workbook_rows(file, required)


def _json_rows(path: Path, required: Sequence[str]) -> PlacedRows:
    with _open_text(path, newline=None) as file:
        rows = (_json_row(f"line {number}", line) for number, line in enumerate(file, 1) if not line.isspace())
        # Some exporters leave out a null field, so one row cannot tell which columns the file has.
        first = list(islice(rows, _BATCH_ROWS))
        require([column for _, row in first for column in row], required)
        yield from chain(first, rows)


_decode_object = msgspec.json.Decoder(Row).decode


def _json_row(place: str, line: str) -> tuple[str, Row]:
    try:
        stored = _decode_object(line)
    except msgspec.DecodeError:
        raise VteError(f"{place} is not one whole JSON object. JSON Lines has one object a line.") from None
    return place, dict(zip(column_names(tuple(stored)), stored.values(), strict=True))


def _parquet_rows(path: Path, required: Sequence[str]) -> PlacedRows:
    import pyarrow as pa
    import pyarrow.parquet as pq

    try:
        with path.open("rb") as stored, pq.ParquetFile(stored, buffer_size=2**20, pre_buffer=False) as file:
            columns = column_names(tuple(file.schema_arrow.names))
            require(columns, required)
            batches = (batch.rename_columns(columns).to_pylist() for batch in file.iter_batches(_BATCH_ROWS))
            for number, row in enumerate(chain.from_iterable(batches), 1):
                yield f"row {number}", row
    except pa.ArrowException:
        raise VteError("this is not a whole Parquet file. Export or copy it again.") from None


_READERS = {
    "csv": _csv_rows,
    "tsv": _csv_rows,
    "workbook": _workbook_rows,
    "jsonl": _json_rows,
    "parquet": _parquet_rows,
}
