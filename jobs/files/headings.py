"""Finds a file's header, and gives its columns their names however they were typed."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import islice

from vte_models.errors import VteError
from vte_models.labels import LABEL_COLUMNS

ID_COLUMNS = ("report_id", "patient_id", "encounter_id", "addendum_to")

_RUN_TOGETHER = {
    name.replace("_", ""): name for name in (*ID_COLUMNS, "exam_name", "exam_time", "review_key", *LABEL_COLUMNS)
}
_TITLE_ROWS = 50


class NoHeader(VteError):
    def __init__(self, missing: Sequence[str], required: Sequence[str]) -> None:
        super().__init__(f"no column is named {' or '.join(missing)}. The header needs {', '.join(required)}.")


def snake_case(words: str) -> str:
    return re.sub(r"[\s_-]+", "_", words.strip().lower())


def _column(heading: str) -> str:
    name = snake_case(heading)
    return _RUN_TOGETHER.get(name, name)


@lru_cache(maxsize=256)
def column_names(headings: tuple[str, ...]) -> list[str]:
    columns = [_column(heading) for heading in headings]
    for position, column in enumerate(columns, 1):
        if column and (first := columns.index(column) + 1) != position:
            raise VteError(f"columns {first} and {position} have the same heading. Rename or remove one.")
    return columns


def require(columns: Sequence[str], required: Sequence[str]) -> None:
    if missing := [column for column in required if column not in columns]:
        raise NoHeader(missing, required)


def find_header(rows: Iterable[Sequence[str]], required: Sequence[str]) -> tuple[int, list[str]]:
    """The number and columns of the first row that names the required columns. No later row is consumed."""
    fewest = list(required)
    for number, cells in enumerate(islice(rows, _TITLE_ROWS), 1):
        missing = [column for column in required if column not in map(_column, cells)]
        if not missing:
            return number, column_names(tuple(cells))
        fewest = min(fewest, missing, key=len)
    raise NoHeader(fewest, required)
