"""Table 2 of Yu 2014 on a labelled file: the four refitted models beside the bag of words."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray
from sklearn.metrics import roc_curve

from vte_models.evaluation.auc import auc
from vte_models.evaluation.baselines import FEWEST_OF_A_CLASS, YU_FEATURES, can_be_fitted
from vte_models.evaluation.bootstrap import Indices, Measures, bootstrap_632
from vte_models.evaluation.corpus import Corpus
from vte_models.evaluation.lasso import adaptive_lasso
from vte_models.evaluation.metrics import Confusion, Estimate, proportion
from vte_models.evaluation.naive_bayes import log_odds_by_halves
from vte_models.evaluation.tables import Table, figure
from vte_models.evaluation.tasks import TASKS

MEASURES = ("TPR", "FPR", "PPV", "NPV", "F1", "AUC")


def yu_table(corpus: Corpus, replicates: int, seed: int, advance: Callable[[int], None]) -> Table:
    """`advance` is told of `replicates` + 1 fits for each of the four tasks."""
    rows = []
    for task in TASKS.values():
        if not task.yu_model:
            continue
        truth = task.truth(corpus.rows)
        if not can_be_fitted(truth):
            rows.append([task.title, *"-" * (len(MEASURES) + 1)])
            advance(replicates + 1)
            continue
        answers, patients = np.array(list(truth.values())), [corpus.patients[index] for index in truth]
        features = corpus.yu_features[list(truth), YU_FEATURES[task.yu_model]]
        ours = bootstrap_632(_lasso_measure(features, answers, advance), patients, replicates, seed)
        rows.append([task.title, "N", *(figure(ours[name]) for name in MEASURES)])
        log_odds = log_odds_by_halves(corpus.words.of(list(truth)), answers.tolist(), patients, seed)
        if log_odds is not None and ours["FPR"]:
            words = _measures(answers, log_odds, _matching_threshold(answers, log_odds, ours["FPR"].value))
            rows.append(["", "B", *(figure(words[name]) for name in MEASURES)])
    return Table(
        "Yu 2014, Table 2: classifier performance",
        ["classification", "", *MEASURES],
        rows,
        f"N: Yu's features, refitted by adaptive LASSO; 0.632 bootstrap of {replicates:,} replicates. "
        f"B: bag of words by halves, at the threshold that best matches N's FPR. "
        f"A task needs {FEWEST_OF_A_CLASS} reports of each class.",
    )


def _measures(truth: NDArray[np.bool_], scores: NDArray[np.float64], threshold: float) -> dict[str, Estimate | None]:
    counts = Confusion.of(truth.tolist(), (scores >= threshold).tolist())
    false_alarms = proportion(counts.fp, counts.fp + counts.tn)
    estimates = counts.sensitivity, false_alarms, counts.ppv, counts.npv, counts.f1, auc(truth, scores)
    return dict(zip(MEASURES, estimates, strict=True))


def _lasso_measure(
    features: NDArray[np.int64], truth: NDArray[np.bool_], advance: Callable[[int], None]
) -> Callable[[Indices, Indices], Measures]:
    def measure(fitted: Indices, tested: Indices) -> Measures:
        advance(1)
        if truth[fitted].all() or not truth[fitted].any():
            return {}
        probabilities = adaptive_lasso(features[fitted], truth[fitted]).probabilities(features[tested])
        estimates = _measures(truth[tested], probabilities, 0.5)
        return {name: estimate.value if estimate else None for name, estimate in estimates.items()}

    return measure


def _matching_threshold(truth: NDArray[np.bool_], scores: NDArray[np.float64], false_positive_rate: float) -> float:
    false_alarms, hits, thresholds = roc_curve(truth, scores, drop_intermediate=False)
    return float(thresholds[np.lexsort((-hits, np.abs(false_alarms - false_positive_rate)))[0]])
