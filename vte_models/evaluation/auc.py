"""The area under the ROC curve."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import brentq
from sklearn.metrics import roc_auc_score

from vte_models.evaluation.metrics import Z_95, Estimate
from vte_models.evaluation.sampling import Weights


def auc(truth: ArrayLike, scores: ArrayLike, weights: Weights = None) -> Estimate | None:
    """With Newcombe's score interval, which unlike DeLong's does not shrink to a point at 1. None for one class."""
    positive = np.asarray(truth, dtype=bool)
    if positive.all() or not positive.any():
        return None
    weight = np.ones(len(positive)) if weights is None else np.asarray(weights)
    # Kish's effective sizes: unequal weights leave a sample worth fewer reports.
    cases, controls = (group.sum() ** 2 / (group**2).sum() for group in (weight[positive], weight[~positive]))
    area = min(float(roc_auc_score(positive, scores, sample_weight=weights)), 1.0)

    def excess(theta: float) -> float:
        spread = 1 + ((cases + controls) / 2 - 1) * ((1 - theta) / (2 - theta) + theta / (1 + theta))
        return (area - theta) ** 2 - Z_95**2 * theta * (1 - theta) * spread / (cases * controls)

    inside = min(max(area, 1e-12), 1 - 1e-12)
    low = brentq(excess, 0, inside) if area > 1e-12 else 0.0
    return Estimate(area, low, brentq(excess, inside, 1) if area < 1 - 1e-12 else 1.0)
