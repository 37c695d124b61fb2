"""Corrects measures for a stratified sample, in which each report stands for a different number of others."""

from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from vte_models.evaluation.metrics import Confusion, Estimate, Measures, proportion

Weights = Sequence[float] | None  # None where every report counts once

_DRAWS = 20_000
_JEFFREYS = 0.5


def stratum_weights(strata: Sequence[str], populations: Mapping[str, int]) -> list[float]:
    """How many reports each reviewed one stands for. Those that nobody reviewed are taken to be like the rest."""
    reviewed = Counter(strata)
    return [populations[stratum] / reviewed[stratum] for stratum in strata]


def measures(
    truth: Sequence[bool], verdicts: Sequence[bool], weights: Weights = None, made_strata: bool = True
) -> Measures:
    """The counts are those of the sample, and the estimates those of the population that it was drawn from.

    If this reader's verdicts `made_strata`, one that is never seen in a stratum cannot occur there.
    """
    counts = Confusion.of(truth, verdicts)
    if weights is None:
        return Measures(counts, counts.sensitivity, counts.specificity, counts.ppv, counts.npv, counts.f1)
    tp, fp, fn, tn = _population_tables(truth, verdicts, weights, made_strata)
    ratios = (tp, fn), (tn, fp), (tp, fp), (tn, fn), (2 * tp, fp + fn)
    return Measures(counts, *(_share(hits, misses) for hits, misses in ratios))


def share(hits: Sequence[bool], weights: Weights = None) -> Estimate | None:
    return proportion(sum(hits), len(hits)) if weights is None else measures(hits, [True] * len(hits), weights).ppv


def weights_of(weights: Weights, positions: Sequence[int]) -> Weights:
    return None if weights is None else [weights[position] for position in positions]


def _population_tables(
    truth: Sequence[bool], verdicts: Sequence[bool], weights: Sequence[float], made_strata: bool
) -> NDArray:
    """TP, FP, FN and TN: first as estimated, then as drawn many times from each stratum's Jeffreys posterior.

    A bootstrap would be sure that a stratum with no error in its sample holds none, and missed clot hides just there.
    """
    random = np.random.default_rng(0)
    cells = 2 * ~np.asarray(verdicts, dtype=bool) + ~np.asarray(truth, dtype=bool)
    tables = np.zeros((1 + _DRAWS, 4))
    for weight in np.unique(weights):
        seen = np.bincount(cells[np.asarray(weights) == weight], minlength=4)
        possible = np.repeat([seen[:2].any(), seen[2:].any()], 2) | (not made_strata)
        tables[0] += weight * seen
        tables[1:, possible] += weight * seen.sum() * random.dirichlet(seen[possible] + _JEFFREYS, _DRAWS)
    return tables.T


def _share(hits: NDArray, misses: NDArray) -> Estimate | None:
    if not hits[0] + misses[0]:
        return None
    shares = hits / (hits + misses)
    value, (low, high) = float(shares[0]), np.quantile(shares[1:], [0.025, 0.975]).tolist()
    return Estimate(value, min(low, value), max(high, value))
