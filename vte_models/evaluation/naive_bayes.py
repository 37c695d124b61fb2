"""Yu's baseline: multinomial Naive Bayes on the lower-cased words of the whole report."""

from collections.abc import Sequence

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.model_selection import StratifiedGroupKFold
from sklearn.naive_bayes import MultinomialNB

_WORD = r"[^\W\d_]+"  # the paper splits at white space, digits and punctuation


class NaiveBayes(Struct):
    prior: float
    weights: dict[str, float]  # what each use of a word adds to the log odds

    def log_odds(self, texts: Sequence[str]) -> NDArray[np.float64]:
        counts = CountVectorizer(token_pattern=_WORD, vocabulary=list(self.weights)).transform(texts)
        return self.prior + counts @ np.array(list(self.weights.values()))


def fit_naive_bayes(texts: Sequence[str], truth: Sequence[bool]) -> NaiveBayes:
    """`truth` must hold both classes."""
    words = CountVectorizer(token_pattern=_WORD)
    model = MultinomialNB().fit(words.fit_transform(texts), truth)
    weights = np.diff(model.feature_log_prob_, axis=0)[0].tolist()
    prior = float(np.diff(model.class_log_prior_)[0])
    return NaiveBayes(prior, dict(zip(words.get_feature_names_out(), weights, strict=True)))


def log_odds_by_halves(
    texts: Sequence[str], truth: Sequence[bool], patients: Sequence[str], seed: int
) -> NDArray[np.float64] | None:
    """Scores each half of the patients by a model of the other half. None if a half would lack a class."""
    if any(
        len({patient for patient, answer in zip(patients, truth, strict=True) if answer == kind}) < 2 for kind in (0, 1)
    ):
        return None
    scores = np.zeros(len(texts))
    for fitted, tested in StratifiedGroupKFold(2, shuffle=True, random_state=seed).split(texts, truth, patients):
        answers = [truth[index] for index in fitted]
        if len(set(answers)) < 2:
            return None
        model = fit_naive_bayes([texts[index] for index in fitted], answers)
        scores[tested] = model.log_odds([texts[index] for index in tested])
    return scores
