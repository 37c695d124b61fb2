"""Takes a filled-in review spreadsheet into the warehouse, all or nothing."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from sqlalchemy import Row

from jobs.files.labelled import with_typed_labels
from jobs.files.reading import placed_rows
from jobs.review.guide import REVIEWED_LABELS
from jobs.settings import Settings
from jobs.warehouse.database import execute
from jobs.warehouse.migrate import current_warehouse
from vte_models.errors import VteError
from vte_models.evaluation.columns import LABEL_VALUES
from vte_models.labels import DETAIL_COLUMNS

Cells = dict[str, Any]

_MISTAKES_SHOWN = 20
_LONGEST_NAME = 200


@dataclass
class Imported:
    new: int
    replaced: int
    unchanged: int
    skipped: int  # rows left empty
    lapsed: int  # made on a text that has since changed or gone
    of_a_sample: bool


def import_reviews(settings: Settings, path: Path, reviewer: str | None) -> Imported:
    """`reviewer` stands for the rows that name none."""
    rows = list(placed_rows(path, required=("review_key",)))
    with current_warehouse(settings) as connection, connection.begin():
        # Two imports at once could each miss the review that the other stores.
        connection.exec_driver_sql("LOCK vte.review IN SHARE ROW EXCLUSIVE MODE")
        known = execute(connection, "review/requested", keys=[_key(cells) for _, cells in rows])
        requests = {request.review_key: request for request in known}
        reviews, answered, skipped = _reviews(path, rows, requests, reviewer)
        now = connection.exec_driver_sql("SELECT now()::text").scalar()
        dated = json.dumps([review | {"reviewed_at": now} for review in reviews])
        keys = [request.review_key for request in answered]
        stored, replaced = execute(connection, "review/store", reviews=dated, keys=keys).one()
    return Imported(
        new=stored - replaced,
        replaced=replaced,
        unchanged=len(reviews) - stored,
        skipped=skipped,
        lapsed=sum(not request.is_current for request in answered),
        of_a_sample=any(request.sample_id for request in answered),
    )


def _reviews(
    path: Path, rows: list[tuple[str, Cells]], requests: dict[str, Row[Any]], reviewer: str | None
) -> tuple[list[Cells], list[Row[Any]], int]:
    """The reviews, the requests that they answer, and the number of empty rows. Names all mistakes at once."""
    reviews: dict[tuple[str, str], tuple[str, Cells]] = {}
    answered, mistakes, skipped = [], [], 0
    for place, cells in rows:
        try:
            if not (labels := _labels(cells, place)):
                skipped += 1
                continue
            request = _request(cells, place, requests)
            if request.sample_id and (missing := [s for s in ("pe_status", "dvt_status") if s not in labels]):
                raise VteError(
                    f"{place}: {missing[0]} is empty. A sample needs both statuses; not_addressed is one of them."
                )
            names = {"report_id": request.report_id, "text_hash": request.text_hash.hex}
            review = names | {"reviewer": _reviewer(cells, place, reviewer)} | labels
            first, earlier = reviews.setdefault((request.report_id, request.text_hash), (place, review))
            if earlier != review:
                raise VteError(f"{place}: review_key is for the same report as {first}, with other answers. Keep one.")
            answered.append(request)
        except VteError as mistake:
            mistakes.append(str(mistake))
    if mistakes:
        more = [f"and {len(mistakes) - _MISTAKES_SHOWN:,} more"] * (len(mistakes) > _MISTAKES_SHOWN)
        raise VteError("\n  ".join([f"Nothing was imported from {path}.", *mistakes[:_MISTAKES_SHOWN], *more]))
    if not reviews:
        raise VteError(f"{path} holds no answers. Fill in pe_status and dvt_status, and save it.")
    return [review for _, review in reviews.values()], answered, skipped


def _labels(cells: Cells, place: str) -> Cells:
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
    if labels and not labels.keys() & {"pe_status", "dvt_status"}:
        raise VteError(f"{place}: pe_status and dvt_status are both empty. Give one, or clear the row's answers.")
    if labels.get("dvt_extremity") == "upper" and "dvt_level" in labels:
        raise VteError(f"{place}: dvt_level is for leg veins, but dvt_extremity is upper. Clear one of them.")
    return labels


def _key(cells: Cells) -> str:
    key = str(cells.get("review_key") or "").strip().lower()
    return key if key.isalnum() else ""


def _request(cells: Cells, place: str, requests: dict[str, Row[Any]]) -> Row[Any]:
    if (request := requests.get(_key(cells))) is None:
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
