"""The whole job in one process: a nightly run or a backfill."""

import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

from sqlalchemy import Connection, Row

from jobs.databases.connections import connect, source_url, warehouse_url
from jobs.errors import SparkUnavailableError, UnavailableError, is_connection_lost
from jobs.models import require_model
from jobs.pipeline.check import check_batch, great_expectations
from jobs.pipeline.estimate import announce_duration
from jobs.pipeline.lifecycle import begin_run, finish_run, mention_later_rules, recording_failure
from jobs.pipeline.plan import plan_run
from jobs.pipeline.publish import publish_batch
from jobs.pipeline.request import Request, scope_of
from jobs.pipeline.score import scoring
from jobs.progress import progress, warn
from jobs.settings import Settings
from jobs.source import Source, open_source
from jobs.warehouse.database import open_warehouse
from jobs.warehouse.runs import Batch, Run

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


def prepare(settings: Settings, request: Request) -> Source:
    """Finds what is missing before anything is written."""
    if not request.rules_only and not request.model:
        require_model(settings)
    connect(warehouse_url(settings)).close()
    return open_source(settings)


@contextmanager
def planned_run(
    settings: Settings, source: Source, request: Request, staged: bool = False
) -> Iterator[tuple[Connection, Run, list[Batch]]]:
    scope = scope_of(request, settings)
    with open_warehouse(warehouse_url(settings)) as connection:
        run = begin_run(connection, settings, source, request, scope, staged)
        with recording_failure(settings, run.run_id):
            with progress("Comparing the source with the warehouse"):
                batches = plan_run(connection, settings, source, run, scope, request.confirm_withdrawals)
            with connection.begin():
                if request.kind != "nightly":
                    mention_later_rules(connection, run.versions)
                announce_duration(connection, settings, run.versions, sum(batch.to_score for batch in batches))
            yield connection, run, batches


def _attempt(settings: Settings, source: Source, request: Request) -> Row[Any]:
    with planned_run(settings, source, request) as (connection, run, batches):
        if batches:
            with scoring(settings, source, run, batches, meanwhile=great_expectations) as ready:
                for batch in ready:
                    check_batch(connection, settings, run, batch)
                    publish_batch(connection, run, batch)
        return finish_run(connection, run.run_id)


def _databases_return(settings: Settings) -> bool:
    deadline = time.monotonic() + SECONDS_FOR_A_RESTART
    while time.monotonic() < deadline:
        time.sleep(1)
        with suppress(UnavailableError):
            connect(warehouse_url(settings)).close()
            connect(source_url(settings)).close()
            return True
    return False
