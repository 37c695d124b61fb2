"""The network in the job: on Spark's workers, and shared between them as on a GPU."""

import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from jobs.models import install
from jobs.pipeline import estimate
from jobs.spark.gpu import SharedPredictor
from tests.job.hospital import DVT, NO_PE, PE
from tests.tiny_model import build_tiny_model
from vte_models import Labeller


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    return build_tiny_model(tmp_path_factory.mktemp("model") / "tiny")


def test_a_backfill_adds_the_model_and_the_rules_alone_never_take_it_away(site, settings, model, monkeypatch):
    site.add("a", PE)
    site.add("b", DVT)
    site.run()
    assert set(site.labels("pe_probability").values()) == {None}
    version = install(settings, model).version

    monkeypatch.setattr(estimate, "LONG", 0)
    assert "--rules-only first" in site.succeed("backfill", "--dry-run").stderr
    site.succeed("backfill")
    [expected] = Labeller.load(model).label([PE])
    assert site.labels("pe_probability")["a"] == pytest.approx(expected.pe_probability, abs=0.01)

    site.edit("a", patient_id="merged", exam_name="CT chest")
    site.edit("b", text=NO_PE)
    assert site.backfill().pe_positive == 1  # the label that it keeps counts too
    assert site.labels("model_version") == {"a": version, "b": None}
    assert site.labels("patient_id")["a"] == "merged"


@pytest.mark.skipif(sys.platform != "linux", reason="CUDA, and the socket that serves it, need Linux")
def test_workers_share_one_copy_of_the_network_for_each_device(model):
    workers = [SharedPredictor(model, ["cpu"], secret=str(model).encode()) for _ in range(3)]
    texts = [[PE, NO_PE], [DVT], [NO_PE, DVT, PE]]

    def probabilities(predictor, reports):
        return [labels.pe_probability for labels in Labeller.load(model, predictor=predictor).label(reports)]

    try:
        with ThreadPoolExecutor(3) as threads:
            shared = list(threads.map(probabilities, workers, texts))
        assert shared == [pytest.approx(probabilities(None, reports), abs=0.01) for reports in texts]
        holders = [holder for worker in workers for holder in worker.holders]
        assert sum(holder.poll() is None for holder in holders) == 1
    finally:
        for holder in [holder for worker in workers for holder in worker.holders]:
            holder.stdin.close()  # as when the worker that started it ends
            assert holder.wait(30) == 0
