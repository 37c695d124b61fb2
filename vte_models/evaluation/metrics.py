"""Measures of a yes-or-no reader, each with a 95% interval that stays honest when there are few errors or none."""

from collections import Counter
from collections.abc import Iterable
from math import sqrt

import numpy as np
from msgspec import Struct
from numpy.typing import ArrayLike
from scipy.optimize import brentq
from scipy.stats import rankdata

_Z = 1.959964


class Estimate(Struct, frozen=True):
    value: float
    low: float
    high: float


def proportion(hits: int, total: int) -> Estimate | None:
    """With Wilson's score interval. None where there is nothing to divide by."""
    if not total:
        return None
    centre = (hits + _Z**2 / 2) / (total + _Z**2)
    reach = _Z * sqrt(hits * (total - hits) / total + _Z**2 / 4) / (total + _Z**2)
    return Estimate(hits / total, centre - reach if hits else 0.0, centre + reach if hits < total else 1.0)


class Confusion(Struct, frozen=True):
    tp: int
    fp: int
    fn: int
    tn: int

    @classmethod
    def of(cls, truth: Iterable[bool], predicted: Iterable[bool]) -> "Confusion":
        pairs = Counter(zip(truth, predicted, strict=True))
        return cls(pairs[True, True], pairs[False, True], pairs[True, False], pairs[False, False])

    @property
    def sensitivity(self) -> Estimate | None:
        return proportion(self.tp, self.tp + self.fn)

    @property
    def specificity(self) -> Estimate | None:
        return proportion(self.tn, self.tn + self.fp)

    @property
    def ppv(self) -> Estimate | None:
        return proportion(self.tp, self.tp + self.fp)

    @property
    def npv(self) -> Estimate | None:
        return proportion(self.tn, self.tn + self.fn)

    @property
    def f1(self) -> Estimate | None:
        """Of the positive class. F1 rises with tp / (tp + fp + fn), a proportion, whose interval carries over."""
        overlap = proportion(self.tp, self.tp + self.fp + self.fn)
        return overlap and Estimate(*(2 * share / (1 + share) for share in (overlap.value, overlap.low, overlap.high)))


def auc(truth: ArrayLike, scores: ArrayLike) -> Estimate | None:
    """With Newcombe's score interval, which unlike DeLong's does not shrink to a point at 1. None for one class."""
    positive = np.asarray(truth, dtype=bool)
    cases, controls = int(positive.sum()), int((~positive).sum())
    if not cases or not controls:
        return None
    area = float(rankdata(scores)[positive].sum() - cases * (cases + 1) / 2) / (cases * controls)

    def excess(theta: float) -> float:
        spread = 1 + ((cases + controls) / 2 - 1) * ((1 - theta) / (2 - theta) + theta / (1 + theta))
        return (area - theta) ** 2 - _Z**2 * theta * (1 - theta) * spread / (cases * controls)

    inside = min(max(area, 1e-12), 1 - 1e-12)
    return Estimate(
        area, brentq(excess, 0, inside) if area > 0 else 0.0, brentq(excess, inside, 1) if area < 1 else 1.0
    )
