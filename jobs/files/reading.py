"""Streams the rows of a report file. Messages name lines and columns, never a cell: cells are patient data."""

import csv
import gzip
import re
import zlib
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import chain, islice
from pathlib import Path
from typing import Any, TextIO

import msgspec

from jobs.files.formats import format_of, is_gzipped
from vte_models.batches import batched
from vte_models.errors import VteError
from vte_models.labels import LABEL_COLUMNS

Row = dict[str, Any]

REPORT_COLUMNS = ("report_id", "text")
_ROUNDED_ID = re.compile(r"\s*\d(?:[.,]\d+)?[Ee]\+\d+\s*")
_ID_COLUMNS = ("report_id", "patient_id", "encounter_id", "addendum_to")
_RUN_TOGETHER = {name.replace("_", ""): name for name in (*_ID_COLUMNS, "exam_name", "exam_time", *LABEL_COLUMNS)}
_DELIMITERS = ",;\t|"
_TITLE_LINES = 50
_BATCH_ROWS = 1000

# An oversized report is the labeller's to reject; it must not stop the rest of the file.
csv.field_size_limit(2**31 - 1)


def read_reports(path: Path | str, required: Sequence[str] = REPORT_COLUMNS) -> Iterator[Row]:
    """Each row under snake_case headings. Ids and text are `str`, and a blank cell is None."""
    return (row for _, row in placed_rows(Path(path), required))


def read_batches(
    path: Path | str, required: Sequence[str] = REPORT_COLUMNS, size: int = _BATCH_ROWS
) -> Iterator[list[Row]]:
    """The rows of `read_reports`, `size` at a time."""
    return batched(read_reports(path, required), size)


def placed_rows(path: Path, required: Sequence[str]) -> Iterator[tuple[str, Row]]:
    """Each row with its place in the file ("line 7"), for messages."""
    read = {"csv": _csv_rows, "tsv": _csv_rows, "jsonl": _json_rows, "parquet": _parquet_rows}[format_of(path)]
    try:
        if path.is_file() and not path.stat().st_size:
            raise VteError("the file is empty. Export it again.")
        for place, row in read(path, required):
            yield place, _with_text_cells(row, place)
    except VteError as error:
        raise VteError(f"{path}: {error}") from None
    except UnicodeDecodeError:
        raise VteError(f"{path} is not UTF-8 text. Save it as UTF-8 (in Excel, 'CSV UTF-8').") from None
    except (gzip.BadGzipFile, EOFError, zlib.error):
        raise VteError(f"{path} is damaged or cut short. Compress or copy it again.") from None
    except OSError as error:
        raise VteError(f"Cannot read {path}: {error.strerror or 'it is damaged'}. Check the file.") from None


def snake_case(words: str) -> str:
    return re.sub(r"[\s_-]+", "_", words.strip().lower())


def _column(heading: str) -> str:
    name = snake_case(heading)
    return _RUN_TOGETHER.get(name, name)


@lru_cache(maxsize=256)
def _columns(headings: tuple[str, ...]) -> list[str]:
    columns = [_column(heading) for heading in headings]
    for position, column in enumerate(columns, 1):
        if column and (first := columns.index(column) + 1) != position:
            raise VteError(f"columns {first} and {position} have the same heading. Rename or remove one.")
    return columns


def _require(columns: Sequence[str], required: Sequence[str]) -> None:
    if missing := [column for column in required if column not in columns]:
        raise VteError(f"no column is named {' or '.join(missing)}. The file needs {', '.join(required)}.")


def _with_text_cells(row: Row, place: str) -> Row:
    for column in _ID_COLUMNS:
        value = row.get(column)
        if isinstance(value, float):
            # pandas stores whole numbers as floats once one is missing; past 2**53 digits are already lost.
            if not value.is_integer() or abs(value) >= 2**53:
                raise VteError(f"{place}: {column} is not an exact whole number. Store ids as text.")
            value = int(value)
        if isinstance(value, bool | list | dict | bytes):
            raise VteError(f"{place}: {column} must be text or a whole number.")
        if isinstance(value, str) and _ROUNDED_ID.fullmatch(value):
            raise VteError(
                f"{place}: a spreadsheet has rounded {column} to scientific notation, so different ids now look alike. "
                "Export the file again, and open that column as text."
            )
        if value is not None:
            row[column] = str(value).strip() or None
    for column in ("text", "exam_name"):
        if not isinstance(row.get(column), str | None):
            raise VteError(f"{place}: {column} must be text. Store it as one string.")
    return row


def _open_text(path: Path, newline: str | None) -> TextIO:
    if is_gzipped(path):
        return gzip.open(path, "rt", encoding="utf-8-sig", newline=newline)
    return path.open(encoding="utf-8-sig", newline=newline)


def _find_header(lines: Iterator[str], required: Sequence[str]) -> tuple[int, str, list[str]]:
    """The header's line number, delimiter and columns. It is the first line that names the required columns."""
    best: list[str] = []
    for number, line in enumerate(islice(lines, _TITLE_LINES), 1):
        splits = [(next(csv.reader([line], delimiter=mark, skipinitialspace=True)), mark) for mark in _DELIMITERS]
        cells, delimiter = max(splits, key=lambda split: len(split[0]))
        found = [column for column in required if column in map(_column, cells)]
        if len(found) == len(required):
            return number, delimiter, _columns(tuple(cells))
        best = max(best, found, key=len)
    missing = " or ".join(column for column in required if column not in best)
    raise VteError(f"no column is named {missing}. The file needs a header row with {', '.join(required)}.")


def _csv_rows(path: Path, required: Sequence[str]) -> Iterator[tuple[str, Row]]:
    with _open_text(path, newline="") as file:
        header_line, delimiter, columns = _find_header(file, required)
        width = max(position for position, column in enumerate(columns, 1) if column)
        reader = csv.reader(file, delimiter=delimiter, skipinitialspace=True, strict=True)
        line = header_line + 1
        try:
            for cells in reader:
                if any(map(str.strip, cells)):
                    if len(cells) < width or any(map(str.strip, cells[len(columns) :])):
                        raise VteError(
                            f"line {line} has {len(cells)} cells but the header has {len(columns)}. Put text that"
                            " holds a line break or the delimiter in double quotes, and remove any footer."
                        )
                    yield f"line {line}", {name: cell or None for name, cell in zip(columns, cells, strict=False)}
                line = header_line + reader.line_num + 1
        except csv.Error:
            raise VteError(
                f'line {line} has a quoted cell that does not end properly. Write a quote inside a cell as "".'
            ) from None


def _json_rows(path: Path, required: Sequence[str]) -> Iterator[tuple[str, Row]]:
    with _open_text(path, newline=None) as file:
        rows = (_json_row(f"line {number}", line) for number, line in enumerate(file, 1) if not line.isspace())
        # Some exporters leave out a null field, so one row cannot tell which columns the file has.
        first = list(islice(rows, _BATCH_ROWS))
        _require([column for _, row in first for column in row], required)
        yield from chain(first, rows)


_decode_object = msgspec.json.Decoder(Row).decode


def _json_row(place: str, line: str) -> tuple[str, Row]:
    try:
        stored = _decode_object(line)
    except msgspec.DecodeError:
        raise VteError(f"{place} is not one whole JSON object. JSON Lines has one object a line.") from None
    return place, dict(zip(_columns(tuple(stored)), stored.values(), strict=True))


def _parquet_rows(path: Path, required: Sequence[str]) -> Iterator[tuple[str, Row]]:
    import pyarrow as pa
    import pyarrow.parquet as pq

    try:
        with path.open("rb") as stored, pq.ParquetFile(stored, buffer_size=2**20, pre_buffer=False) as file:
            columns = _columns(tuple(file.schema_arrow.names))
            _require(columns, required)
            batches = (batch.rename_columns(columns).to_pylist() for batch in file.iter_batches(_BATCH_ROWS))
            for number, row in enumerate(chain.from_iterable(batches), 1):
                yield f"row {number}", row
    except pa.ArrowException:
        raise VteError("this is not a whole Parquet file. Export or copy it again.") from None
