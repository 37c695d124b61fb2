"""Writes files that may hold patient data: readable by their owner alone, and whole or not at all."""

import csv
import io
import os
import re
import tempfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

import msgspec

from jobs.files.formats import format_of, is_gzipped
from vte_models.batches import batched
from vte_models.errors import VteError

Columns = Mapping[str, type]
Rows = Iterable[Sequence[Any]]

_ROW_GROUP = 50_000
_FORMULA = re.compile(r"(?!-\d+$)\s*[=+\-@]")


@contextmanager
def private_file(path: Path) -> Iterator[IO[bytes]]:
    """A file that takes the place of `path` only once the block has ended well."""
    target = path.resolve()
    if target.exists() and not target.is_file():
        raise VteError(f"{path} is not a plain file. Name a file to write.")
    try:
        descriptor, draft = tempfile.mkstemp(dir=target.parent, prefix=".vte-", suffix=".part")
    except OSError as error:
        raise VteError(f"Cannot write in {path.parent}: {error.strerror}. Choose another folder.") from None
    try:
        with os.fdopen(descriptor, "wb") as file:
            yield file
            file.flush()
            os.fsync(descriptor)
        Path(draft).replace(target)
    finally:
        Path(draft).unlink(missing_ok=True)


def check_output(path: Path, source: Path | None = None) -> None:
    """Refuses, before any long work, a name that `write_rows` cannot write or that would destroy `source`."""
    if format_of(path) == "workbook":
        raise VteError(f"{path}: write .csv, which Excel opens, or .tsv, .jsonl or .parquet.")
    if is_gzipped(path):
        raise VteError(f"{path}: output is not gzipped. Drop .gz, or write .parquet, which is compressed.")
    if not path.parent.is_dir():
        raise VteError(f"There is no folder {path.parent}. Make it, or write somewhere else.")
    if source and source.exists() and path.exists() and path.samefile(source):
        raise VteError(f"Writing {path} would destroy the reports in it. Name another file.")


def write_rows(path: Path, columns: Columns, rows: Rows) -> None:
    """Streams `rows` in the format that the name asks for. `columns` maps each name to str, bool, int or float."""
    check_output(path)
    file_format = format_of(path)
    with private_file(path) as file:
        if file_format == "parquet":
            _write_parquet(file, columns, rows)
        elif file_format == "jsonl":
            file.writelines(msgspec.json.encode(dict(zip(columns, row, strict=True))) + b"\n" for row in rows)
        else:
            _write_csv(file, columns, rows, delimiter="\t" if file_format == "tsv" else ",")


def _cell(value: Any) -> Any:
    if value.__class__ is bool:
        return "true" if value else "false"
    # A spreadsheet runs a cell that looks like a formula, unless an apostrophe leads.
    return f"'{value}" if value.__class__ is str and _FORMULA.match(value) else value


def _write_csv(file: IO[bytes], columns: Columns, rows: Rows, delimiter: str) -> None:
    text = io.TextIOWrapper(file, encoding="utf-8", newline="")
    writer = csv.writer(text, delimiter=delimiter)
    writer.writerow(columns)
    writer.writerows(map(_cell, row) for row in rows)
    text.detach()


def _write_parquet(file: IO[bytes], columns: Columns, rows: Rows) -> None:
    import pyarrow as pa
    import pyarrow.parquet as pq

    types = {str: pa.string(), bool: pa.bool_(), int: pa.int64(), float: pa.float64()}
    schema = pa.schema({name: types[kind] for name, kind in columns.items()})
    with pq.ParquetWriter(file, schema) as writer:
        for group in batched(rows, _ROW_GROUP):
            writer.write_batch(pa.record_batch(list(zip(*group, strict=True)), schema=schema))
