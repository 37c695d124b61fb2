"""What the warehouse holds and how its latest runs went. Counts alone: nothing here names a report or a patient."""

from typing import Any

from jobs.databases.connections import warehouse_name
from jobs.models import model_in_use
from jobs.pipeline.lifecycle import pin_versions
from jobs.pipeline.request import Request
from jobs.settings import Settings
from jobs.warehouse.database import execute
from jobs.warehouse.migrate import warehouse_snapshot
from jobs.warehouse.versions import staleness

STATES = ("labelled", "rejected", "withdrawn", "merged")


def read_status(settings: Settings, runs: int) -> dict[str, Any] | None:
    """None before the first run."""
    with warehouse_snapshot(settings) as connection:
        if not (latest := execute(connection, "ledger/latest_runs", runs=max(runs, 1)).all()):
            return None
        current = pin_versions(connection, settings, Request(rules_only=model_in_use(settings) is None))
        stale = staleness(connection, current)
        states = execute(connection, "ledger/states", stale.pieces(), **stale._asdict()).all()
        return {
            "warehouse": warehouse_name(settings),
            "rules_version": current.rules_version,
            "model_version": current.model_version,
            "reports": {state: sum(row.reports for row in states if row.state == state) for state in STATES},
            "rejects": {row.reason: row.reports for row in states if row.state == "rejected"},
            "stale": sum(row.stale for row in states),
            "labels": execute(connection, "ledger/label_counts").one()._asdict(),
            "runs": [row._asdict() for row in latest[:runs]],
        }
