"""What the warehouse holds and how its latest runs went. Counts alone: nothing here names a report or a patient."""

from typing import Any

from jobs.databases.connections import warehouse_name, warehouse_url
from jobs.models import model_in_use
from jobs.pipeline.lifecycle import pin_versions
from jobs.pipeline.request import Request
from jobs.settings import Settings
from jobs.warehouse.database import execute, open_warehouse
from jobs.warehouse.migrate import schema_version
from jobs.warehouse.versions import versions_by_run

STATES = ("labelled", "rejected", "withdrawn", "merged")


def read_status(settings: Settings, runs: int) -> dict[str, Any] | None:
    """None when no run has created the schema."""
    with open_warehouse(warehouse_url(settings)) as connection:
        connection.exec_driver_sql("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ READ ONLY")
        if not schema_version(connection)[0]:
            return None
        current = pin_versions(connection, settings, Request(rules_only=model_in_use(settings) is None))
        stale_runs = [run_id for run_id, versions in versions_by_run(connection).items() if current.renews(versions)]
        states = execute(connection, "ledger/states", stale_runs=stale_runs).all()
        return {
            "warehouse": warehouse_name(settings),
            "rules_version": current.rules_version,
            "model_version": current.model_version,
            "reports": {state: sum(row.reports for row in states if row.state == state) for state in STATES},
            "rejects": {row.reason: row.reports for row in states if row.state == "rejected"},
            "stale": sum(row.stale for row in states if row.state == "labelled"),
            "labels": execute(connection, "ledger/label_counts").one()._asdict(),
            "runs": [row._asdict() for row in execute(connection, "ledger/latest_runs", runs=runs)],
        }
