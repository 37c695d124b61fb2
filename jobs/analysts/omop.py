"""Brings our rows in an OMOP NOTE_NLP table into line with the published labels.

Each row ends in a stamp of the label it came from, so the table itself says what is out of date, and an export
after the site has rebuilt its CDM writes everything again.
"""

import re
from collections.abc import Iterator
from concurrent.futures import Executor, ThreadPoolExecutor
from dataclasses import dataclass
from itertools import count
from typing import Any

import psycopg2
from psycopg2.errors import ForeignKeyViolation, NumericValueOutOfRange
from sqlalchemy import Connection, text
from sqlalchemy.exc import DBAPIError

from jobs.analysts.note_nlp import COLUMNS, SYSTEM, Note, Terms
from jobs.errors import InputError, SettingsError, database_cause, is_connection_lost
from jobs.progress import counted, progress
from jobs.warehouse.database import copy_rows, execute
from vte_models.batches import batched

NOTES_AT_ONCE = 5000
_NOTE_ID = re.compile(r"0|-?[1-9][0-9]{0,17}")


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
        with cdm.begin(), ThreadPoolExecutor(2) as threads:
            tables = {name: _table(cdm, schema, name) for name in ("note_nlp", "note")}
            # Other writers wait, so that none can take an id between our choosing and writing it. Readers do not.
            cdm.execute(text(f"LOCK TABLE {tables['note_nlp']} IN SHARE ROW EXCLUSIVE MODE"))
            return _Export(warehouse, cdm, tables, zone, threads).reconcile()
    except (DBAPIError, psycopg2.Error) as error:
        if is_connection_lost(error):
            raise
        cure = "The account must read NOTE and read, insert and delete in NOTE_NLP, both as CDM 5.4 defines them."
        cause = getattr(error, "orig", error)
        if isinstance(cause, ForeignKeyViolation):
            cure = "Load the SNOMED concepts for PE and DVT into CONCEPT, and check what refers to NOTE_NLP."
        elif isinstance(cause, NumericValueOutOfRange):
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


@dataclass
class _Export:
    warehouse: Connection
    cdm: Connection
    tables: dict[str, str]
    zone: str
    threads: Executor  # so that the two databases and this process work at the same time

    def reconcile(self) -> Exported:
        exported, due, outdated = self._compare()
        self._require_note_ids(due)
        # Other systems count upward, from a sequence or from the highest id, so ours count down from zero.
        lowest = self.cdm.scalar(text(f"SELECT least(min(note_nlp_id), 0) FROM {self.tables['note_nlp']}"))
        execute(self.cdm, "omop/delete", self.tables, system=SYSTEM, notes=outdated)
        exported.written, exported.rows = self._write(due, count(lowest - 1, -1))
        exported.other_text = len(due) - exported.written
        if due and not (exported.written or exported.unchanged or outdated):
            raise InputError(
                f"Nothing was exported: {self.tables['note']} holds none of the {counted(len(due), 'labelled text')} "
                "under their ids. The source query must return note_id as report_id and note_text, unchanged, as "
                "text. If the notes were edited since, run `vte run` first."
            )
        return exported

    def _compare(self) -> tuple[Exported, list[Note], list[str]]:
        """Also returns the notes to write, and the ids of those whose rows must go."""
        stamps = self.threads.submit(execute, self.warehouse, "omop/stamps")
        held = dict(execute(self.cdm, "omop/exported", self.tables, system=SYSTEM).tuples().all())
        exported, due, outdated = Exported(), [], []
        for note_id, report_id, stamp in stamps.result():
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
        return exported, due, outdated

    def _require_note_ids(self, due: list[Note]) -> None:
        """The addenda of a report are looked up in NOTE too, even those with no terms."""
        reports = {note.report_id for note in due}
        merged = text("SELECT report_id, merged_into FROM vte.report_state WHERE merged_into IS NOT NULL")
        ids = reports.union(addendum for addendum, parent in self.warehouse.execute(merged) if parent in reports)
        if wrong := sum(not _NOTE_ID.fullmatch(report_id) for report_id in ids):
            raise InputError(
                f"Nothing was exported: NOTE_NLP.note_id is an integer, and {wrong:,} of the report ids cannot be one. "
                "Label the CDM's own notes (VTE_SOURCE_QUERY=omop), or have the source query return note_id as "
                "report_id."
            )

    def _write(self, due: list[Note], new_ids: Iterator[int]) -> tuple[int, int]:
        """Returns how many notes and rows it wrote. While one batch is cut, the next is read and the last is stored."""
        target = f"{self.tables['note_nlp']} ({COLUMNS})"
        batches = batched(sorted(due, key=lambda note: int(note.report_id)), NOTES_AT_ONCE)
        reads = (self.threads.submit(Terms.read, self.warehouse, notes, self.zone) for notes in batches)
        reading, notes_written, rows_written = next(reads, None), 0, 0
        rows: list[tuple[Any, ...]] = []
        with progress("Exporting notes", len(due)) as advance:
            while reading:
                terms = reading.result()
                reading = next(reads, None)
                texts = execute(self.cdm, "omop/texts", self.tables, notes=terms.ids_to_verify()).tuples().all()
                storing = self.threads.submit(copy_rows, self.cdm, target, rows)
                rows = list(terms.rows(dict(texts), new_ids))
                storing.result()
                notes_written += len({row[1] for row in rows})
                rows_written += len(rows)
                advance(len(terms.notes))
            copy_rows(self.cdm, target, rows)
        return notes_written, rows_written
