"""Yu's baseline: multinomial Naive Bayes on the lower-cased words of the whole report."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray
from scipy.sparse import csr_matrix
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.naive_bayes import MultinomialNB

_WORD = re.compile(r"[^\W\d_]+")  # the paper splits at white space, digits and punctuation


class Words(NamedTuple):
    """How often each report uses each word. Counting takes longer than fitting, so all tasks share one count."""

    counts: csr_matrix
    names: NDArray

    def of(self, reports: Sequence[int] | NDArray) -> "Words":
        return Words(self.counts[reports], self.names)


class NaiveBayes(Struct):
    prior: float
    weights: dict[str, float]  # what each use of a word adds to the log odds

    def log_odds(self, words: Words) -> NDArray[np.float64]:
        return self.prior + words.counts @ np.array([self.weights.get(name, 0.0) for name in words.names])


def count_words(texts: Sequence[str]) -> Words:
    if not any(map(_WORD.search, texts)):  # which scikit-learn refuses
        return Words(csr_matrix((len(texts), 0)), np.array([]))
    counter = CountVectorizer(token_pattern=_WORD.pattern)
    return Words(counter.fit_transform(texts), counter.get_feature_names_out())


def fit_naive_bayes(words: Words, truth: Sequence[bool] | NDArray) -> NaiveBayes:
    """`truth` must hold both classes."""
    used = np.flatnonzero(words.counts.getnnz(axis=0))
    model = MultinomialNB().fit(words.counts[:, used], truth)
    weights = np.diff(model.feature_log_prob_, axis=0)[0].tolist()
    return NaiveBayes(float(np.diff(model.class_log_prior_)[0]), dict(zip(words.names[used], weights, strict=True)))


def log_odds_by_halves(
    words: Words, truth: Sequence[bool], patients: Sequence[str], seed: int
) -> NDArray[np.float64] | None:
    """Scores each half of the patients by a model of the other half. None if a half would lack a class."""
    answers, (_, patient_of) = np.array(truth), np.unique(patients, return_inverse=True)
    # Patients are dealt in turn, by their share of positives. StratifiedGroupKFold takes seconds over thousands.
    shares = np.bincount(patient_of, answers) / np.bincount(patient_of)
    order = np.lexsort((np.random.default_rng(seed).random(len(shares)), shares))
    is_first = order.argsort()[patient_of] % 2 == 0
    halves, scores = (np.flatnonzero(is_first), np.flatnonzero(~is_first)), np.zeros(len(answers))
    if any(len(set(answers[half])) < 2 or not words.counts[half].nnz for half in halves):
        return None
    for fitted, tested in (halves, halves[::-1]):
        scores[tested] = fit_naive_bayes(words.of(fitted), answers[fitted]).log_odds(words.of(tested))
    return scores
