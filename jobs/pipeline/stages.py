"""The stages after the plan, one at a time, for a scheduler. Each can be retried."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from sqlalchemy import Connection

from jobs.pipeline.check import check_batch
from jobs.pipeline.lifecycle import finish_run, outcome, recording_failure
from jobs.pipeline.publish import publish_batch
from jobs.pipeline.score import scoring
from jobs.progress import counted, say
from jobs.settings import Settings
from jobs.source import open_source
from jobs.warehouse.migrate import current_warehouse
from jobs.warehouse.runs import Batch, Run, read_batches, take_up_run
from vte_models.errors import VteError


def score_stage(settings: Settings, run_id: int, numbers: Sequence[int]) -> None:
    with _unpublished(settings, run_id, numbers) as (_, run, batches):
        if not batches:
            return
        with scoring(settings, open_source(settings), run, batches) as ready:
            for batch in ready:
                say(f"Scored batch {batch.number}: {counted(batch.to_score, 'report')}.")


def check_stage(settings: Settings, run_id: int, numbers: Sequence[int]) -> None:
    with _unpublished(settings, run_id, numbers) as (connection, run, batches):
        for batch in batches:
            check_batch(connection, settings, run, batch)
            say(f"Batch {batch.number} passed its checks.")


def publish_stage(settings: Settings, run_id: int, numbers: Sequence[int]) -> None:
    with _unpublished(settings, run_id, numbers) as (connection, run, batches):
        for batch in batches:
            publish_batch(connection, run, batch)
            say(f"Published batch {batch.number}.")


def finish_stage(settings: Settings, run_id: int) -> str:
    with current_warehouse(settings) as connection:
        run = finish_run(connection, run_id)
    if run.status != "succeeded":
        raise VteError(outcome(run))
    return outcome(run)


@contextmanager
def _unpublished(
    settings: Settings, run_id: int, numbers: Sequence[int]
) -> Iterator[tuple[Connection, Run, list[Batch]]]:
    with current_warehouse(settings) as connection:
        with connection.begin():
            run = take_up_run(connection, run_id)
            batches = [batch for batch in read_batches(connection, run_id, numbers) if batch.stage != "published"]
        # The run stays open, since the scheduler may try the stage again.
        with recording_failure(settings, run_id, close=False):
            yield connection, run, batches
