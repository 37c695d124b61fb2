"""The driver's side of scoring: it sends Spark ranges of the plan, and gets only counts back."""

import math
import secrets
from collections.abc import Callable
from contextlib import suppress
from functools import partial

from jobs.databases.connections import warehouse_url
from jobs.models import model_folder
from jobs.settings import Settings
from jobs.source import Source
from jobs.spark.readers import ship_labeller
from jobs.spark.session import spark_context
from jobs.spark.task import ScoreTask, task_failure
from jobs.warehouse.runs import Batch
from jobs.warehouse.versions import Versions

# A part is held in a worker's memory. Each costs one query, which reads all of a source that has no index.
SMALLEST_PART, LARGEST_PART = 50, 12_500


class SparkScorer:
    def __init__(self, settings: Settings, source: Source, versions: Versions, meanwhile: Callable[[], object]) -> None:
        model = model_folder(settings, versions.model_version) if versions.model_version else None
        self.context = spark_context(settings, meanwhile)
        labeller = ship_labeller(self.context, versions.rules_version, settings.vocabulary, model)
        self.task = partial(ScoreTask, warehouse_url(settings), source, labeller)
        self.scored = self.context.accumulator(0)
        self.tag = f"vte-{secrets.token_hex(8)}"
        self.cancelled = False
        self.parts_for_each_core = 4 if model else 1

    def score(self, batch: Batch) -> None:
        task, scored = self.task(batch), self.scored
        try:
            parts = self._parts(range(batch.first_place, batch.last_place + 1))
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

    def _parts(self, places: range) -> list[range]:
        """As many for each core, so that none stands idle while another does the last."""
        cores = self.context.defaultParallelism
        rounds = max(math.ceil(len(places) / (cores * LARGEST_PART)), self.parts_for_each_core)
        size = max(math.ceil(len(places) / (cores * rounds)), SMALLEST_PART)
        return [places[start : start + size] for start in range(0, len(places), size)]
