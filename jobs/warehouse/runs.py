"""The ledger of runs and their batches, which is all that one stage hands to the next."""

from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass
from typing import Any, Literal, NamedTuple

from sqlalchemy import Connection, Row, text

from jobs.warehouse.database import RUN_LOCKS, execute, take_write_lock
from jobs.warehouse.staging import drop_staging, staging_tables
from jobs.warehouse.versions import Versions
from vte_models.errors import VteError

Kind = Literal["nightly", "backfill", "preview"]
Stage = Literal["planned", "scored", "checked", "published"]


@dataclass(frozen=True)
class Run:
    run_id: int
    kind: Kind
    versions: Versions
    accept_rejects: bool


class Batch(NamedTuple):
    run_id: int
    number: int
    stage: Stage
    first_place: int
    last_place: int
    planned: int
    to_score: int

    @property
    def tables(self) -> dict[str, str]:
        return staging_tables(self.run_id, self.number)

    @property
    def places(self) -> dict[str, Any]:
        return {"first": self.first_place, "last": self.last_place}


class CheckResult(NamedTuple):
    name: str
    passed: bool
    detail: str


def open_run(connection: Connection, kind: Kind, versions: Versions, **columns: Any) -> Run:
    """The run counts as alive for as long as this connection is open."""
    run_id = execute(connection, "ledger/open_run", kind=kind, **asdict(versions), **columns).scalar_one()
    return take_up_run(connection, run_id)


def take_up_run(connection: Connection, run_id: int) -> Run:
    connection.execute(text("SELECT pg_advisory_lock_shared(:key, :run_id)"), {"key": RUN_LOCKS, "run_id": run_id})
    row = read_run(connection, run_id)
    if row.status != "running":
        raise VteError(f"Run {run_id} has ended ({row.status}). Plan a new run; it takes up whatever is left.")
    update_run(connection, run_id)
    versions = Versions(row.rules_version, row.rules_since, row.model_version, row.model_since)
    return Run(run_id, row.kind, versions, row.accept_rejects)


def read_run(connection: Connection, run_id: int) -> Row[Any]:
    row = connection.execute(text("SELECT * FROM vte.run WHERE run_id = :run_id"), {"run_id": run_id}).first()
    if row is None:
        raise VteError(f"This warehouse has no run {run_id}. `vte status` lists the runs.")
    return row


def update_run(connection: Connection, run_id: int, **columns: Any) -> None:
    assignments = "".join(f", {column} = :{column}" for column in columns)
    connection.execute(
        text(f"UPDATE vte.run SET active_at = clock_timestamp(){assignments} WHERE run_id = :run_id"),
        columns | {"run_id": run_id},
    )


def close_run(connection: Connection, run_id: int, status: str, error: str | None = None) -> None:
    take_write_lock(connection)
    drop_staging(connection, run_id)
    execute(connection, "ledger/close_run", run_id=run_id, status=status, error=error)


def clear_abandoned_runs(connection: Connection) -> None:
    """Closes the runs that were killed, and drops what they had staged."""
    with connection.begin():
        take_write_lock(connection)
        for run_id in execute(connection, "ledger/abandoned_runs", key=RUN_LOCKS).scalars().all():
            close_run(connection, run_id, "abandoned")


def read_batches(connection: Connection, run_id: int, numbers: Sequence[int] = ()) -> list[Batch]:
    """All the batches of a run, or those with these numbers."""
    batches = [Batch(*row) for row in execute(connection, "ledger/batches", run_id=run_id)]
    if unknown := set(numbers) - {batch.number for batch in batches}:
        raise VteError(f"Run {run_id} has no batch {min(unknown)}. `vte stage plan` printed the numbers it has.")
    return [batch for batch in batches if not numbers or batch.number in numbers]


def lock_batch(connection: Connection, batch: Batch) -> Stage:
    """How far the batch has come. Nobody else moves it on until this transaction ends."""
    return connection.scalar(
        text("SELECT stage FROM vte.run_batch WHERE run_id = :run_id AND batch = :number FOR UPDATE"), batch._asdict()
    )


def set_stage(connection: Connection, batch: Batch, stage: Stage) -> None:
    connection.execute(
        text("UPDATE vte.run_batch SET stage = :stage WHERE run_id = :run_id AND batch = :number"),
        {"stage": stage, "run_id": batch.run_id, "number": batch.number},
    )


def store_checks(
    connection: Connection, run_id: int, batch: int, severity: Literal["stop", "warn"], results: Iterable[CheckResult]
) -> None:
    for result in results:
        execute(connection, "ledger/store_check", run_id=run_id, batch=batch, severity=severity, **result._asdict())
