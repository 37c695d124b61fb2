import json
import pickle
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import torch

from tests.tiny_model import build_tiny_model
from vte_models import Labeller, labeller
from vte_models.errors import VteError
from vte_models.fictional import generate
from vte_models.neural import predictor as predictor_module
from vte_models.neural.devices import default_device
from vte_models.neural.folder import load_network
from vte_models.neural.predictor import Predictor
from vte_models.processes import spread

TEXTS = [row["text"] for row in generate(12, seed=3, mix="vte")] + ["Normal head CT."]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return build_tiny_model(tmp_path_factory.mktemp("model"))


@pytest.fixture(scope="module")
def reports(folder):
    return [report.units for report in Labeller.load(folder).prepare(TEXTS)]


@pytest.fixture(scope="module")
def expected(folder, reports):
    return np.array([values(exact(folder, reuse=False).predict([report]))[0] for report in reports])


def exact(folder, reuse=True):
    return Predictor(load_network(folder), "cpu", reuse, torch.float32)


def values(predictions):
    return np.array([prediction.values for prediction in predictions])


def on_each_batch(predictor, action):
    predictor.network.encoder.register_forward_pre_hook(lambda _, arguments: action(arguments[0]))


@pytest.mark.parametrize("reuse", [True, False])
def test_probabilities_do_not_depend_on_the_batch(folder, reports, expected, reuse):
    assert np.ptp(expected[:-1], axis=0).min() > 1e-4, "the reports must differ for this to test anything"
    np.testing.assert_allclose(values(exact(folder, reuse).predict(reports[::-1]))[::-1], expected, atol=1e-5)


@pytest.mark.parametrize("precision", [None, torch.bfloat16])
def test_half_precision_agrees_with_float32(folder, reports, expected, precision):
    predictor = Predictor(load_network(folder), "cpu" if precision else default_device(), precision=precision)
    np.testing.assert_allclose(values(predictor.predict(reports)), expected, atol=0.01)


def test_a_sentence_that_recurs_is_encoded_once(folder, reports):
    predictor, encoded = exact(folder), []
    on_each_batch(predictor, lambda batch: encoded.append(len(batch.offsets) - 1))
    predictor.predict(reports * 2)
    predictor.predict(reports)
    assert sum(encoded) == len({unit for report in reports for unit in report.tokens})


def test_forgetting_sentences_changes_no_result(folder, reports, expected, monkeypatch):
    monkeypatch.setattr(predictor_module, "REMEMBERED_UNITS", 30)
    chunks = [reports[:2], reports[:3], reports, reports[1:2], reports[:4]]
    results = np.concatenate([values(chunk) for chunk in exact(folder).predict_each(chunks)])
    np.testing.assert_allclose(results, expected[[0, 1, 0, 1, 2, *range(13), 1, 0, 1, 2, 3]], atol=1e-5)


def test_out_of_memory_halves_the_batch_and_goes_on(folder, reports, expected):
    def run_out_above(tokens):
        def check(batch):
            if len(batch.ids) > tokens:
                raise torch.OutOfMemoryError

        predictor = exact(folder)
        on_each_batch(predictor, check)
        return predictor

    np.testing.assert_allclose(values(run_out_above(200).predict(reports)), expected, atol=1e-5)
    with pytest.raises(VteError, match="too little free memory"):
        run_out_above(1).predict(reports)


def test_the_labeller_adds_probabilities_and_keeps_the_rules_labels(folder, monkeypatch):
    monkeypatch.setattr(labeller, "CHUNK", 4)
    texts = [*TEXTS, "", None]
    results = Labeller.load(folder).label(texts)
    assert [(r.pe_status, r.findings) for r in results] == [(r.pe_status, r.findings) for r in Labeller().label(texts)]
    assert all(0 < result.pe_probability < 1 for result in results[:-3])
    assert (results[-3].pe_probability, results[-3].dvt_probability) == (0, 0)
    assert (results[-1].reject_reason, results[-1].pe_probability) == ("empty_text", None)


def test_other_processes_prepare_what_this_one_would(folder):
    loaded = Labeller.load(folder)
    reports = [(text, None, ()) for text in TEXTS]
    assert list(spread(loaded._prepare, reports, labeller.Prepared, 4, cores=2)) == loaded.prepare(TEXTS)


def test_a_long_list_gets_the_same_labels_on_several_cores(monkeypatch):
    texts = [*TEXTS, None, "", "\0"]
    expected = Labeller().label(texts)
    monkeypatch.setattr(labeller, "WORTH_SPREADING", 5)
    monkeypatch.setattr(labeller, "CHUNK", 4)
    assert Labeller(threads=2).label(texts) == Labeller(threads=1).label(texts) == expected


def test_a_labeller_survives_a_pickle_unless_its_model_was_replaced(tmp_path):
    loaded = Labeller.load(build_tiny_model(tmp_path / "kept"))
    assert pickle.loads(pickle.dumps(loaded)).label(TEXTS) == loaded.label(TEXTS)
    stale = pickle.dumps(Labeller.load(build_tiny_model(tmp_path / "replaced")))
    build_tiny_model(tmp_path / "replaced", seed=1)
    with pytest.raises(VteError, match="changed on disk"):
        pickle.loads(stale)


@pytest.mark.parametrize("arguments", [("One report.",), (["a", "b"], ["one name"]), (["a"], "n")])
def test_misshapen_arguments_are_explained(arguments):
    with pytest.raises(VteError, match="item"):
        Labeller().label(*arguments)


def test_text_work_and_reports_with_nothing_to_read_need_no_torch(folder):
    script = (
        "import sys, vte_models; loaded = vte_models.Labeller.load(sys.argv[1]); loaded.prepare(['PE']); "
        "assert loaded.label(['Rib fracture.'])[0].pe_probability == 0; print(sorted(sys.modules))"
    )
    assert "'torch'" not in subprocess.check_output([sys.executable, "-c", script, folder], text=True)


@pytest.mark.parametrize("name", ["card.json", "tokenizer.json", "weights.safetensors"])
def test_a_damaged_folder_names_the_file(folder, tmp_path, name):
    copy = shutil.copytree(folder, tmp_path / "copy")
    (copy / name).write_bytes((folder / name).read_bytes()[:200])
    with pytest.raises(VteError, match=name):
        Labeller.load(copy).label(TEXTS)
    (copy / name).unlink()
    with pytest.raises(VteError, match=name):
        Labeller.load(copy)


def test_a_later_format_is_refused(folder, tmp_path):
    copy = shutil.copytree(folder, tmp_path / "copy")
    (copy / "card.json").write_text(json.dumps({"format": 99}))
    with pytest.raises(VteError, match="newer release"):
        Labeller.load(copy)


def test_a_folder_of_the_first_format_reads_as_it_always_did():
    """Sites keep their models for years. Never regenerate this folder: make the code read it."""
    stored = Path(__file__).with_name("format_1")
    text = "FINDINGS: Acute embolism in the left pulmonary artery.\nIMPRESSION: No thrombus in the vein."
    [prediction] = exact(stored).predict([Labeller.load(stored).prepare([text])[0].units])
    assert (prediction.of_clot("pe"), prediction.of_clot("dvt")) == pytest.approx((0.24526, 0.17861), abs=1e-4)
