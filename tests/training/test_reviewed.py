"""From a reviewer's spreadsheet to a model, and from a second spreadsheet to that model's figures."""

import json

from jobs import models
from jobs.settings import load_settings
from tests.job.conftest import site  # noqa: F401
from tests.job.hospital import NO_PE, PE
from tests.review.sheets import export, save
from tests.tiny_model import build_tiny_encoder
from vte_models.neural.card import read_card


def test_reviews_train_a_model_that_is_validated_on_others(site, tmp_path):  # noqa: F811
    def review(name, *options):
        rows = export(site, tmp_path / f"{name}.xlsx", *options)
        for row in rows:
            row |= {"pe_status": "positive" if row["text"] == PE else "negative", "dvt_status": "not_addressed"}
        site.succeed("review", "import", save(tmp_path / f"{name}.csv", rows), "--reviewer", "first")

    site.add_many(40, PE, prefix="yes")
    site.add_many(80, NO_PE, prefix="no")
    site.run()
    encoder, out = build_tiny_encoder(tmp_path / "bert"), tmp_path / "model"
    train = "train", "--reviewed", "--encoder", encoder, "--fictional-tokens", 0, "--epochs", 25, "--out", out
    assert "no review" in site.vte(*train).stderr

    review("first", "--sample", "60", "--seed", "1")
    site.succeed(*train)
    card = read_card(out)
    learnt = card.data.train + card.data.validation
    assert (card.data.source, learnt + card.data.test) == ("reviewed", 60)
    assert models.model_in_use(load_settings()) is None
    assert "new folder" in site.vte(*train).stderr

    site.succeed("model", "use", out)
    review("second", "--sample", "120")
    assert f"learnt from {learnt} more" in site.succeed("evaluate", "--reviewed", "--out", tmp_path).stdout
    results = json.loads((tmp_path / "evaluation.json").read_text())
    assert (results["model_version"], results["reports"], results["population"]) == (card.version, 120 - learnt, 120)
    assert results["tasks"]["pe"]["network"]["auc"]["value"] == 1
