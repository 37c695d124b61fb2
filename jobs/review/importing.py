"""Takes a filled-in review spreadsheet into the warehouse, all or nothing."""

import json
from dataclasses import dataclass, field
from pathlib import Path

from jobs.files.reading import placed_rows
from jobs.review.answers import Cells, key_of, read_answers
from jobs.review.guide import REVIEWED_LABELS
from jobs.settings import Settings
from jobs.warehouse.database import execute
from jobs.warehouse.migrate import current_warehouse
from vte_models.labels import DETAIL_COLUMNS


@dataclass
class Imported:
    new: int = 0
    changed: int = 0
    unchanged: int = 0
    empty: int = 0
    lapsed: int = 0  # made on a text that has since changed or gone
    of_a_sample: bool = False
    overruling: list[str] = field(default_factory=list)  # rows that contradict another reviewer
    only_a_note: list[str] = field(default_factory=list)


def import_reviews(settings: Settings, path: Path, reviewer: str | None) -> Imported:
    rows = list(placed_rows(path, required=("review_key",)))
    with current_warehouse(settings) as connection, connection.begin():
        # Two imports at once could each miss the review that the other stores.
        connection.exec_driver_sql("LOCK vte.review IN SHARE ROW EXCLUSIVE MODE")
        known = execute(connection, "review/requested", keys=[key_of(cells) for _, cells in rows])
        answers = read_answers(path, rows, {request.review_key: request for request in known}, reviewer)
        answered = {answer.place for answer in answers}
        done = Imported(
            empty=len(rows) - len(answers),
            lapsed=sum(not answer.request.is_current for answer in answers),
            of_a_sample=any(answer.request.sample_id for answer in answers),
            only_a_note=[place for place, cells in rows if cells.get("notes") and place not in answered],
        )
        reviews: dict[tuple[str, str], Cells] = {}
        for place, request, given in answers:
            earlier = {key: value for key, value in (request.review or {}).items() if value is not None}
            review = _laid_over(earlier, given)
            text = request.report_id, request.text_hash.hex
            # A row that was imported before must not undo the reviews that have come since.
            if text in reviews or (earlier and (given == request.answer or review == earlier)):
                done.unchanged += 1
                continue
            done.changed += bool(earlier)
            done.new += not earlier
            if earlier.get("reviewer") != given["reviewer"] and _contradicts(earlier, given):
                done.overruling.append(place)
            reviews[text] = review
        stored = [review | {"report_id": key[0], "text_hash": key[1]} for key, review in reviews.items()]
        by_key = {answer.request.review_key: answer.given for answer in answers}
        execute(connection, "review/store", reviews=json.dumps(stored), answers=json.dumps(by_key))
    return done


def _laid_over(earlier: Cells, given: Cells) -> Cells:
    """An empty cell leaves an earlier reviewer's label standing, unless the clot that it described is gone."""
    review = earlier | given
    for kind, details in DETAIL_COLUMNS.items():
        if review.get(f"{kind}_status") != "positive":
            review = {column: value for column, value in review.items() if column not in details}
    return review


def _contradicts(earlier: Cells, given: Cells) -> bool:
    return any(earlier[column] != given[column] for column in REVIEWED_LABELS.keys() & earlier.keys() & given.keys())
