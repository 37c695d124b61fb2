"""The score stage: Spark labels each batch into its staging tables."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from typing import TYPE_CHECKING

from sqlalchemy import URL

from jobs.databases.connections import warehouse_url
from jobs.progress import progress
from jobs.settings import Settings
from jobs.source import Source
from jobs.warehouse.database import execute, open_warehouse
from jobs.warehouse.runs import Batch, Run, lock_batch, set_stage

if TYPE_CHECKING:
    from jobs.spark.scorer import SparkScorer


@contextmanager
def scoring(
    settings: Settings,
    source: Source,
    run: Run,
    batches: Sequence[Batch],
    meanwhile: Callable[[], object] = lambda: None,
) -> Iterator[Iterator[Batch]]:
    """Yields the batches as each is staged. Spark scores the next while the caller checks and publishes this one.

    `meanwhile` may be called while Spark starts.
    """
    url, spark = warehouse_url(settings), None
    if to_score := sum(batch.to_score for batch in batches):
        from jobs.spark.scorer import SparkScorer  # a run with nothing to score never loads Spark

        spark = SparkScorer(settings, source, run.versions, meanwhile)

    with progress("Scoring", to_score) as advance, ThreadPoolExecutor(1) as thread:
        upcoming = (thread.submit(_stage, url, spark, batch) for batch in batches)

        def staged(current: Future[Batch] | None) -> Iterator[Batch]:
            shown = 0
            while current is not None:
                finished = wait([current], timeout=0.5).done
                scored = spark.scored.value if spark else 0
                advance(scored - shown)
                shown = scored
                if finished:
                    batch, current = current.result(), next(upcoming, None)
                    yield batch

        try:
            yield staged(next(upcoming, None))
        finally:
            if spark:
                spark.cancel()


def _stage(url: URL, spark: "SparkScorer | None", batch: Batch) -> Batch:
    with open_warehouse(url) as connection:
        with connection.begin():
            if lock_batch(connection, batch) == "published":
                return batch
            execute(connection, "stage/create", batch.tables)
            set_stage(connection, batch, "planned")
        if spark and batch.to_score:
            spark.score(batch)
        with connection.begin():
            execute(connection, "stage/analyse", batch.tables)
            set_stage(connection, batch, "scored")
    return batch
