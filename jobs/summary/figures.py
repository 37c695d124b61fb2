"""Reads the summary's figures, from a snapshot of the warehouse."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from sqlalchemy import Connection, Row, text

from jobs.pipeline.request import Scope
from jobs.review.validation import Validation, latest_validation
from jobs.summary.timeline import Timeline
from jobs.warehouse.database import execute

RUNS_SHOWN = 7


@dataclass(frozen=True)
class Summary:
    scope: Scope
    is_narrowed: bool
    made_at: datetime
    succeeded_at: datetime | None
    timeline: Timeline
    preliminary: int
    undated_left_out: int
    versions: Counter[tuple[str, str | None]]  # by rules and model
    details: dict[str, Counter[str]]  # by label, then value
    backlog: int
    review_reasons: Counter[str]
    states: Counter[str]
    rejects: Counter[str]
    runs: Sequence[Row[Any]]
    checks: Sequence[Row[Any]]
    validation: Validation | None

    @property
    def days_since_success(self) -> int:
        return (self.made_at - self.succeeded_at).days if self.succeeded_at else 0


def read_summary(connection: Connection, scope: Scope) -> Summary:
    is_narrowed = bool(scope.first_day or scope.last_day)

    def rows(name: str, **values: Any) -> Sequence[Row[Any]]:
        pieces = {"in_range": scope.condition()}
        return execute(connection, f"summary/{name}", pieces, **scope.values(), **values).all()

    connection.execute(text("SELECT set_config('TimeZone', :zone, true)"), {"zone": scope.timezone})

    months: dict[int | None, Counter[str]] = defaultdict(Counter)
    versions: Counter[tuple[str, str | None]] = Counter()
    preliminary = 0
    for row in rows("months"):
        counts = row._asdict()
        month, version = counts.pop("month"), (counts.pop("rules_version"), counts.pop("model_version"))
        if counts.pop("preliminary"):
            preliminary += row.reports
        else:
            months[month].update({name: count for name, count in counts.items() if count})
            versions[version] += row.reports

    details: dict[str, Counter[str]] = defaultdict(Counter)
    for label, value, reports in rows("clots"):
        details[label][value] = reports

    queue, review_reasons = rows("backlog"), Counter[str]()
    for codes, reports in queue:
        review_reasons.update(dict.fromkeys(codes.split(","), reports))

    states, rejects = Counter[str](), Counter[str]()
    for state, reason, reports in rows("states"):
        states[state] += reports
        if state == "rejected":
            rejects[reason] = reports

    [freshness], runs = rows("freshness"), rows("runs", runs=RUNS_SHOWN)
    return Summary(
        scope=scope,
        is_narrowed=is_narrowed,
        made_at=freshness.made_at,
        succeeded_at=freshness.succeeded_at,
        timeline=Timeline(months),
        preliminary=preliminary,
        undated_left_out=rows("undated")[0][0] if is_narrowed else 0,
        versions=versions,
        details=details,
        backlog=sum(row.reports for row in queue),
        review_reasons=review_reasons,
        states=states,
        rejects=rejects,
        runs=runs,
        checks=rows("checks", run_ids=[run.run_id for run in runs]),
        validation=latest_validation(connection),
    )
