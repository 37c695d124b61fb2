import numpy as np
import pytest
from scipy.special import expit
from scipy.stats import binomtest
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.metrics import roc_auc_score
from sklearn.naive_bayes import MultinomialNB

from vte_models.evaluation.auc import auc
from vte_models.evaluation.bootstrap import bootstrap_632
from vte_models.evaluation.lasso import adaptive_lasso
from vte_models.evaluation.metrics import Confusion, proportion
from vte_models.evaluation.naive_bayes import count_words, fit_naive_bayes, log_odds_by_halves
from vte_models.evaluation.sampling import measures
from vte_models.training.deng_tables import weighted_measures


@pytest.mark.parametrize(("hits", "total"), [(0, 10), (21, 22), (22, 22), (500, 1000)])
def test_proportions_have_wilson_intervals(hits, total):
    estimate = proportion(hits, total)
    assert (estimate.low, estimate.high) == pytest.approx(binomtest(hits, total).proportion_ci(method="wilson"))


def test_measures_follow_from_the_counts():
    counts = Confusion.of([True] * 4 + [False] * 6, [True] * 3 + [False] + [True] * 2 + [False] * 4)
    assert counts == Confusion(tp=3, fp=2, fn=1, tn=4)
    estimates = counts.sensitivity, counts.specificity, counts.ppv, counts.npv, counts.f1
    assert [each.value for each in estimates] == pytest.approx([3 / 4, 4 / 6, 3 / 5, 4 / 5, 6 / 9])


def test_what_cannot_be_measured_is_none():
    counts = Confusion(tp=0, fp=0, fn=0, tn=9)
    assert (counts.sensitivity, counts.ppv, counts.f1, auc([False] * 3, [1, 2, 3])) == (None,) * 4


def test_a_perfect_score_on_few_reports_is_still_uncertain():
    assert Confusion(tp=12, fp=0, fn=0, tn=100).f1.low < 0.9
    assert auc([False] * 5 + [True] * 5, range(10)).low < 0.9


def test_intervals_cover_the_truth_about_95_times_in_100():
    random = np.random.default_rng(0)
    truth = np.arange(150) < 25
    areas = [auc(truth, random.normal(truth * 2.0)) for _ in range(400)]
    assert 0.93 <= np.mean([each.low <= 0.9214 <= each.high for each in areas]) <= 0.995  # Phi(2 / sqrt(2))
    scores = [Confusion(*counts).f1 for counts in random.multinomial(150, [0.12, 0.01, 0.02, 0.85], 1000).tolist()]
    assert 0.93 <= np.mean([each.low <= 24 / 27 <= each.high for each in scores]) <= 0.98


def test_a_reader_that_did_not_make_the_strata_may_have_false_alarms_that_the_sample_missed():
    truth, weights = [True] * 20 + [False] * 20, [2] * 20 + [50] * 20
    assert measures(truth, truth, weights).specificity.low > 0.99
    assert measures(truth, truth, weights, made_strata=False).specificity.low == pytest.approx(0.88, abs=0.02)


def test_auc_counts_ties_as_halves():
    random = np.random.default_rng(0)
    truth, scores = random.random(200) < 0.3, random.integers(4, size=200)
    assert auc(truth, scores).value == pytest.approx(roc_auc_score(truth, scores))


def test_weighted_measures_give_dengs_figures():
    # Three errors in 180 reports, which the paper scores as accuracy 0.983, specificity 0.956 and F1 0.984.
    truth = [True] * 21 + [False] * 159
    given = [True] * 20 + [False] + [True] * 2 + [False] * 157
    assert weighted_measures(truth, given, False) == pytest.approx(
        (0.983, 0.983, 0.956, 0.984, 0.983, 0.984, 0.930), abs=0.001
    )


def test_the_lasso_keeps_the_true_features_and_drops_the_noise():
    random = np.random.default_rng(0)
    features, true = random.poisson(0.4, (4000, 12)), np.array([3, 0, 0, -2, 0, 0, 1.5, 0, 0, 0, 0, 0])
    fit = adaptive_lasso(features, random.random(4000) < expit(features @ true - 2))
    assert np.flatnonzero(fit.coefficients).tolist() == [0, 3, 6]
    assert [fit.intercept, *fit.coefficients] == pytest.approx([-2, *true], abs=0.25)


def test_the_lasso_copes_with_classes_that_separate_and_with_empty_features():
    truth = np.arange(40) < 10
    features = np.column_stack([truth, np.zeros(40)])
    assert ((adaptive_lasso(features, truth).probabilities(features) > 0.5) == truth).all()
    assert adaptive_lasso(features[:, 1:], truth).probabilities(features[:1, 1:]) == pytest.approx(0.25)


def test_the_bootstrap_blends_its_two_scores_and_keeps_patients_whole():
    patients = np.repeat(np.arange(30), 2).astype(str)

    def share_met_before(fitted, tested):
        return {"met": np.isin(patients[tested], patients[fitted]).mean(), "never": None}

    estimates = bootstrap_632(share_met_before, patients, replicates=20, seed=0)
    assert estimates["met"].value == pytest.approx(0.368)
    assert estimates["never"] is None


def test_stored_naive_bayes_agrees_with_scikit_learn():
    texts, truth = ["Clot, clot 3mm", "no clot", "No PE", "normal"], [True, False, False, False]
    words = CountVectorizer(token_pattern="[a-z]+")
    theirs = MultinomialNB().fit(words.fit_transform(texts), truth).predict_proba(words.transform(["CLOT5mm new"]))
    counted = count_words([*texts, "CLOT5mm new"])
    ours = fit_naive_bayes(counted.of([0, 1, 2, 3]), truth).log_odds(counted.of([4]))
    assert expit(ours) == pytest.approx(theirs[:, 1])


def test_naive_bayes_by_halves_never_scores_a_patient_it_has_read():
    names = [letter * 3 for letter in "abcdefgh" for _ in range(3)]
    truth = [name < "e" for name in names]
    assert log_odds_by_halves(count_words(names), truth, names, seed=0) == pytest.approx(0)
    assert log_odds_by_halves(count_words(names), [name == "aaa" for name in names], names, seed=0) is None
