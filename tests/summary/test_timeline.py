from collections import Counter

import pytest

from jobs.summary.timeline import RATES, Axis, Timeline


def timeline(months):
    return Timeline({month: Counter(reports=1) for month in months})


@pytest.mark.parametrize(
    ("months", "grain", "first", "last"),
    [
        (1, "month", "Jan 2110", "Jan 2110"),
        (36, "month", "Jan 2110", "Dec 2112"),
        (60, "quarter", "Q1 2110", "Q4 2114"),
        (240, "year", "2110", "2129"),
        (1200, "five years", "2110–14", "2205–09"),
    ],
)
def test_the_period_grows_with_the_span_and_loses_no_report(months, grain, first, last):
    found = timeline(range(2110 * 12, 2110 * 12 + months))
    assert (found.grain, found.periods[0].name, found.periods[-1].name) == (grain, first, last)
    assert sum(period.counts["reports"] for period in found.periods) == months


def test_empty_months_keep_their_place_but_a_stray_date_does_not_flatten_the_rest():
    found = timeline([1900 * 12, 2024 * 12, 2024 * 12 + 2, None])
    assert [(row.name, row.counts["reports"]) for row in found.rows] == [
        ("Jan 1900", 1),
        ("Feb 1900 to Dec 2023", 0),
        ("Jan 2024", 1),
        ("Feb 2024", 0),
        ("Mar 2024", 1),
        ("No date", 1),
    ]


@pytest.mark.parametrize(("highest", "ticks"), [(0, [0, 1]), (3, [0, 1, 2, 3]), (57_000, [0, 20_000, 40_000, 60_000])])
def test_an_axis_ends_on_a_round_number(highest, ticks):
    assert list(Axis(highest).ticks) == ticks


def test_one_exam_of_one_does_not_set_the_scale():
    busy, thin = Counter(ctpa=1000, ctpa_positive=100), Counter(ctpa=1, ctpa_positive=1)
    assert Timeline({1: busy, 2: busy, 3: thin}).rate_axis(RATES["ctpa"]).ticks[-1] == 15
    assert Timeline({1: busy, 2: thin, 3: thin}).rate_axis(RATES["ctpa"]).ticks[-1] == 100
