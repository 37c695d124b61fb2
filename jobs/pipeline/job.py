"""The whole job in one process: a nightly run, a backfill, a dry run or a preview."""

import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from typing import Any

from sqlalchemy import Connection, Row

from jobs.databases.connections import connect, source_url, warehouse_url
from jobs.errors import SparkUnavailableError, UnavailableError, is_connection_lost
from jobs.models import require_model
from jobs.pipeline.check import check_batch, great_expectations
from jobs.pipeline.estimate import announce_duration
from jobs.pipeline.lifecycle import begin_run, finish_run, recording_failure
from jobs.pipeline.plan import Plan, plan_run
from jobs.pipeline.publish import publish_batch
from jobs.pipeline.request import Request, scope_of
from jobs.pipeline.score import scoring
from jobs.progress import progress, say, warn
from jobs.settings import Settings
from jobs.source import Source, open_source
from jobs.warehouse.database import execute, open_warehouse
from jobs.warehouse.runs import Run, forget_run
from jobs.warehouse.staging import drop_staging
from jobs.warehouse.versions import versions_by_run
from vte_models.labels import COMPARED_LABELS

ATTEMPTS = 3
SECONDS_FOR_A_RESTART = 120


def run_job(settings: Settings, request: Request) -> Row[Any]:
    """Outlasts a restart of either database by planning again, which takes up just what is unpublished."""
    source = prepare(settings, request)
    for _ in range(ATTEMPTS - 1):
        try:
            return _attempt(settings, source, request)
        except SparkUnavailableError:
            raise
        except Exception as error:
            if not (isinstance(error, UnavailableError) or is_connection_lost(error)):
                raise
            warn("A database went away. Waiting for it, to take up what is left.")
            if not _databases_return(settings):
                raise
    return _attempt(settings, source, request)


def dry_run(settings: Settings, request: Request) -> Plan:
    request = replace(request, kind="preview")
    with planned_run(settings, prepare(settings, request), request) as (connection, run, plan):
        forget_run(connection, run.run_id)
    return plan


def preview(settings: Settings, request: Request) -> Counter[tuple[str, str, str]]:
    """Scores what a backfill would, and counts each (label, value now, value then) instead of publishing."""
    request = replace(request, kind="preview")
    source = prepare(settings, request)
    changes: Counter[tuple[str, str, str]] = Counter()
    with planned_run(settings, source, request) as (connection, run, plan):
        with (
            progress("Scoring", plan.to_score) as advance,
            scoring(settings, source, run, plan.batches, advance) as ready,
        ):
            for batch in ready:
                with connection.begin():
                    found = execute(connection, "stage/preview", batch.tables, names=list(COMPARED_LABELS))
                    changes.update({(label, was, becomes): count for label, was, becomes, count in found})
                    drop_staging(connection, run.run_id, batch.number)
        finish_run(connection, run.run_id)
    return changes


def prepare(settings: Settings, request: Request) -> Source:
    """Finds what is missing before anything is written."""
    if not request.rules_only and not request.model:
        require_model(settings)
    connect(warehouse_url(settings)).close()
    return open_source(settings)


@contextmanager
def planned_run(
    settings: Settings, source: Source, request: Request, staged: bool = False
) -> Iterator[tuple[Connection, Run, Plan]]:
    scope = scope_of(request, settings)
    with open_warehouse(warehouse_url(settings)) as connection:
        run = begin_run(connection, settings, source, request, scope, staged)
        with recording_failure(settings, run.run_id):
            with progress("Comparing the source with the warehouse"):
                plan = plan_run(connection, settings, source, run, scope, request.confirm_withdrawals)
            if plan.batches and request.kind != "preview":
                say(f"Run {run.run_id}, {scope}: {plan}.")
            if request.kind != "nightly":
                _mention_later_rules(connection, run)
            announce_duration(connection, settings, run, plan.to_score)
            yield connection, run, plan


def _attempt(settings: Settings, source: Source, request: Request) -> Row[Any]:
    with planned_run(settings, source, request) as (connection, run, plan):
        if plan.batches:
            with (
                progress("Scoring", plan.to_score) as advance,
                scoring(settings, source, run, plan.batches, advance) as ready,
            ):
                great_expectations()  # loads while the first batch is scored
                for batch in ready:
                    check_batch(connection, settings, run, batch)
                    publish_batch(connection, run, batch)
        return finish_run(connection, run.run_id)


def _mention_later_rules(connection: Connection, run: Run) -> None:
    with connection.begin():
        earlier_runs = versions_by_run(connection).values()
    if any(other.rules_since > run.versions.rules_since for other in earlier_runs):
        warn(
            "Other rules were put in use after these, and their labels are left alone. "
            "To go back to these rules, run `vte backfill --revert-rules`."
        )


def _databases_return(settings: Settings) -> bool:
    deadline = time.monotonic() + SECONDS_FOR_A_RESTART
    while time.monotonic() < deadline:
        time.sleep(1)
        with suppress(UnavailableError):
            connect(warehouse_url(settings)).close()
            connect(source_url(settings)).close()
            return True
    return False
