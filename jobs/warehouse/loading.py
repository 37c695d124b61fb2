"""Puts reports into the table that the `embedded` source query reads."""

from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from datetime import date, datetime
from typing import Any
from zoneinfo import ZoneInfo

from psycopg2.errors import InsufficientPrivilege, ReadOnlySqlTransaction
from sqlalchemy import text
from sqlalchemy.exc import DBAPIError

from jobs.databases.connections import warehouse_url
from jobs.errors import InputError, SettingsError, database_cause
from jobs.settings import Settings
from jobs.source.rows import LONGEST_ID, misnamed_column, read_time
from jobs.warehouse.database import copy_rows, execute, listed, open_warehouse
from vte_models.batches import batched

COLUMNS = ("report_id", "patient_id", "encounter_id", "exam_time", "exam_name", "status", "addendum_to", "text")
BATCH_ROWS = 1000


@dataclass
class Loaded:
    new: int = 0
    changed: int = 0
    unchanged: int = 0
    columns: set[str] = field(default_factory=set)  # those that the reports have
    with_nul: list[str] = field(default_factory=list)  # places whose text PostgreSQL cannot store


def load_reports(
    settings: Settings,
    placed_rows: Iterable[tuple[str, Mapping[str, Any]]],
    advance: Callable[[int], None] = lambda count: None,
) -> Loaded:
    """Adds or replaces reports by id, all or none. Each row comes with its place ("line 7"), for messages."""
    loaded, zone = Loaded(), ZoneInfo(settings.source_timezone)
    rows = (_values(place, row, zone, loaded) for place, row in placed_rows)
    with open_warehouse(warehouse_url(settings)) as connection, connection.begin():
        try:
            execute(connection, "load/create_table")
            execute(connection, "load/create_incoming")
        except DBAPIError as error:
            if not isinstance(error.orig, InsufficientPrivilege | ReadOnlySqlTransaction):
                raise
            raise SettingsError(
                f"Cannot load into the warehouse: {database_cause(error)}. "
                "Its account needs the right to create schemas and temporary tables, and must own vte_source."
            ) from None
        incoming = f"incoming (place, {', '.join(COLUMNS)})"
        with ThreadPoolExecutor(1) as thread:  # which stores one batch while the next is read
            storing = None
            for batch in batched(rows, BATCH_ROWS):
                if storing:
                    storing.result()
                storing = thread.submit(copy_rows, connection, incoming, batch)
                advance(len(batch))
            if storing:
                storing.result()
        execute(connection, "load/repeats")
        if clash := execute(connection, "load/clashing_ids").first():
            raise InputError(f"{clash[0]} and {clash[1]} differ but have the same report_id. Give each its own id.")
        if place := execute(connection, "load/lost_zeros").scalar():
            raise InputError(
                f"{place} is a report that is already loaded, but its report_id has lost its leading zeros, as "
                "happens in a spreadsheet. Nothing was loaded. Export the ids again, as text."
            )
        given = sorted(loaded.columns - {"report_id"} | {"text"})
        lists = {"columns": listed(given)} | {f"{name}_columns": listed(given, name) for name in ("incoming", "stored")}
        loaded.changed = execute(connection, "load/replace", lists).rowcount
        loaded.new = execute(connection, "load/add", has_patients="patient_id" in given).rowcount
        loaded.unchanged = connection.scalar(text("SELECT count(*) FROM incoming")) - loaded.new - loaded.changed
    return loaded


def _values(place: str, row: Mapping[str, Any], zone: ZoneInfo, loaded: Loaded) -> tuple[Any, ...]:
    if not loaded.columns and (doubt := misnamed_column(row.keys())):
        raise InputError(f"The file's {doubt}")
    loaded.columns.update(row.keys() & COLUMNS)
    values: dict[str, Any] = {name: None if row.get(name) is None else str(row[name]) for name in COLUMNS}
    if not values["report_id"] or len(values["report_id"]) > LONGEST_ID:
        raise InputError(f"{place} needs a report_id, of at most {LONGEST_ID} characters.")
    if "\0" in (values["text"] or ""):
        # Dropping the byte could pass garbled text off as a report; with no text, the run rejects it.
        values["text"] = None
        loaded.with_nul.append(place)
    if garbled := [name for name, value in values.items() if value and "\0" in value]:
        raise InputError(f"{place}: {garbled[0]} holds a NUL byte. Remove it.")
    values["exam_time"] = _exam_time(place, row.get("exam_time"), zone)
    return (place, *values.values())


def _exam_time(place: str, value: object, zone: ZoneInfo) -> datetime | None:
    written = value.isoformat() if isinstance(value, date) else str(value or "").strip()
    if not written:
        return None
    try:
        time = read_time(written)
    except ValueError:
        raise InputError(f"{place}: write exam_time year first, as 2024-01-31 or 2024-01-31 14:05.") from None
    return time if time.tzinfo else time.replace(tzinfo=zone)
