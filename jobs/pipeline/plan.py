"""The plan stage: compares the source with what is published, and cuts the difference into batches."""

from collections.abc import Sequence
from typing import Any

from sqlalchemy import Connection, Row, text

from jobs.pipeline.differences import find_differences, queue_differences, refuse_mass_withdrawal
from jobs.pipeline.request import Scope
from jobs.pipeline.scan import scan_source
from jobs.progress import counted, say
from jobs.settings import Settings
from jobs.source import Source
from jobs.warehouse.database import execute, take_write_lock
from jobs.warehouse.runs import Batch, Run, read_batches, update_run
from jobs.warehouse.staging import staging_tables
from jobs.warehouse.versions import Staleness, staleness

# A batch should take seconds with the rules and a few minutes with a model: that is what a kill can cost.
RULES_BATCH, MODEL_BATCH = 50_000, 10_000


def plan_run(
    connection: Connection, settings: Settings, source: Source, run: Run, scope: Scope, confirmed: bool
) -> list[Batch]:
    """`confirmed` is the operator's word that what the source lacks is really gone."""
    batch_size = settings.batch_size or (MODEL_BATCH if run.versions.model_version else RULES_BATCH)
    with connection.begin():
        source_rows = scan_source(connection, source)
        scanned_at = connection.scalar(text("SELECT clock_timestamp()"))

    # One transaction, so that a scan which is refused as half loaded has overtaken nobody.
    with connection.begin():
        earlier_runs = _overtake_earlier_runs(connection, run)
        # New versions leave history alone until a backfill is asked for.
        stale = Staleness([], []) if run.kind == "nightly" else staleness(connection, run.versions)
        find_differences(connection, scope, stale)
        for earlier in earlier_runs:
            if run.kind == "nightly" and earlier.backfills_alike:
                _leave_to_backfill(connection, earlier.run_id, batch_size)
        found = queue_differences(connection, source.identity, confirmed)
        if run.kind != "preview":
            refuse_mass_withdrawal(connection, scope, found, source_rows, settings.max_withdrawn_share)

    with connection.begin():
        execute(connection, "plan/work", staging_tables(run.run_id), run_id=run.run_id, batch_size=batch_size)
        batches = read_batches(connection, run.run_id)
        update_run(
            connection,
            run.run_id,
            scanned_at=scanned_at,
            source_rows=source_rows,
            source_confirmed=confirmed or found.same_source or not (found.held or found.missing_elsewhere),
            held_withdrawals=found.held,
            planned=sum(batch.planned for batch in batches),
        )
        connection.execute(text("DISCARD TEMP"))
    if batches and run.kind != "preview":
        say(f"Run {run.run_id}, {scope}: {found.describe(sum(batch.to_score for batch in batches))}.")
    return batches


def _overtake_earlier_runs(connection: Connection, run: Run) -> Sequence[Row[Any]]:
    """Returns those runs, which then stand still until this transaction ends."""
    if run.kind == "preview" or not execute(connection, "plan/earlier_runs", run_id=run.run_id).all():
        return []
    take_write_lock(connection)
    earlier_runs = execute(connection, "plan/earlier_runs", run_id=run.run_id).all()
    for earlier in earlier_runs:
        execute(connection, "plan/overtake", staging_tables(earlier.run_id))
    return earlier_runs


def _leave_to_backfill(connection: Connection, backfill: int, batch_size: int) -> None:
    """To a night, all history that is not labelled yet is new. Scoring it too could keep that night going for weeks."""
    tables = staging_tables(backfill)
    if left := execute(connection, "plan/leave_to_backfill", tables, backfill=backfill, batch_size=batch_size).rowcount:
        say(f"{counted(left, 'row is', 'rows are')} left to run {backfill}, a backfill that is under way.")
