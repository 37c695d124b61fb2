"""A blind sample, and the figures that are corrected for how it was drawn."""

import json

import numpy as np
import pytest

from jobs.review.answer_key import reviewed_corpus
from jobs.review.validation import latest_validation
from jobs.settings import load_settings
from jobs.warehouse.reviews import reviewed_reports
from tests.job.hospital import NO_PE, PE
from tests.review.sheets import export, save
from vte_models.evaluation.sampling import measures, stratum_weights
from vte_models.training.seen import record_seen


@pytest.fixture
def sample(site, tmp_path):
    """Four of 20 positives and ten of 200 negatives."""
    site.add_many(20, PE, prefix="yes")
    site.add_many(200, NO_PE, prefix="no")
    site.add("unsigned", PE, status="P")
    site.run()
    return export(site, tmp_path / "sample.xlsx", "--sample", "14", "--seed", "1")


def answer(site, tmp_path, rows):
    """The reviewer finds one clot that the machine missed."""
    missed = next((row for row in rows if row["text"] == NO_PE), None)
    for row in rows:
        row["pe_status"] = "positive" if row["text"] == PE or row is missed else "negative"
        row["dvt_status"] = "not_addressed"
    site.succeed("review", "import", save(tmp_path / "filled.csv", rows), "--reviewer", "first")


def test_a_sample_is_blind_stratified_and_repeatable(site, sample, tmp_path):
    assert {column for row in sample for column, cell in row.items() if cell} == {"review_key", "report_id", "text"}
    verdicts = [row["text"] == PE for row in sample]
    assert sum(verdicts) == 4 and verdicts not in (sorted(verdicts), sorted(verdicts)[::-1])
    again = export(site, tmp_path / "again.xlsx", "--sample", "14", "--seed", "1")
    assert [row["report_id"] for row in again] == [row["report_id"] for row in sample]
    assert len(export(site, tmp_path / "all.xlsx", "--sample", "500")) == 220
    half = save(tmp_path / "half.csv", [sample[0] | {"pe_status": "negative"}])
    assert "row 2: dvt_status is empty" in site.vte("review", "import", half, "--reviewer", "first").stderr


def test_figures_are_those_of_the_population(site, sample, tmp_path):
    assert "no review of a current report" in site.vte("evaluate", "--reviewed", "--rules-only").stderr
    answer(site, tmp_path, [row for row in sample if row["text"] == PE])
    assert latest_validation(site.connection).scores == {}
    assert "in the stratum negative" in site.vte("evaluate", "--reviewed", "--rules-only").stderr
    assert "review spreadsheet" in site.vte("evaluate", tmp_path / "filled.csv", "--rules-only").stderr

    export(site, tmp_path / "unanswered.xlsx", "--sample", "500")
    answer(site, tmp_path, sample)
    site.sql("UPDATE vte.review SET pe_status = 'negative'")  # only the blind answers count
    done = site.succeed("evaluate", "--reviewed", "--rules-only", "--out", tmp_path / "results")
    assert "Sample 1 (all reports): 14 reviews of 14 drawn" in done.stdout
    results = json.loads((tmp_path / "results" / "evaluation.json").read_text())
    pe = results["tasks"]["pe"]["rules"]
    # One miss among ten negatives stands for 20 misses, beside the 20 clots found.
    assert pe["counts"] == {"tp": 4, "fp": 0, "fn": 1, "tn": 9}
    assert (pe["sensitivity"]["value"], pe["ppv"]["value"], pe["npv"]["value"]) == (0.5, 1, 0.9)
    assert results["columns"]["pe_status"]["rules"]["accuracy"]["value"] == pytest.approx(200 / 220)
    assert (results["population"], results["review"]["wrong"]) == (220, 20)
    assert latest_validation(site.connection).scores["pe"].sensitivity.value == 0.5


def test_a_model_is_not_validated_on_what_it_learnt_from(site, sample, tmp_path):
    answer(site, tmp_path, sample)
    record_seen(tmp_path, [row for row in reviewed_reports(load_settings()) if row["text"] == PE][:2])
    corpus, description = reviewed_corpus(load_settings(), None, tmp_path)
    assert sorted(corpus.weights) == [10] * 2 + [20] * 10
    assert "learnt from 2 more" in description


def test_intervals_cover_the_truth_even_when_misses_are_too_rare_to_be_drawn():
    random = np.random.default_rng(0)
    strata = ["pe"] * 50 + ["negative"] * 50
    weights = stratum_weights(strata, {"pe": 1000, "negative": 9000})
    covered = 0
    for missed in np.geomspace(0.001, 0.1, 200):
        truth = [random.random() < (0.9 if stratum == "pe" else missed) for stratum in strata]
        found = measures(truth, [stratum == "pe" for stratum in strata], weights).sensitivity
        covered += found.low <= 900 / (900 + 9000 * missed) <= found.high
    assert covered >= 185
