"""Efron's 0.632 bootstrap: how a model would score on new reports, from the same reports that it is fitted to."""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

from vte_models.evaluation.metrics import Estimate

Indices = NDArray[np.intp]
Measures = dict[str, float | None]

_OUT_OF_BAG_WEIGHT = 0.632


def bootstrap_632(
    measure: Callable[[Indices, Indices], Measures], patients: Sequence[str], replicates: int, seed: int
) -> dict[str, Estimate | None]:
    """`measure(fitted, tested)` fits on some rows and scores on others; it gives None for what it cannot measure.

    Patients are drawn, not reports, or a patient's other exams would pass for new ones. The interval holds the middle
    95% of the replicates.
    """
    random = np.random.default_rng(seed)
    names, patient_of = np.unique(patients, return_inverse=True)
    everything = np.arange(len(patients))
    apparent = measure(everything, everything)
    out_of_bag = []
    for _ in range(replicates):
        draws = np.bincount(random.integers(len(names), size=len(names)), minlength=len(names))[patient_of]
        out_of_bag.append(measure(np.repeat(everything, draws), everything[draws == 0]))

    def estimate(name: str, own: float | None) -> Estimate | None:
        left_out = np.array([value for measures in out_of_bag if (value := measures.get(name)) is not None])
        if own is None or not len(left_out):
            return None
        blended = (1 - _OUT_OF_BAG_WEIGHT) * own + _OUT_OF_BAG_WEIGHT * left_out
        mean, (low, high) = float(blended.mean()), np.quantile(blended, [0.025, 0.975]).tolist()
        return Estimate(mean, min(low, mean), max(high, mean))

    return {name: estimate(name, own) for name, own in apparent.items()}
