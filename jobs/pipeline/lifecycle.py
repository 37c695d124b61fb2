"""How a run begins and ends, whether one command drives it or each stage is a task of a DAG."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

from sqlalchemy import Connection, Row

from jobs import errors
from jobs.databases.connections import warehouse_url
from jobs.models import model_folder, require_model
from jobs.pipeline.drift import drift_checks
from jobs.pipeline.request import Request, Scope
from jobs.progress import counted, warn
from jobs.settings import Settings
from jobs.source import Source
from jobs.warehouse import runs
from jobs.warehouse.database import execute, open_warehouse, set_clock
from jobs.warehouse.migrate import migrate
from jobs.warehouse.versions import Versions, rules_since, versions_by_run
from vte_models import Labeller
from vte_models.errors import VteError


def begin_run(
    connection: Connection, settings: Settings, source: Source, request: Request, scope: Scope, staged: bool = False
) -> runs.Run:
    # A preview tries out a new release. An upgrade would lock out the one that still does the nightly work.
    migrate(connection, upgrade=request.kind != "preview")
    runs.clear_abandoned_runs(connection)
    with connection.begin():
        if request.kind != "preview":
            set_clock(connection, settings.source_timezone)
        return runs.open_run(
            connection,
            request.kind,
            pin_versions(connection, settings, request),
            scope=str(scope),
            staged=staged,
            accept_rejects=request.accept_rejects,
            source_hash=source.identity,
        )


def pin_versions(connection: Connection, settings: Settings, request: Request) -> Versions:
    rules_version = Labeller(settings.vocabulary).rules_version
    since = rules_since(connection, rules_version, anew=request.revert_rules)
    if request.rules_only:
        return Versions(rules_version, since)
    if request.model:
        model_folder(settings, request.model)
        return Versions(rules_version, since, request.model, rules_since(connection, rules_version, anew=True))
    model = require_model(settings)
    return Versions(rules_version, since, model.version, model.activated_at)


def mention_later_rules(connection: Connection, versions: Versions) -> None:
    if any(other.rules_since > versions.rules_since for other in versions_by_run(connection).values()):
        warn(
            "Other rules were put in use after these, and their labels are left alone. "
            "To go back to these rules, run `vte backfill --revert-rules`."
        )


def finish_run(connection: Connection, run_id: int) -> Row[Any]:
    """Closes the run, as failed if any of it is unpublished, and returns its row of the ledger."""
    with connection.begin():
        run = runs.read_run(connection, run_id)
        if run.status != "running":
            return run
        unpublished = [batch for batch in runs.read_batches(connection, run_id) if batch.stage != "published"]
        if run.kind == "preview":
            runs.close_run(connection, run_id, "succeeded")
        elif unpublished or run.scanned_at is None:
            left = counted(len(unpublished), "batch was", "batches were")
            cause = f"{left} not published. The next run takes up the rest."
            runs.close_run(connection, run_id, "failed", " ".join(filter(None, [run.error, cause])))
        else:
            results = list(drift_checks(connection, run))
            runs.store_checks(connection, run_id, 0, "warn", results)
            runs.close_run(connection, run_id, "succeeded")
            for result in results:
                if not result.passed:
                    warn(f"{result.detail}.")
            if run.planned * 10 > run.source_rows:  # analysts should not have to wait for autovacuum's statistics
                execute(connection, "publish/analyse")
        return runs.read_run(connection, run_id)


@contextmanager
def recording_failure(settings: Settings, run_id: int, close: bool = True) -> Iterator[None]:
    """Notes why the run failed. If the warehouse is out of reach, a later run clears this one up as abandoned."""
    try:
        yield
    except BaseException as error:
        if isinstance(error, VteError):
            cause = str(error)
        elif isinstance(error, Exception):
            cause = f"Stopped by {errors.database_cause(error)}."
        else:
            cause = "Interrupted."
        with suppress(Exception), open_warehouse(warehouse_url(settings)) as connection, connection.begin():
            connection.exec_driver_sql("SET LOCAL lock_timeout = '60s'")
            if close:
                runs.close_run(connection, run_id, "failed", cause)
            else:
                runs.update_run(connection, run_id, error=cause)
        raise


def outcome(run: Row[Any]) -> str:
    if run.status != "succeeded":
        return f"Run {run.run_id} {run.status}. {run.error or ''}".strip()
    if not run.planned:
        return f"Run {run.run_id}: nothing to do. Scored 0 reports; the source has {counted(run.source_rows, 'row')}."
    deferred = f" Left {run.deferred:,} that changed meanwhile to the next run." if run.deferred else ""
    return (
        f"Run {run.run_id}: scored {counted(run.scored, 'report')}. Labelled {run.labelled:,} ({run.pe_positive:,} "
        f"with PE, {run.dvt_positive:,} with DVT), rejected {run.rejected:,}, withdrew {run.withdrawn:,}, "
        f"merged {counted(run.merged, 'addendum', 'addenda')}.{deferred}"
    )
