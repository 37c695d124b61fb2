"""Measures of a yes-or-no reader, each with a 95% interval that stays honest when there are few errors or none."""

from collections import Counter
from collections.abc import Iterable
from math import sqrt

from msgspec import Struct

Z_95 = 1.959964


class Estimate(Struct, frozen=True):
    value: float
    low: float
    high: float


def proportion(hits: int, total: int) -> Estimate | None:
    """With Wilson's score interval. None where there is nothing to divide by."""
    if not total:
        return None
    centre = (hits + Z_95**2 / 2) / (total + Z_95**2)
    reach = Z_95 * sqrt(hits * (total - hits) / total + Z_95**2 / 4) / (total + Z_95**2)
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


class Measures(Struct):
    counts: Confusion
    sensitivity: Estimate | None
    specificity: Estimate | None
    ppv: Estimate | None
    npv: Estimate | None
    f1: Estimate | None
