"""Reads the answers in a review spreadsheet's rows, and names every mistake by its row and column."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from sqlalchemy import Row

from jobs.files.labelled import with_typed_labels
from jobs.review.guide import REVIEWED_LABELS
from vte_models.errors import VteError
from vte_models.evaluation.columns import LABEL_VALUES
from vte_models.labels import DETAIL_COLUMNS

Cells = dict[str, Any]
Requests = Mapping[str, Row[Any]]  # by review_key

_STATUSES = ("pe_status", "dvt_status")
_NO_ANSWER = re.compile(r"review_key|report_id|exam_name|text(_\d+)?|review_reason|machine_labels|reviewer|notes")
_MISTAKES_SHOWN = 20
_LONGEST_NAME = 200


class Answer(NamedTuple):
    place: str
    request: Row[Any]
    given: Cells  # the reviewer, and the labels that they filled in


def read_answers(
    path: Path, rows: Sequence[tuple[str, Cells]], requests: Requests, reviewer: str | None
) -> list[Answer]:
    """One for each row that has labels. `reviewer` stands for the rows that name none."""
    first_of: dict[tuple[str, str], Answer] = {}
    answers, mistakes = [], []
    for place, cells in rows:
        try:
            if not (labels := _labels(cells, place)):
                continue
            request = _request(cells, place, requests)
            if request.sample_id and (missing := [status for status in _STATUSES if status not in labels]):
                raise VteError(
                    f"{place}: {missing[0]} is empty. A sample needs both statuses; not_addressed is one of them."
                )
            answer = Answer(place, request, {"reviewer": _reviewer(cells, place, reviewer)} | labels)
            first = first_of.setdefault((request.report_id, request.text_hash), answer)
            if first.given != answer.given:
                raise VteError(f"{place}: review_key is for the same report as {first.place}, with other answers.")
            answers.append(answer)
        except VteError as mistake:
            mistakes.append(str(mistake))
    if mistakes:
        more = [f"and {len(mistakes) - _MISTAKES_SHOWN:,} more"] * (len(mistakes) > _MISTAKES_SHOWN)
        raise VteError("\n  ".join([f"Nothing was imported from {path}.", *mistakes[:_MISTAKES_SHOWN], *more]))
    if not answers:
        raise VteError(f"{path} holds no answers. Fill in pe_status and dvt_status, and save it.")
    return answers


def _refuse_renamed_columns(cells: Cells, place: str) -> None:
    """A site may add columns or drop some. Where it has done both, answers may sit under a heading that we lack."""
    if missing := [column for column in REVIEWED_LABELS if column not in cells]:
        for position, (column, cell) in enumerate(cells.items(), 1):
            if cell is not None and column not in LABEL_VALUES and not _NO_ANSWER.fullmatch(column):
                raise VteError(
                    f"{place}: column {position} has an unknown heading, and no column is named {missing[0]}. "
                    "Restore the heading, or remove the column."
                )


def _labels(cells: Cells, place: str) -> Cells:
    _refuse_renamed_columns(cells, place)
    typed = with_typed_labels(dict(cells), place)
    for column in LABEL_VALUES:
        if column not in REVIEWED_LABELS and column in typed and cells.get(column) is not None:
            raise VteError(f"{place}: {column} cannot be reviewed. Remove that column, and give the statuses.")
    labels = {column: typed[column] for column in REVIEWED_LABELS if typed.get(column) is not None}
    for kind, details in DETAIL_COLUMNS.items():
        if labels.get(f"{kind}_status") != "positive":
            for column in details:
                if labels.pop(column, False):  # a "no" is true of no clot, and need not be kept
                    raise VteError(f"{place}: {column} describes a clot, but {kind}_status is not positive.")
    if labels and labels.keys().isdisjoint(_STATUSES):
        raise VteError(f"{place}: pe_status and dvt_status are both empty. Give one, or clear the row's answers.")
    if labels.get("dvt_extremity") == "upper" and "dvt_level" in labels:
        raise VteError(f"{place}: dvt_level is for leg veins, but dvt_extremity is upper. Clear one of them.")
    if labels.get("limited") is False and "indeterminate" in labels.values():
        raise VteError(f"{place}: limited is no, but an indeterminate exam is always limited. Change one of them.")
    return labels


def key_of(cells: Cells) -> str:
    key = str(cells.get("review_key") or "").strip().lower()
    return key if key.isalnum() else ""


def _request(cells: Cells, place: str, requests: Requests) -> Row[Any]:
    if (request := requests.get(key_of(cells))) is None:
        raise VteError(f"{place}: review_key is not one that this warehouse exported. Restore it from the first file.")
    # A spreadsheet that opens a CSV drops leading zeros, which the key makes harmless.
    if cells.get("report_id") and cells["report_id"].lstrip("0") != request.report_id.strip().lstrip("0"):
        raise VteError(
            f"{place}: report_id does not go with review_key. Undo any sort of single columns; "
            "if a spreadsheet has only reformatted the ids, remove the column report_id."
        )
    return request


def _reviewer(cells: Cells, place: str, default: str | None) -> str:
    name = str(cells.get("reviewer") or "").strip() or (default or "").strip()
    if not name:
        raise VteError(f"{place}: reviewer is empty. Fill it in, or add --reviewer NAME.")
    if len(name) > _LONGEST_NAME or not name.isprintable():
        raise VteError(f"{place}: reviewer must be a name on one line, of at most {_LONGEST_NAME} characters.")
    return name
