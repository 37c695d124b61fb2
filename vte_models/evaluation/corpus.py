"""Labelled reports, with all that the rule engine makes of each."""

from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from vte_models import Labeller
from vte_models.decide import rule_scores
from vte_models.evaluation.tasks import Row
from vte_models.labels import Labels
from vte_models.rules import RuleEngine
from vte_models.rules.yu import FEATURES, features
from vte_models.text import read_document
from vte_models.training.splits import patient_of


class Corpus(NamedTuple):
    """Every list is in the order of `rows`, which leaves out the rejected reports."""

    rows: list[Row]
    patients: list[str]
    labels: list[Labels]
    rule_scores: list[tuple[float, float]]
    yu_features: NDArray[np.int64]
    rejected: list[tuple[Row, Labels]]


def analyse(rows: Iterable[Row], vocabulary: Path | None = None) -> Corpus:
    rows = list(rows)
    labels = Labeller(vocabulary).label([row["text"] for row in rows], [row.get("exam_name") for row in rows])
    labelled = list(zip(rows, labels, strict=True))
    kept = [row for row, result in labelled if not result.reject_reason]
    engine = RuleEngine(vocabulary)
    analyses = (engine.analyse(read_document(row["text"], (), engine.headings), row.get("exam_name")) for row in kept)
    measured = [(rule_scores(analysis), features(analysis)) for analysis in analyses]
    return Corpus(
        rows=kept,
        patients=[patient_of(row) for row in kept],
        labels=[result for result in labels if not result.reject_reason],
        rule_scores=[scores for scores, _ in measured],
        yu_features=np.array([counts for _, counts in measured], dtype=np.int64).reshape(-1, len(FEATURES)),
        rejected=[(row, result) for row, result in labelled if result.reject_reason],
    )
