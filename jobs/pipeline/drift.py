"""The checks that warn: a finished run against the nights before it."""

import math
import statistics
from collections.abc import Iterator, Sequence
from typing import Any

from sqlalchemy import Connection, Row

from jobs.progress import counted
from jobs.warehouse.database import execute
from jobs.warehouse.runs import CheckResult

RECENT_NIGHTS = 14
FEWEST_REPORTS = 30  # a rate among fewer says nothing
VOLUME_FACTOR = 4  # wide enough for weekends
# A rate has shifted when the change is both beyond chance and large enough to matter.
STANDARD_ERRORS, RATE_FACTOR = 4, 1.5

RATES = {
    "pe_prevalence": ("pe_positive", "are positive for PE"),
    "dvt_prevalence": ("dvt_positive", "are positive for DVT"),
    "disagreement": ("disagreements", "divide the rules and the model"),
    "unknown_headings": ("unknown_headings", "have findings under an unknown heading"),
}


def drift_checks(connection: Connection, run: Row[Any]) -> Iterator[CheckResult]:
    nights = execute(connection, "check/recent_runs", run_id=run.run_id, nights=RECENT_NIGHTS).all()
    if run.held_withdrawals:
        detail = (
            f"The source lacks {counted(run.held_withdrawals, 'report')}, but its query or address has changed, "
            "so the labels stay. If they should go, run with --confirm-withdrawals"
        )
        yield CheckResult("withdrawals_held", False, detail)
    if run.deferred > max(FEWEST_REPORTS, run.planned / 2):
        detail = (
            f"{run.deferred:,} of {run.planned:,} reports differed when read again, and were not published. Unless the "
            "source was being reloaded, make its query give the same rows each time: no now(), no unordered aggregate"
        )
        yield CheckResult("unsteady_source", False, detail)
    if run.kind == "nightly":
        detail = counted(run.scored, "report") if run.scored else "The source has no new or changed reports"
        yield CheckResult("new_reports", run.scored > 0, detail)
        volumes = [night.labelled for night in nights if not night.bulk_load]
        if run.scored and len(volumes) >= 3:
            yield _volume(run.labelled, statistics.median(volumes))
    for name, (column, wording) in RATES.items():
        peers = nights
        if name == "disagreement":
            peers = [night for night in nights if night.with_model and run.model_version]
        if min(run.labelled, sum(night.labelled for night in peers)) >= FEWEST_REPORTS:
            yield _rate(name, column, wording, run, peers)


def _volume(labelled: int, usual: float) -> CheckResult:
    steady = usual / VOLUME_FACTOR <= labelled <= usual * VOLUME_FACTOR or abs(labelled - usual) < FEWEST_REPORTS
    detail = f"{counted(labelled, 'report was', 'reports were')} labelled, against {usual:,.0f} on a usual night"
    return CheckResult("volume", steady, detail)


def _rate(name: str, column: str, wording: str, run: Row[Any], nights: Sequence[Row[Any]]) -> CheckResult:
    count, past_count = getattr(run, column), sum(getattr(night, column) for night in nights)
    total, past_total = run.labelled, sum(night.labelled for night in nights)
    low, high = sorted((count / total, past_count / past_total))
    pooled = (count + past_count) / (total + past_total)
    standard_error = math.sqrt(pooled * (1 - pooled) * (1 / total + 1 / past_total))
    shifted = high - low > STANDARD_ERRORS * standard_error and high > RATE_FACTOR * low
    detail = f"{count / total:.1%} of the reports {wording}, against {past_count / past_total:.1%} on recent nights"
    return CheckResult(name, not shifted, detail)
