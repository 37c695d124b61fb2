"""What a reviewed validation sample says of the labels, as they stood when it was drawn."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from sqlalchemy import Connection, Row

from jobs.warehouse.database import execute
from vte_models.evaluation.metrics import Measures
from vte_models.evaluation.sampling import measures, stratum_weights
from vte_models.rows import KINDS


@dataclass(frozen=True)
class Validation:
    sample_id: int
    drawn_at: datetime
    scope: str
    populations: dict[str, int]  # by stratum
    drawn: int
    answers: Sequence[Row[Any]]  # patient data

    @property
    def population(self) -> int:
        return sum(self.populations.values())

    @property
    def reviewed(self) -> int:
        return len(self.answers)

    @property
    def scores(self) -> dict[str, Measures]:
        """For "pe" and "dvt". Empty while a stratum has no review, since nothing can stand for its reports."""
        strata = [answer.stratum for answer in self.answers]
        if self.populations.keys() - strata:
            return {}
        weights = stratum_weights(strata, self.populations)
        return {
            kind: measures(
                [row.answer[f"{kind}_status"] == "positive" for row in self.answers],
                [row._mapping[f"{kind}_verdict"] for row in self.answers],
                weights,
            )
            for kind in KINDS
        }


def latest_validation(connection: Connection, sample_id: int | None = None) -> Validation | None:
    """The latest sample that has an answer, unless one is named."""
    rows = execute(connection, "review/answered", sample_id=sample_id).all()
    if not rows:
        return None
    return Validation(
        sample_id=rows[0].sample_id,
        drawn_at=rows[0].drawn_at,
        scope=rows[0].scope,
        populations={row.stratum: row.population for row in rows},
        drawn=len(rows),
        answers=[row for row in rows if row.answer],
    )
