"""The publish stage: one transaction moves a checked batch into labels, findings, history and the ledger."""

from sqlalchemy import Connection, text

from jobs.errors import UnavailableError
from jobs.warehouse.database import execute, take_write_lock
from jobs.warehouse.migrate import schema_version
from jobs.warehouse.runs import Batch, Run, lock_batch, set_stage
from jobs.warehouse.staging import drop_staging
from jobs.warehouse.versions import versions_by_run
from vte_models.errors import VteError


def publish_batch(connection: Connection, run: Run, batch: Batch) -> None:
    with connection.begin():
        take_write_lock(connection)
        schema_version(connection)  # a later release may have migrated it since this run began
        stage = lock_batch(connection, batch)
        if stage == "published":
            return
        if stage != "checked":
            raise VteError(
                f"Batch {batch.number} of run {run.run_id} has not passed `vte stage check`. Run that first."
            )
        if connection.scalar(text(f"SELECT count(*) FROM {batch.tables['labels']}")) != batch.to_score:
            raise UnavailableError(
                f"The staged scores of batch {batch.number} are gone, as after a crash of the database. "
                "Nothing of it was published. Run its score stage again, or start a new run."
            )
        runs = versions_by_run(connection)
        values = batch.places | {
            "run_id": run.run_id,
            "to_score": batch.to_score,
            "later_runs": execute(connection, "publish/later_runs", run_id=run.run_id).scalars().all(),
            "senior_runs": [run_id for run_id, versions in runs.items() if versions.outranks(run.versions)],
        }
        for step in ("outcome", "history", "labels", "ledger"):
            execute(connection, f"publish/{step}", batch.tables, **values)
        set_stage(connection, batch, "published")
        drop_staging(connection, run.run_id, batch.number)
