"""The plan stage: compares the source with what is published, and cuts the difference into batches."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from sqlalchemy import Connection, Row, text

from jobs.errors import ConfirmationError
from jobs.pipeline.request import Scope
from jobs.pipeline.scan import scan_source
from jobs.progress import say, warn
from jobs.settings import Settings
from jobs.source import Source
from jobs.warehouse.database import execute, take_write_lock
from jobs.warehouse.runs import Batch, Run, read_batches, update_run
from jobs.warehouse.staging import staging_tables
from jobs.warehouse.versions import versions_by_run

# A batch should take seconds with the rules and a few minutes with a model: that is what a kill can cost.
RULES_BATCH, MODEL_BATCH = 50_000, 10_000
# So many reports may vanish in a night whatever their share, short of half of all.
FEW_WITHDRAWALS = 10


@dataclass(frozen=True)
class Plan:
    batches: list[Batch]
    new: int
    changed: int
    stale: int
    withdrawals: int
    held_withdrawals: int

    @property
    def to_score(self) -> int:
        return sum(batch.to_score for batch in self.batches)

    def __str__(self) -> str:
        return (
            f"{self.to_score:,} reports to score ({self.new:,} rows are new, {self.changed:,} changed, "
            f"{self.stale:,} stale) and {self.withdrawals:,} to withdraw"
        )


def plan_run(
    connection: Connection, settings: Settings, source: Source, run: Run, scope: Scope, confirmed: bool
) -> Plan:
    """`confirmed` is the operator's word that what the source lacks is really gone."""
    batch_size = settings.batch_size or (MODEL_BATCH if run.versions.model_version else RULES_BATCH)
    with connection.begin():
        source_rows = scan_source(connection, source)
        scanned_at = connection.scalar(text("SELECT clock_timestamp()"))

    # One transaction, so that a scan which is refused as half loaded has overtaken nobody.
    with connection.begin():
        earlier_runs = _overtake_earlier_runs(connection, run)
        _find_differences(connection, run, scope)
        for earlier in earlier_runs:
            if run.kind == "nightly" and earlier.backfills_alike:
                _leave_to_backfill(connection, earlier.run_id, batch_size)
        found = execute(connection, "plan/differences").one()
        same_source = execute(connection, "plan/same_source", source_hash=source.identity).scalar_one()
        if not confirmed and run.kind != "preview":
            _refuse_mass_withdrawal(connection, settings, scope, found.missing, source_rows, same_source)

    with connection.begin():
        held = 0 if confirmed or same_source else found.missing
        tables = staging_tables(run.run_id)
        execute(connection, "plan/work", tables, run_id=run.run_id, batch_size=batch_size, withdraw_missing=not held)
        batches = read_batches(connection, run.run_id)
        update_run(
            connection,
            run.run_id,
            scanned_at=scanned_at,
            source_rows=source_rows,
            source_confirmed=confirmed or same_source or not (held or found.missing_elsewhere),
            held_withdrawals=held,
            planned=sum(batch.planned for batch in batches),
        )
        connection.execute(text("DISCARD TEMP"))
    return Plan(batches, found.new, found.changed, found.stale, found.retracted + found.missing - held, held)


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
        say(f"{left:,} rows are left to run {backfill}, a backfill that is under way.")


def _find_differences(connection: Connection, run: Run, scope: Scope) -> None:
    # New versions leave history alone until a backfill is asked for.
    runs = {} if run.kind == "nightly" else versions_by_run(connection)
    stale_runs = [run_id for run_id, versions in runs.items() if run.versions.renews(versions)]
    execute(connection, "plan/cohort", patients=scope.patients or [])
    if scope.patients and (unknown := execute(connection, "plan/unknown_patients").scalar_one()):
        warn(
            f"{unknown:,} of the cohort's {len(scope.patients):,} patients have no report in the source. "
            "Ids must match exactly, in case and leading zeros too."
        )
    execute(connection, "plan/changed", _conditions(scope), stale_runs=stale_runs, **scope.values())


def _conditions(scope: Scope) -> dict[str, str]:
    return {f"{table}_in_scope": scope.condition(table) for table in ("wanted", "published")}


def _refuse_mass_withdrawal(
    connection: Connection, settings: Settings, scope: Scope, missing: int, source_rows: int, same_source: bool
) -> None:
    if not missing:
        return
    live = execute(connection, "plan/live", _conditions(scope), **scope.values()).scalar_one()
    many = missing > FEW_WITHDRAWALS or (missing > 1 and 2 * missing >= live)
    if source_rows == 0 or (many and missing > settings.max_withdrawn_share * live):
        changed = "" if same_source else " Its query or address has changed, so check those first."
        raise ConfirmationError(
            f"The source returned {source_rows:,} rows and lacks {missing:,} of the {live:,} reports that the "
            f"warehouse holds, so it may be empty or half loaded.{changed} Nothing was changed. "
            "Run again once it is loaded; or, if those reports are really gone, run again with --confirm-withdrawals."
        )
