"""Draws reports for review, from the queue or as a validation sample, and records what each row stands for."""

import json
import random
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import groupby
from pathlib import Path
from typing import Any, get_args

from sqlalchemy import Connection, Row

from jobs.files import private_file
from jobs.pipeline.request import Scope
from jobs.review.guide import REVIEWED_LABELS
from jobs.review.sheet import SheetRow, write_sheet
from jobs.settings import Settings
from jobs.source.rows import digest
from jobs.warehouse.database import execute
from jobs.warehouse.migrate import current_warehouse
from jobs.warehouse.reviews import Report, with_text
from vte_models.errors import VteError
from vte_models.labels import ExamType
from vte_models.text.cleaning import without_markup

# The rest goes to the reports that the machine cleared, since the clot missed there decides sensitivity.
_SHARES = {"pe": 0.2, "dvt": 0.2, "flagged": 0.1}
_DRAW = ("stratum", "population", "pe_present", "dvt_present")
_PLAIN = (None, False, "unspecified", "unclassified")


@dataclass
class Exported:
    rows: int = 0
    available: int = 0  # the length of the queue, or the sample's population
    sample_id: int | None = None
    strata: Counter[str] = field(default_factory=Counter)


def export_queue(settings: Settings, out: Path, scope: Scope, exam_types: Sequence[str], most: int) -> Exported:
    """With the machine's labels beside each report. No file is written when nothing waits."""
    _check_output(out)
    with current_warehouse(settings) as connection, connection.begin():
        queue = _select(connection, "queue", scope, exam_types, most=most)
        if not queue:
            return Exported()
        rows, requests = [], []
        for label, report in _texts(connection, settings, queue):
            requests.append(_request(label))
            shown = {"review_reason": label.queued_for.replace(",", ", "), "machine_labels": _in_words(label)}
            rows.append(_sheet_row(requests[-1], report) | shown)
        _send(connection, out, rows, requests)
    return Exported(len(rows), queue[0].waiting)


def export_sample(
    settings: Settings, out: Path, scope: Scope, exam_types: Sequence[str], size: int, seed: int
) -> Exported:
    """Blind: neither a column nor the order of the rows tells what the machine said."""
    _check_output(out)
    with current_warehouse(settings) as connection, connection.begin():
        drawn = _allot(_select(connection, "strata", scope, exam_types, most=size, seed=seed), size)
        if not drawn:
            raise VteError("There is no signed, labelled report to draw from. Run `vte run`, or widen the options.")
        words = str(scope) + (f"; {', '.join(exam_types)} only" if exam_types else "")
        sample_id = execute(connection, "review/open_sample", scope=words, seed=seed).scalar_one()
        random.Random(seed).shuffle(drawn)
        rows, requests = [], []
        for label, report in _texts(connection, settings, drawn):
            requests.append(_request(label, sample_id) | {column: label._mapping[column] for column in _DRAW})
            rows.append(_sheet_row(requests[-1], report))
        _send(connection, out, rows, requests)
    population = sum({label.stratum: label.population for label in drawn}.values())
    return Exported(len(rows), population, sample_id, Counter(label.stratum for label in drawn))


def _check_output(out: Path) -> None:
    if out.suffix.lower() != ".xlsx":
        raise VteError(f"{out}: the name must end in .xlsx. A spreadsheet would alter the ids in a CSV as it opens it.")
    if out.exists():
        raise VteError(f"{out} exists, and may hold somebody's answers. Name a new file.")


def _select(
    connection: Connection, name: str, scope: Scope, exam_types: Sequence[str], **values: Any
) -> Sequence[Row[Any]]:
    pieces = {"in_scope": scope.condition()}
    kinds = list(exam_types or get_args(ExamType))
    return execute(connection, f"review/{name}", pieces, exam_types=kinds, **scope.values(), **values).all()


def _allot(candidates: Sequence[Row[Any]], size: int) -> list[Row[Any]]:
    """Each stratum gets one report, then more at the pace of its share. A small one leaves its share to the rest."""
    cleared = {label.stratum: label.population for label in candidates if label.stratum not in _SHARES}
    rest = 1 - sum(_SHARES.values())
    shares = _SHARES | {stratum: rest * count / sum(cleared.values()) for stratum, count in cleared.items()}
    turns = [
        (turn / shares[stratum], label)
        for stratum, labels in groupby(candidates, lambda label: label.stratum)
        for turn, label in enumerate(labels)
    ]
    return [label for _, label in sorted(turns, key=lambda pair: pair[0])[:size]]


def _texts(connection: Connection, settings: Settings, labels: Sequence[Row[Any]]) -> list[tuple[Row[Any], Report]]:
    found = list(with_text(connection, settings, labels))
    if len(found) < len(labels):
        raise VteError(
            f"The source has changed or lost {len(labels) - len(found):,} of the {len(labels):,} reports since they "
            "were labelled. Run `vte run`, then export again."
        )
    return found


def _request(label: Row[Any], sample_id: int | None = None) -> dict[str, Any]:
    # The letter keeps a spreadsheet from reading the key as a number.
    key = "k" + digest(str(sample_id), label.text_hash.hex, label.report_id)[:16]
    names = {"review_key": key, "report_id": label.report_id, "text_hash": label.text_hash.hex}
    return names | {"sample_id": sample_id}


def _sheet_row(request: dict[str, Any], report: Report) -> SheetRow:
    parts = [without_markup(part)[0].strip() for part in (report["text"], *report["addenda"])]
    return {
        "review_key": request["review_key"],
        "report_id": report["report_id"],
        "exam_name": report["exam_name"] or "",
        "text": "\n\n--- Addendum ---\n".join(parts),
    }


def _in_words(label: Row[Any]) -> str:
    stated = [(column, value) for column in REVIEWED_LABELS if (value := label._mapping[column]) not in _PLAIN]
    return "\n".join(f"{column}: {'yes' if value is True else value}" for column, value in stated)


def _send(connection: Connection, out: Path, rows: list[SheetRow], requests: list[dict[str, Any]]) -> None:
    with private_file(out) as file:
        write_sheet(file, rows)
        execute(connection, "review/request", requests=json.dumps(requests))
