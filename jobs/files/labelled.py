"""Reads a file whose reports carry labels, as people type them."""

from pathlib import Path
from typing import Any

from jobs.files.headings import snake_case
from jobs.files.reading import REPORT_COLUMNS, placed_rows
from vte_models.errors import VteError
from vte_models.evaluation.columns import LABEL_VALUES
from vte_models.rows import Row

_TRUE = ("true", "yes", "y", "t", "1", "1.0")
_FALSE = ("false", "no", "n", "f", "0", "0.0")
_BOOLEANS = dict.fromkeys(_TRUE, True) | dict.fromkeys(_FALSE, False)
_SPELLINGS: dict[str, dict[str, Any]] = {
    column: _BOOLEANS if True in values else {str(value): value for value in values}
    for column, values in LABEL_VALUES.items()
}
# What R, pandas and database exports write for a missing value. "none" is not among them: it is a DVT class.
_MISSING = ("", "na", "n/a", "#n/a", "nan", "null", "\\n")


def read_labelled(path: Path | str) -> list[Row]:
    """Every row, with labels as `Labels` holds them. A row has no key for a label that it lacks."""
    rows = []
    for place, row in placed_rows(Path(path), REPORT_COLUMNS):
        if "review_key" in row:
            # Its labels are a biased draw, and only the warehouse knows how they were drawn.
            raise VteError(f"{path} is a review spreadsheet. Run `vte review import` on it, then use --reviewed.")
        rows.append({"report_id": None} | with_typed_labels(row, f"{path}: {place}") | {"text": row.get("text") or ""})
    if not any(row.get(column) is not None for row in rows for column in LABEL_VALUES):
        raise VteError(f"{path} holds no labels. Fill in a label column, such as pe_present or dvt_present.")
    return rows


def with_typed_labels(row: Row, place: str) -> Row:
    for column in [column for column in LABEL_VALUES if column in row]:
        word = "" if row[column] is None else snake_case(str(row[column]))
        if word in _SPELLINGS[column]:
            row[column] = _SPELLINGS[column][word]
        elif word not in _MISSING:
            allowed = "true, false, yes, no" if True in LABEL_VALUES[column] else ", ".join(LABEL_VALUES[column])
            raise VteError(f"{place}: {column} must be empty or one of {allowed}.")
        elif None in LABEL_VALUES[column]:
            row[column] = None
        else:
            del row[column]
    for kind in ("pe", "dvt"):
        if status := row.get(f"{kind}_status"):
            positive = status == "positive"
            if row.setdefault(f"{kind}_present", positive) != positive:
                raise VteError(f"{place}: {kind}_present contradicts {kind}_status. Correct one of them.")
    return row
