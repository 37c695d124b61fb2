"""Published and reviewed reports together with their text, which only the source holds."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from sqlalchemy import Connection, Row

from jobs.settings import Settings
from jobs.source import open_source
from jobs.source.rows import in_reading_order, text_hash
from jobs.warehouse.database import execute
from jobs.warehouse.migrate import warehouse_snapshot
from vte_models.batches import batched
from vte_models.labels import LABEL_COLUMNS
from vte_models.rows import KINDS, presence

Report = dict[str, Any]

_AT_ONCE = 2000


def reviewed_reports(settings: Settings) -> Iterator[Report]:
    """Each reviewed report with the labels that the reviewer gave, as long as its text is what they saw."""
    with warehouse_snapshot(settings) as connection:
        for review, report in with_text(connection, settings, execute(connection, "ledger/reviewed").all()):
            yield report | given_labels(review._asdict())


def given_labels(review: Mapping[str, Any]) -> dict[str, Any]:
    given = {column: value for column in LABEL_COLUMNS if (value := review.get(column)) is not None}
    return given | {f"{kind}_present": present for kind in KINDS if (present := presence(given, kind)) is not None}


def published_report(settings: Settings, report_id: str) -> Report | None:
    """A report as the source now has it, with its addenda. The id of an addendum gives its parent."""
    with warehouse_snapshot(settings) as connection:
        family = execute(connection, "ledger/family", report_id=report_id).first()
        found = family and next(_fetch(connection, settings, [family.report_id]), None)
        return found | {"standing": family.standing} if family and found else None


def published_label(settings: Settings, report_id: str) -> dict[str, Any] | None:
    with warehouse_snapshot(settings) as connection:
        row = execute(connection, "ledger/published_label", report_id=report_id).first()
        return row._asdict() if row else None


def with_text(
    connection: Connection, settings: Settings, rows: Sequence[Row[Any]]
) -> Iterator[tuple[Row[Any], Report]]:
    """Each row, which has a `report_id` and a `text_hash`, with its report, if the source still has that text."""
    by_id = {row.report_id: row for row in rows}
    for report in _fetch(connection, settings, list(by_id)):
        row = by_id[report["report_id"]]
        if report["text_hash"] == row.text_hash.hex:
            yield row, report


def _fetch(connection: Connection, settings: Settings, report_ids: Sequence[str]) -> Iterator[Report]:
    if not report_ids:
        return
    source = open_source(settings)
    addenda = defaultdict(list)
    for parent, addendum in execute(connection, "ledger/addenda", report_ids=list(report_ids)):
        addenda[parent].append(addendum)
    for parents in batched(report_ids, _AT_ONCE):
        wanted = [report_id for parent in parents for report_id in (parent, *addenda[parent])]
        rows = {row.report_id: row for row in source.fetch(wanted)}
        for report in filter(None, map(rows.get, parents)):
            parts = in_reading_order(report, [rows[each] for each in addenda[report.report_id] if each in rows])
            yield {
                "report_id": report.report_id,
                "patient_id": report.patient_id,
                "exam_name": report.exam_name,
                "text": report.text,
                "addenda": [part.text for part in parts[1:]],
                "text_hash": text_hash(parts),
            }
