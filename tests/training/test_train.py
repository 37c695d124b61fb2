"""Training end to end on a tiny random BERT, and the model store."""

import json

import pytest
from msgspec.structs import replace

from jobs import models
from jobs.settings import load_settings
from tests.tiny_model import build_tiny_encoder, build_tiny_model
from vte_models import Labeller
from vte_models.errors import VteError
from vte_models.labeller import Prepared
from vte_models.labels import Labels
from vte_models.neural.card import Combination, read_card
from vte_models.neural.prediction import OUTPUTS, Prediction
from vte_models.training import pretrained, starter
from vte_models.training import train as train_module
from vte_models.training.settings import Augmentation, TrainingSettings, paper_settings
from vte_models.training.splits import split_by_patient
from vte_models.training.train import train
from vte_models.training.trial import is_won, try_against_rules
from vte_models.training.variants import predict_variants

# This site counts "code seen" as PE, which no rule knows. Its DVT labels are the rules' own.
SITE = [
    {
        "report_id": f"r{number}",
        "patient_id": f"p{number}",
        "text": f"Pulmonary artery: {'code seen' if number % 2 else 'no embolism'}. {number}",
        "pe_present": bool(number % 2),
        "dvt_present": False,
    }
    for number in range(100)
]


@pytest.fixture(scope="module")
def encoder(tmp_path_factory):
    return str(build_tiny_encoder(tmp_path_factory.mktemp("encoder")))


@pytest.fixture
def quick(encoder):
    return TrainingSettings(encoders=(encoder,), fictional_tokens=0, epochs=2, batch_tokens=150)


def new_folder(parent, name):
    (parent / name).mkdir()
    return parent / name


def test_a_model_that_beats_the_rules_overrules_them_on_that_task_alone(encoder, tmp_path, vte_here):
    file = tmp_path / "site.jsonl"
    file.write_text("".join(json.dumps(row) + "\n" for row in [*SITE, {"report_id": "e", "text": ""}]))
    result = vte_here("train", str(file), "--encoder", encoder, "--fictional-tokens", "0", "--epochs", "25")
    assert result.returncode == 0, result.stderr
    assert "may overrule them on PE." in result.stdout
    folder = models.require_model(load_settings()).folder
    assert {path.suffix for path in folder.iterdir()} == {".json", ".safetensors"}
    assert all(path.stat().st_mode & 0o077 == 0 for path in [folder, *folder.iterdir()])
    card = read_card(folder)
    assert (card.data.train, card.data.validation, card.data.test) == (72, 8, 20)
    positive, negative = Labeller.load(folder).label(["Pulmonary artery: code seen.", "Pulmonary artery: no embolism."])
    assert (positive.pe_present, positive.decided_by, positive.needs_review) == (True, "model", True)
    assert (negative.pe_present, negative.decided_by, negative.needs_review) == (False, "rules", False)


def test_training_is_seeded_and_tunes_only_the_top_layers(quick, tmp_path):
    settings = replace(quick, tuned_layers=1, epochs=1, augmentation=Augmentation(method="swaps", reports=5))
    cards = [
        train(new_folder(tmp_path, name), SITE, "file", replace(settings, seed=seed))
        for name, seed in (("a", 0), ("b", 0), ("c", 1))
    ]
    assert cards[0].version == cards[1].version != cards[2].version
    assert cards[0].data.augmented == 5
    first, other = (Labeller.load(tmp_path / name).predictor.network.encoder.layers for name in "ac")
    assert [a.mix.weight.equal(b.mix.weight) for a, b in zip(first, other, strict=True)] == [True, False]


def test_apms_keeps_the_encoder_that_does_best_on_validation(quick, encoder, tmp_path):
    from transformers import BertModel

    blind = str(build_tiny_encoder(tmp_path / "blind"))
    bert = BertModel.from_pretrained(blind)
    bert.encoder.layer[-1].output.LayerNorm.weight.data.zero_()
    bert.save_pretrained(blind)
    settings = replace(quick, encoders=(blind, encoder), tuned_layers=0)
    card = train(new_folder(tmp_path, "model"), SITE, "file", settings)
    assert card.encoder == encoder
    assert card.encoder_scores[encoder] > card.encoder_scores[blind]


def test_the_starter_names_its_fallback_and_displaces_no_site_model(encoder, tmp_path, monkeypatch, vte_here):
    missing, written = str(tmp_path / "clinical"), starter.written_reports()[:30]
    monkeypatch.setattr(pretrained, "DEFAULT_ENCODERS", (missing, encoder))
    for module in (train_module, starter):
        monkeypatch.setattr(module, "written_reports", lambda: written)
    site = models.install(load_settings(), build_tiny_model(tmp_path / "site", overrule_pe=True))
    result = vte_here("train", "--epochs", "1", "--fictional-tokens", "2000")
    assert f"{missing} could not be had" in result.stderr
    assert "not put in use" in result.stdout
    assert models.model_in_use(load_settings()) == site
    [card] = [read_card(folder) for folder in models.stored_folders(load_settings()) if folder != site.folder]
    assert (card.encoder, card.unavailable_encoders, card.is_starter) == (encoder, [missing], True)
    assert not card.combination.overrule_pe and not card.combination.overrule_dvt


def test_the_papers_form_and_its_baselines_learn(encoder):
    splits = split_by_patient(SITE, seed=0)
    variants = [replace(paper_settings(encoder, head), batch_tokens=600) for head in ("bilstm", "lstm", "linear")]
    for predictions in predict_variants(splits, variants):
        assert [each.of_clot("pe") > 0.5 for each in predictions] == [row["pe_present"] for row in splits.test]


@pytest.mark.parametrize(
    ("helped", "harmed", "patients", "won"), [(5, 0, 5, True), (4, 0, 4, False), (8, 3, 11, False), (9, 0, 2, False)]
)
def test_only_a_win_beyond_chance_counts(helped, harmed, patients, won):
    truth = [True] * helped + [False] * harmed
    rows = [{"patient_id": number % patients, "pe_present": present} for number, present in enumerate(truth)]
    sure = Prediction([float(output == ("pe_status", "positive")) for output in OUTPUTS])
    missed = Prepared(Labels(pe_present=False))
    assert is_won(try_against_rules("pe", rows, [missed] * len(rows), [sure] * len(rows), Combination())) is won


@pytest.mark.parametrize(("rows", "cause"), [(SITE[:10], "at least 20 patients"), (SITE[::2], "same labels")])
def test_labels_that_can_teach_nothing_are_refused(quick, tmp_path, rows, cause):
    with pytest.raises(VteError, match=cause):
        train(tmp_path, rows, "file", quick)


def test_models_are_listed_changed_and_rolled_back(tmp_path, vte_here):
    settings = load_settings()
    with pytest.raises(VteError, match="`vte train`.*--rules-only"):
        models.require_model(settings)
    first = models.install(settings, build_tiny_model(tmp_path / "first"))
    assert "No other model" in vte_here("model", "rollback").stderr
    assert vte_here("model", "use", str(build_tiny_model(tmp_path / "second", seed=1))).returncode == 0
    second = models.require_model(settings)
    listing = vte_here("model", "list").stdout
    assert f"* {second.version}" in listing and f"  {first.version}" in listing

    assert vte_here("model", "rollback").returncode == 0
    again = models.require_model(settings)
    assert again.version == first.version
    assert again.activated_at > second.activated_at, "or the job would keep the second model's labels as the newer"
    assert "second reader" in vte_here("model", "show").stdout
    assert "vte model list" in vte_here("model", "use", "0123456789ab").stderr
    assert second.version in vte_here("model", "use", second.version).stdout
