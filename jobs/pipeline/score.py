"""The score stage, as the driver sees it: it sends Spark ranges of the plan, and gets only counts back."""

import math
import secrets
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import contextmanager, suppress
from functools import partial

from sqlalchemy import URL

from jobs.databases.connections import warehouse_url
from jobs.progress import progress
from jobs.settings import Settings
from jobs.source import Source
from jobs.warehouse.database import execute, open_warehouse
from jobs.warehouse.runs import Batch, Run, lock_batch, set_stage

# Each part costs one query of the source, and is held in a worker's memory.
SMALLEST_PART, LARGEST_PART = 50, 5000


@contextmanager
def scoring(
    settings: Settings,
    source: Source,
    run: Run,
    batches: Sequence[Batch],
    meanwhile: Callable[[], object] = lambda: None,
) -> Iterator[Iterator[Batch]]:
    """Yields the batches as each is staged. Spark scores the next while the caller checks and publishes this one."""
    spark = _SparkScorer(settings, source, run, meanwhile) if any(batch.to_score for batch in batches) else None
    url = warehouse_url(settings)

    with progress("Scoring", sum(batch.to_score for batch in batches)) as advance, ThreadPoolExecutor(1) as thread:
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


def _stage(url: URL, spark: "_SparkScorer | None", batch: Batch) -> Batch:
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


class _SparkScorer:
    def __init__(self, settings: Settings, source: Source, run: Run, meanwhile: Callable[[], object]) -> None:
        # Imported here, so that a run with nothing to score never loads Spark.
        from jobs.models import model_folder
        from jobs.spark.readers import ship_labeller
        from jobs.spark.session import spark_context
        from jobs.spark.task import ScoreTask

        model = model_folder(settings, run.versions.model_version) if run.versions.model_version else None
        spark = spark_context(settings, meanwhile)
        labeller = ship_labeller(spark, run.versions.rules_version, settings.vocabulary, model)
        self.task = partial(ScoreTask, warehouse_url(settings), source, labeller)
        self.context = spark
        self.scored = self.context.accumulator(0)
        self.tag = f"vte-{secrets.token_hex(8)}"
        self.cancelled = False
        self.parts_for_each_core = 4 if model else 1

    def score(self, batch: Batch) -> None:
        from jobs.spark.task import task_failure

        places = range(batch.first_place, batch.last_place + 1)
        task, scored = self.task(batch), self.scored
        try:
            even_share = math.ceil(len(places) / (self.context.defaultParallelism * self.parts_for_each_core))
            size = min(max(even_share, SMALLEST_PART), LARGEST_PART)
            parts = [places[start : start + size] for start in range(0, len(places), size)]
            self.context.addJobTag(self.tag)
            if self.cancelled:
                raise InterruptedError
            self.context.parallelize(parts, len(parts)).foreach(lambda part: scored.add(task(part)))
        except Exception as error:  # py4j has no common base for what the JVM raises
            raise task_failure(error) from None

    def cancel(self) -> None:
        self.cancelled = True
        with suppress(Exception):  # a JVM that has died must not hide the error that says so
            self.context.cancelJobsWithTag(self.tag)
