"""Published and reviewed reports together with their text, which only the source holds."""

from collections.abc import Iterator, Sequence
from typing import Any

from sqlalchemy import Row

from jobs.connections import warehouse_url
from jobs.settings import Settings
from jobs.source import Source, open_source
from jobs.source.rows import in_reading_order, text_hash
from jobs.warehouse.database import execute, open_warehouse
from jobs.warehouse.migrate import schema_version
from vte_models.labels import LABEL_COLUMNS

_AT_ONCE = 2000


def reviewed_reports(settings: Settings) -> Iterator[dict[str, Any]]:
    """Each reviewed report with the labels that the reviewer gave, as long as its text is what they saw."""
    reviews = _query(settings, "ledger/reviewed")
    if not reviews:
        return
    source = open_source(settings)
    for start in range(0, len(reviews), _AT_ONCE):
        for review, report in _with_text(source, reviews[start : start + _AT_ONCE]):
            if report["text_hash"] == review.text_hash.hex:
                given = review._mapping
                yield report | {column: given[column] for column in LABEL_COLUMNS if given.get(column) is not None}


def published_report(settings: Settings, report_id: str) -> dict[str, Any] | None:
    """A report as the source now has it, with its addenda. The id of an addendum gives its parent."""
    families = _query(settings, "ledger/family", report_id=report_id)
    return next((report for _, report in _with_text(open_source(settings), families)), None)


def published_label(settings: Settings, report_id: str) -> dict[str, Any] | None:
    rows = _query(settings, "ledger/published_label", report_id=report_id)
    return dict(rows[0]._mapping) if rows else None


def _query(settings: Settings, name: str, **values: Any) -> Sequence[Row[Any]]:
    with open_warehouse(warehouse_url(settings)) as connection:
        return execute(connection, name, **values).all() if schema_version(connection)[0] else []


def _with_text(source: Source, families: Sequence[Row[Any]]) -> Iterator[tuple[Row[Any], dict[str, Any]]]:
    ids = [report_id for family in families for report_id in (family.report_id, *family.addenda)]
    rows = {row.report_id: row for row in source.fetch(ids)}
    for family in families:
        if report := rows.get(family.report_id):
            parts = in_reading_order(report, [rows[addendum] for addendum in family.addenda if addendum in rows])
            yield (
                family,
                {
                    "report_id": report.report_id,
                    "patient_id": report.patient_id,
                    "exam_name": report.exam_name,
                    "text": report.text,
                    "addenda": [part.text for part in parts[1:]],
                    "text_hash": text_hash(parts),
                },
            )
