"""Labelled reports, with all that the rule engine makes of each."""

from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from vte_models import Labeller
from vte_models.decide import decide, rule_scores
from vte_models.evaluation.naive_bayes import Words, count_words
from vte_models.evaluation.sampling import Weights
from vte_models.labels import Labels
from vte_models.rows import Row, patient_of, reports_of
from vte_models.rules import Analysis
from vte_models.rules.yu import FEATURES, features


class Corpus(NamedTuple):
    """Every list is in the order of `rows`, which leaves out the rejected reports."""

    rows: list[Row]
    patients: list[str]
    labels: list[Labels]
    rule_scores: list[tuple[float, float]]
    yu_features: NDArray[np.int64]
    words: Words
    rejected: list[tuple[Row, Labels]]
    weights: Weights = None


class _Reading(NamedTuple):
    labels: Labels
    rule_scores: tuple[float, float] = (0, 0)
    yu_features: list[int] = []


def _measure(analysis: Analysis) -> _Reading:
    return _Reading(decide(analysis), rule_scores(analysis), features(analysis))


def analyse(rows: Iterable[Row], vocabulary: Path | None = None) -> Corpus:
    rows = list(rows)
    results = Labeller(vocabulary).read_all(reports_of(rows), _measure, _Reading, _Reading)
    readings = list(zip(rows, results, strict=True))
    kept = [(row, reading) for row, reading in readings if not reading.labels.reject_reason]
    return Corpus(
        rows=[row for row, _ in kept],
        patients=[patient_of(row) for row, _ in kept],
        labels=[reading.labels for _, reading in kept],
        rule_scores=[reading.rule_scores for _, reading in kept],
        yu_features=np.array([reading.yu_features for _, reading in kept], dtype=np.int64).reshape(-1, len(FEATURES)),
        words=count_words([row["text"] for row, _ in kept]),
        rejected=[(row, reading.labels) for row, reading in readings if reading.labels.reject_reason],
    )
