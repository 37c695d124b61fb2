"""Brings our rows in an OMOP NOTE_NLP table into line with the published labels.

Each row ends in a stamp of the label it came from, so the table itself says what is out of date, and an export
after the site has rebuilt its CDM writes everything again.
"""

import re
from collections.abc import Iterator
from concurrent.futures import Executor, ThreadPoolExecutor
from dataclasses import dataclass
from itertools import chain, pairwise
from typing import NamedTuple

from psycopg2.errors import ForeignKeyViolation, NumericValueOutOfRange
from sqlalchemy import Connection, text
from sqlalchemy.exc import DBAPIError

from jobs.errors import InputError, SettingsError, database_cause, is_connection_lost
from jobs.progress import progress
from jobs.warehouse.database import execute
from vte_models.batches import batched

SYSTEM = "vte-labeller "  # nlp_system starts with this in our rows, and only in ours
NOTES_AT_ONCE = 10_000
_NOTE_ID = re.compile(r"0|-?[1-9][0-9]{0,17}")


class Note(NamedTuple):
    note_id: str
    report_id: str  # the report that it is, or is an addendum to
    stamp: str


@dataclass
class Exported:
    rows: int = 0  # written this time
    written: int = 0  # notes, like all below
    unchanged: int = 0
    removed: int = 0
    other_text: int = 0  # NOTE lacks them, or does not hold the text that was labelled
    unknown: int = 0  # they have rows of ours, but this warehouse never saw them


def export_note_nlp(warehouse: Connection, cdm: Connection, schema: str | None, zone: str) -> Exported:
    """`warehouse` is a snapshot. One transaction writes, so readers of NOTE_NLP see the last export or this one."""
    try:
        with cdm.begin():
            tables = {name: _table(cdm, schema, name) for name in ("note_nlp", "note")}
            # Other writers wait, so that none can take an id between our choosing and writing it. Readers do not.
            cdm.execute(text(f"LOCK TABLE {tables['note_nlp']} IN SHARE ROW EXCLUSIVE MODE"))
            return _reconcile(warehouse, cdm, tables, zone)
    except DBAPIError as error:
        if is_connection_lost(error):
            raise
        cure = "The account must read NOTE and read, insert and delete in NOTE_NLP, both as CDM 5.4 defines them."
        if isinstance(error.orig, ForeignKeyViolation):
            cure = "Load the SNOMED concepts for PE and DVT into CONCEPT, and check what refers to NOTE_NLP."
        elif isinstance(error.orig, NumericValueOutOfRange):
            cure = "No note_nlp_id is free below the lowest in use. Make that column a bigint."
        raise SettingsError(f"Nothing was exported: {database_cause(error)}. {cure}") from None


def _table(cdm: Connection, schema: str | None, name: str) -> str:
    find = text("SELECT to_regclass(concat_ws('.', quote_ident(:schema), :name))::text")
    if table := cdm.scalar(find, {"schema": schema, "name": name}):
        return table
    raise SettingsError(
        f"There is no table {name} {f'in schema {schema}' if schema else 'on the search path'}. Name the CDM's schema "
        "with --schema and its database with VTE_OMOP_URL, or create the table from the CDM 5.4 DDL."
    )


def _reconcile(warehouse: Connection, cdm: Connection, tables: dict[str, str], zone: str) -> Exported:
    exported = Exported()
    held = dict(execute(cdm, "omop/exported", tables, system=SYSTEM).tuples().all())
    due, outdated = [], []
    for note_id, report_id, stamp in execute(warehouse, "omop/stamps"):
        found = held.pop(note_id, None)
        if found == stamp:
            exported.unchanged += stamp is not None
            continue
        if found:
            outdated.append(note_id)
        if stamp:
            due.append(Note(note_id, report_id, stamp))
        else:
            exported.removed += 1
    exported.unknown = len(held)
    _require_note_ids(warehouse, due)

    # Other systems count upward, from a sequence or from the highest id, so ours count down from zero.
    lowest = cdm.scalar(text(f"SELECT least(min(note_nlp_id), 0) FROM {tables['note_nlp']}"))
    execute(cdm, "omop/delete", tables, system=SYSTEM, notes=outdated)
    due.sort(key=lambda note: int(note.note_id))
    with progress("Exporting notes", len(due)) as advance, ThreadPoolExecutor(1) as reader:
        for count, terms in _terms_read_ahead(reader, warehouse, due, zone):
            done = execute(cdm, "omop/insert", tables, notes=terms, system=SYSTEM, lowest=lowest - exported.rows).one()
            exported.written += done.notes
            exported.rows += done.terms
            advance(count)
    exported.other_text = len(due) - exported.written
    if due and not (exported.written or exported.unchanged or outdated):
        raise InputError(
            f"Nothing was exported: {tables['note']} holds none of the {len(due):,} labelled texts under their ids. "
            "The source query must return note_id as report_id and note_text, unchanged, as text. "
            "If the notes were edited since, run `vte run` first."
        )
    return exported


def _terms_read_ahead(reader: Executor, warehouse: Connection, due: list[Note], zone: str) -> Iterator[tuple[int, str]]:
    """Each batch's size and terms. The warehouse works on the next batch while the CDM writes this one."""

    def read(batch: list[Note]) -> tuple[int, str]:
        notes, reports, stamps = map(list, zip(*batch, strict=True))
        terms = execute(warehouse, "omop/terms", notes=notes, reports=reports, stamps=stamps, zone=zone)
        return len(batch), terms.scalar_one()

    reads = (reader.submit(read, batch) for batch in batched(due, NOTES_AT_ONCE))
    for current, _ in pairwise(chain(reads, [None])):
        if current:
            yield current.result()


def _require_note_ids(warehouse: Connection, due: list[Note]) -> None:
    """The addenda of a report are looked up in NOTE too, even those with no terms."""
    reports = {note.report_id for note in due}
    merged = warehouse.execute(text("SELECT report_id, merged_into FROM vte.report_state WHERE merged_into <> ''"))
    ids = reports.union(addendum for addendum, parent in merged if parent in reports)
    if wrong := sum(not _NOTE_ID.fullmatch(report_id) for report_id in ids):
        raise InputError(
            f"Nothing was exported: NOTE_NLP.note_id is an integer, and {wrong:,} of the report ids are not. "
            "Label the CDM's own notes (VTE_SOURCE_QUERY=omop), or have the source query return note_id as report_id."
        )
