"""Connections to the warehouse, its locks, and the statements under `sql/`."""

import io
import re
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from importlib.resources import files
from typing import Any

from sqlalchemy import URL, Connection, CursorResult, text

from jobs.databases.connections import connect
from vte_models.labels import COMPARED_LABELS, LABEL_COLUMNS

METADATA_COLUMNS = ("patient_id", "encounter_id", "exam_time", "exam_name", "report_status")

# Advisory locks are shared with every other program in the database, so ours carry a prefix: "vte" and a digit.
WRITE_LOCK = 0x76746530
RUN_LOCKS = 0x76746531

_SESSION = """
    SET TimeZone = UTC; SET DateStyle = ISO; SET default_transaction_isolation = 'read committed';
    SET work_mem = '48MB'; SET random_page_cost = 1.1; SET jit = off; SET max_parallel_workers_per_gather = 0
"""


def listed(columns: Iterable[str], table: str = "") -> str:
    return ", ".join(f"{table}.{column}" if table else column for column in columns)


_COLUMN_LISTS = {
    "label_columns": listed(LABEL_COLUMNS),
    "compared_labels": listed(COMPARED_LABELS),
    "published_labels": listed(COMPARED_LABELS, "published"),
    "staged_labels": listed(COMPARED_LABELS, "staged"),
    "metadata": listed(METADATA_COLUMNS),
    "published_metadata": listed(METADATA_COLUMNS, "published"),
    "staged_metadata": listed(METADATA_COLUMNS, "staged"),
}


def open_warehouse(url: URL) -> Connection:
    connection = connect(url.update_query_dict({"client_encoding": "utf8"}))
    connection.exec_driver_sql(_SESSION)
    connection.commit()
    return connection


def take_write_lock(connection: Connection) -> None:
    """Writers take turns, in the order they asked. The lock ends with the transaction, however that ends."""
    connection.execute(text("SELECT pg_advisory_xact_lock(:key, 0)"), {"key": WRITE_LOCK})


def set_clock(connection: Connection, zone: str) -> None:
    """The definitions count days in this time zone."""
    connection.execute(text("UPDATE vte.clock SET time_zone = :zone WHERE time_zone <> :zone"), {"zone": zone})


def execute(connection: Connection, name: str, pieces: Mapping[str, str] = {}, /, **values: Any) -> CursorResult[Any]:
    """Runs `sql/<name>.sql`. A `:word` there is a piece of our own SQL, such as a table's name, or else a value."""
    pieces = _COLUMN_LISTS | dict(pieces)
    sql = re.sub(r"(?<![:\w]):(\w+)", lambda match: pieces.get(match[1], match[0]), read_sql(name))
    return connection.execute(text(sql), values)


def copy_rows(connection: Connection, table: str, rows: Iterable[Sequence[Any]]) -> None:
    """The rows are held in memory, and hold no NUL. An empty text becomes null."""
    content = io.BytesIO("".join(map(_copy_line, rows)).encode(errors="replace"))
    connection.connection.cursor().copy_expert(f"COPY {table} FROM STDIN (NULL '')", content, 1 << 18)


def _copy_line(row: Sequence[Any]) -> str:
    """In COPY's text format. The csv module goes character by character, and took half the time of a load."""
    line = "\0".join(["" if value is None else str(value) for value in row]).replace("\\", "\\\\")
    return line.replace("\n", "\\n").replace("\r", "\\r").replace("\t", "\\t").replace("\0", "\t") + "\n"


@cache
def read_sql(name: str) -> str:
    return (files("vte_sql") / f"{name}.sql").read_text(encoding="utf-8")
