"""The stages after the plan, one at a time, for a scheduler. Each can be retried."""

from collections.abc import Iterator
from contextlib import contextmanager

from sqlalchemy import Connection

from jobs.databases.connections import warehouse_url
from jobs.pipeline.check import check_batch
from jobs.pipeline.lifecycle import finish_run, outcome, recording_failure
from jobs.pipeline.publish import publish_batch
from jobs.pipeline.score import scoring
from jobs.progress import progress, say
from jobs.settings import Settings
from jobs.source import open_source
from jobs.warehouse.database import open_warehouse
from jobs.warehouse.migrate import migrate
from jobs.warehouse.runs import Batch, Run, read_batches, take_up_run
from vte_models.errors import VteError


def score_stage(settings: Settings, run_id: int, number: int | None) -> None:
    with _unpublished(settings, run_id, number) as (_, run, batches):
        if not batches:
            return
        with (
            progress("Scoring", sum(batch.to_score for batch in batches)) as advance,
            scoring(settings, open_source(settings), run, batches, advance) as ready,
        ):
            for batch in ready:
                say(f"Scored batch {batch.number}: {batch.to_score:,} reports.")


def check_stage(settings: Settings, run_id: int, number: int | None) -> None:
    with _unpublished(settings, run_id, number) as (connection, run, batches):
        for batch in batches:
            check_batch(connection, settings, run, batch)
            say(f"Batch {batch.number} passed its checks.")


def publish_stage(settings: Settings, run_id: int, number: int | None) -> None:
    with _unpublished(settings, run_id, number) as (connection, run, batches):
        for batch in batches:
            publish_batch(connection, run, batch)
            say(f"Published batch {batch.number}.")


def finish_stage(settings: Settings, run_id: int) -> str:
    with open_warehouse(warehouse_url(settings)) as connection:
        migrate(connection)
        run = finish_run(connection, run_id)
    if run.status != "succeeded":
        raise VteError(outcome(run))
    return outcome(run)


@contextmanager
def _unpublished(settings: Settings, run_id: int, number: int | None) -> Iterator[tuple[Connection, Run, list[Batch]]]:
    with open_warehouse(warehouse_url(settings)) as connection:
        migrate(connection)
        with connection.begin():
            run = take_up_run(connection, run_id)
            batches = [batch for batch in read_batches(connection, run_id, number) if batch.stage != "published"]
        # The run stays open, since the scheduler may try the stage again.
        with recording_failure(settings, run_id, close=False):
            yield connection, run, batches
