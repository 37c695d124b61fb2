"""The yes-or-no questions that readers are compared on, and which reports can answer each."""

from typing import Any, NamedTuple

from vte_models.labels import DETAIL_COLUMNS
from vte_models.rows import Row

_DETAIL_OF = {column: f"{kind}_present" for kind, columns in DETAIL_COLUMNS.items() for column in columns}


def is_scored(row: Row, column: str) -> bool:
    """A label counts if the row has it, and a detail only where there is clot to describe."""
    return column in row and (column not in _DETAIL_OF or row.get(_DETAIL_OF[column], True))


class Task(NamedTuple):
    title: str
    column: str
    yes: tuple[Any, ...]  # the values of the column that answer yes
    yu_model: str | None = None

    def truth(self, rows: list[Row]) -> dict[int, bool]:
        """The answer for each row that has one, by its position."""
        return {index: row[self.column] in self.yes for index, row in enumerate(rows) if is_scored(row, self.column)}


TASKS = {
    "pe": Task("PE present", "pe_present", (True,), "presence"),
    "dvt": Task("DVT present", "dvt_present", (True,)),
    "acute_pe": Task("Acute PE, among PE", "pe_chronicity", ("acute",), "acute"),
    "central_pe": Task("Central PE, among PE", "pe_location", ("central",), "central"),
    "subsegmental_pe": Task("Subsegmental PE, among PE", "pe_location", ("subsegmental",), "subsegmental"),
    "upper_dvt": Task("Acute upper-limb DVT", "dvt_class", ("upper", "both")),
    "lower_dvt": Task("Acute lower-limb DVT", "dvt_class", ("lower", "both")),
}
