"""What a Spark task does: reads its part of a batch from the source, labels it, and stages the result."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from msgspec.structs import astuple
from sqlalchemy import URL, Row, text

from jobs import errors
from jobs.source import Source, SourceRow
from jobs.source.rows import REPORT_STATUS, in_reading_order, text_hash
from jobs.spark.readers import LabellerSpec, worker_labeller
from jobs.warehouse.database import copy_rows, execute, open_warehouse
from jobs.warehouse.runs import Batch
from vte_models import Labeller
from vte_models.errors import VteError
from vte_models.labels import LABEL_COLUMNS

_LABEL_COUNT = len(LABEL_COLUMNS)
_NO_LABELS = (None,) * _LABEL_COUNT
_FAILURE = re.compile(r"<vte (\w+)>(.*?)</vte>", re.DOTALL)


@dataclass(frozen=True)
class ScoreTask:
    warehouse: URL
    source: Source
    labeller: LabellerSpec
    batch: Batch

    def __call__(self, places: range) -> int:
        """Returns how many reports it scored. Spark logs what a task raises, so no foreign message gets out."""
        try:
            return self._score(places)
        except VteError as error:
            kind, message = type(error).__name__, str(error)
        except Exception as error:
            if errors.is_connection_lost(error):
                kind, message = "UnavailableError", f"Lost the warehouse: {errors.database_cause(error)}. Run again."
            else:
                kind, message = "TaskError", f"A Spark task failed here:\n{errors.safe_traceback(error)}"
        failure = f"<vte {kind}>{message}</vte>"
        raise RuntimeError(failure)

    def _score(self, places: range) -> int:
        tables = self.batch.tables
        labeller = worker_labeller(self.labeller)
        with open_warehouse(self.warehouse) as connection:
            planned = execute(connection, "stage/part", tables, first=places[0], last=places[-1]).all()
            connection.commit()
            families, changed = _fetch_families(self.source, planned)
            labels, findings = _label(labeller, families)
            labels += [_unlabelled(report_id, "deferred") for report_id in changed]
            claim = text(f"INSERT INTO {tables['parts']} VALUES (:first) ON CONFLICT DO NOTHING")
            if connection.execute(claim, {"first": places[0]}).rowcount:
                copy_rows(connection, tables["labels"], labels)
                copy_rows(connection, tables["findings"], findings)
            connection.commit()
        return len(labels)


def task_failure(error: Exception) -> VteError:
    """The error that a task meant to report, out of the traces that Spark wraps it in."""
    if not (found := _FAILURE.search(str(error))):
        return errors.SparkUnavailableError(
            f"Spark gave up on a task ({type(error).__name__}). Check that its workers are up, have memory to spare "
            "and have this release installed for the Python that spark_python names. Then run again."
        )
    return getattr(errors, found[1], VteError)(found[2])


def _fetch_families(source: Source, planned: Sequence[Row[Any]]) -> tuple[list[list[SourceRow]], set[str]]:
    """Each report with its addenda; and the ids of those that are no longer what the plan saw.

    Scoring these would publish a label under the fingerprint of another text, so they are left to the next run.
    """
    fetched = source.fetch([report_id for report_id, _, _ in planned])
    rows = {row.report_id: row for row in fetched}
    copies = Counter([row.report_id for row in fetched])
    reports, addenda, changed = [], defaultdict(list), set()
    for report_id, root_id, fingerprint in planned:
        if copies[report_id] != 1 or (row := rows[report_id]).fingerprint != fingerprint:
            changed.add(root_id)
        elif report_id == root_id:
            reports.append(row)
        else:
            addenda[root_id].append(row)
    families = [
        in_reading_order(row, addenda[row.report_id]) if row.report_id in addenda else [row]
        for row in reports
        if row.report_id not in changed
    ]
    return families, changed & {report_id for report_id, root_id, _ in planned if report_id == root_id}


def _label(labeller: Labeller, families: list[list[SourceRow]]) -> tuple[list[tuple], list[tuple]]:
    """Rows for the staging tables, in the order of their columns."""
    labels, findings, sound = [], [], []
    for parts in families:
        if problem := _problem(parts):
            labels.append(_unlabelled(parts[0].report_id, "rejected", problem))
        else:
            sound.append(parts)
    results = labeller.label(
        [parts[0].text for parts in sound],
        [parts[0].exam_name for parts in sound],
        [[addendum.text for addendum in parts[1:]] for parts in sound],
    )
    for parts, result in zip(sound, results, strict=True):
        _, exam_time, report_id, patient_id, _, status, encounter_id, exam_name, _, _ = parts[0]
        if len(parts) > 1 and not result.reject_reason and _names_two_patients(parts):
            result.needs_review = True
            result.review_reason = ",".join(filter(None, (result.review_reason, "other_patient")))
        state = "rejected" if result.reject_reason else "labelled"
        labels.append(
            (report_id, patient_id, encounter_id, exam_time, exam_name, REPORT_STATUS[status], text_hash(parts))
            + (state, result.reject_reason, len(result.findings), result.unknown_headings)
            + astuple(result)[:_LABEL_COUNT]
        )
        for number, finding in enumerate(result.findings, 1):
            part = parts[finding.part]
            findings.append((report_id, number, part.report_id, len(part.text)) + astuple(finding))
    return labels, findings


def _problem(parts: list[SourceRow]) -> str | None:
    if parts[0].patient_id is None:  # an addendum may lack one, but not while it stands alone
        return "missing_patient_id"
    for part in parts:
        if problem := part.problem:
            return problem
    return None


def _names_two_patients(parts: list[SourceRow]) -> bool:
    """After a merge of two records that is right, and after a misfiling wrong, so only a person can tell.

    A file loaded without patients gives each row its own id as one.
    """
    return any(part.patient_id not in (None, part.report_id, parts[0].patient_id) for part in parts[1:])


def _unlabelled(report_id: str | None, state: str, reason: str | None = None) -> tuple:
    return (report_id, None, None, None, None, None, None, state, reason, 0, 0, *_NO_LABELS)
