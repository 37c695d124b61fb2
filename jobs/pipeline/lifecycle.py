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
from jobs.progress import warn
from jobs.settings import Settings
from jobs.source import Source
from jobs.warehouse import runs
from jobs.warehouse.database import execute, open_warehouse
from jobs.warehouse.migrate import migrate
from jobs.warehouse.versions import Versions, rules_since
from vte_models import Labeller
from vte_models.errors import VteError


def begin_run(
    connection: Connection, settings: Settings, source: Source, request: Request, scope: Scope, staged: bool = False
) -> runs.Run:
    migrate(connection)
    runs.clear_abandoned_runs(connection)
    with connection.begin():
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
            cause = f"{len(unpublished)} of its batches were not published. The next run takes them up."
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
        return f"Run {run.run_id}: nothing to do. Scored 0 reports; the source has {run.source_rows:,} rows."
    deferred = f" {run.deferred:,} changed during the run and are left to the next." if run.deferred else ""
    return (
        f"Run {run.run_id}: scored {run.scored:,} reports. Labelled {run.labelled:,} ({run.pe_positive:,} with PE, "
        f"{run.dvt_positive:,} with DVT), rejected {run.rejected:,}, withdrew {run.withdrawn:,}, "
        f"merged {run.merged:,} addenda.{deferred}"
    )
