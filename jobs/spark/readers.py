"""The labeller inside a Spark worker: built once a process, from the rules and the model that the run pinned."""

import gc
import secrets
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from pyspark import SparkContext

from jobs.errors import SettingsError
from jobs.spark.shipping import ShippedFolder, ship_folder
from vte_models import Labeller


@dataclass(frozen=True)
class LabellerSpec:
    rules_version: str
    vocabulary: ShippedFolder | None
    model: ShippedFolder | None
    secret: bytes  # lets this run's workers, and nobody else, use the processes that hold the GPUs


def ship_labeller(spark: SparkContext, rules_version: str, vocabulary: Path | None, model: Path | None) -> LabellerSpec:
    return LabellerSpec(
        rules_version=rules_version,
        vocabulary=ship_folder(spark, vocabulary) if vocabulary else None,
        model=ship_folder(spark, model) if model else None,
        secret=secrets.token_bytes(32) if model else b"",
    )


@lru_cache(maxsize=1)
def worker_labeller(spec: LabellerSpec) -> Labeller:
    vocabulary = spec.vocabulary.path() if spec.vocabulary else None
    # Spark runs a worker on each core, so more threads or processes would only fight each other.
    if spec.model is None:
        labeller = Labeller(vocabulary, threads=1)
    else:
        from jobs.spark.gpu import SharedPredictor
        from vte_models.neural.devices import gpu_count

        folder = spec.model.path()
        devices = [f"cuda:{number}" for number in range(gpu_count())]
        predictor = SharedPredictor(folder, devices, spec.secret) if devices else None
        labeller = Labeller.load(folder, vocabulary, device="cpu", threads=1, predictor=predictor)
    if labeller.rules_version != spec.rules_version:
        raise SettingsError(
            f"The run was planned with rules {spec.rules_version}, but a Spark worker has {labeller.rules_version}. "
            "Install the same release everywhere, and plan a new run after changing the vocabulary."
        )
    # A task holds its thousands of results to the end, and the collector would spend a sixth of the time walking them.
    gc.freeze()
    gc.set_threshold(200_000)
    return labeller
