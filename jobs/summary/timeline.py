"""Monthly counts gathered into as many periods as a chart can show, and the axes to draw them on."""

from calendar import month_abbr
from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import count
from math import ceil

from vte_models.evaluation.metrics import Estimate, proportion

MOST_PERIODS = 40
FEW_REPORTS = 20
_LONGEST_BLANK = 3  # more empty periods than this become one, so that a stray date in 1900 does not flatten the rest
_MOST_LABELS = 6
_MOST_STEPS = 5
# Months to a period. The last covers every year that a date can have.
_GRAINS = {1: "month", 3: "quarter", 12: "year", 60: "five years", 120: "decade", 1200: "century", 12000: "millennium"}


@dataclass(frozen=True)
class Rate:
    """Names two columns of `sql/summary/months.sql`."""

    hits: str
    total: str

    def of(self, counts: Counter[str]) -> Estimate | None:
        return proportion(counts[self.hits], counts[self.total])

    def is_rough(self, counts: Counter[str]) -> bool:
        return counts[self.total] < FEW_REPORTS


RATES = {
    "ctpa": Rate("ctpa_positive", "ctpa"),
    "pe": Rate("pe_positive", "pe_addressed"),
    "dvt": Rate("dvt_positive", "dvt_addressed"),
}


@dataclass(frozen=True)
class Period:
    name: str
    counts: Counter[str]
    is_gap: bool = False


class Axis:
    """From zero to a round number that is at least `highest`."""

    def __init__(self, highest: float) -> None:
        steps = (digit * 10**power for power in count() for digit in (1, 2, 5))
        step = next(step for step in steps if step * _MOST_STEPS >= highest)
        self.ticks = range(0, max(ceil(highest / step), 1) * step + 1, step)

    def height(self, value: float) -> str:
        return f"{min(value / self.ticks[-1], 1):.1%}"


class Timeline:
    """`months` are numbered from January of year 0. None is for reports with no date."""

    def __init__(self, months: Mapping[int | None, Counter[str]]) -> None:
        self.total: Counter[str] = sum(months.values(), Counter())
        self.undated = months.get(None, Counter())
        dated = {month: counts for month, counts in months.items() if month is not None}
        for length in _GRAINS:
            self.grain, self.periods = _GRAINS[length], _periods(dated, length)
            if len(self.periods) <= MOST_PERIODS:
                break
        self.rows = self.periods + ([Period("No date", self.undated)] if self.undated else [])
        self.label_every = ceil(len(self.periods) / _MOST_LABELS)

    def volume_axis(self) -> Axis:
        return Axis(max((period.counts["reports"] for period in self.periods), default=0))

    def rate_axis(self, rate: Rate) -> Axis:
        """In percent. One exam of one in a thin period does not set the scale, unless most periods are thin."""
        drawn = [period.counts for period in self.periods if period.counts[rate.total]]
        solid = [counts for counts in drawn if not rate.is_rough(counts)]
        estimates = map(rate.of, [self.total, *(solid if 2 * len(solid) > len(drawn) else drawn)])
        return Axis(100 * max((found.high for found in estimates if found), default=0))


def _periods(months: Mapping[int, Counter[str]], length: int) -> list[Period]:
    filled: dict[int, Counter[str]] = defaultdict(Counter)
    for month, counts in months.items():
        filled[month - month % length].update(counts)
    starts = sorted(filled)
    periods = []
    for start, following in zip(starts, starts[1:] + starts[-1:], strict=True):
        periods.append(Period(_name(start, length), filled[start]))
        blank = range(start + length, following, length)
        if len(blank) > _LONGEST_BLANK:
            periods.append(Period(f"{_name(blank[0], length)} to {_name(blank[-1], length)}", Counter(), is_gap=True))
        else:
            periods += [Period(_name(month, length), Counter()) for month in blank]
    return periods


def _name(start: int, length: int) -> str:
    year, month = divmod(start, 12)
    if length < 12:
        return f"{month_abbr[month + 1]} {year}" if length == 1 else f"Q{month // 3 + 1} {year}"
    return str(year) if length == 12 else f"{year}–{(year + length // 12 - 1) % 100:02d}"
