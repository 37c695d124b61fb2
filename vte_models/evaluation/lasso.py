"""Logistic regression with the adaptive LASSO penalty (Zou 2006), its strength chosen by BIC, as Yu 2014 fits it."""

import warnings
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit
from sklearn import config_context
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression

_PATH = np.geomspace(0.7, 1e-4, 20)  # as shares of the least penalty that leaves no coefficient
_PATIENCE = 4
# liblinear penalises the intercept as it does a column. Scaled up this far, it goes all but free.
_INTERCEPT_SCALING = 100.0


class Fit(NamedTuple):
    intercept: float
    coefficients: NDArray[np.float64]

    def probabilities(self, features: NDArray) -> NDArray[np.float64]:
        return expit(self.intercept + features @ self.coefficients)


def adaptive_lasso(features: NDArray, truth: NDArray[np.bool_]) -> Fit:
    """`truth` must hold both classes."""
    # Counts of mentions take few values, so most rows repeat: each is fitted once, with a weight.
    distinct, weights = np.unique(np.column_stack([features, truth]), axis=0, return_counts=True)
    rows, answers = distinct[:, :-1].astype(float), distinct[:, -1].astype(bool)
    centre, prevalence = features.mean(axis=0), truth.mean()

    def bic(fit: Fit) -> float:
        logits = fit.intercept + rows @ fit.coefficients
        deviance = 2 * weights @ np.logaddexp(0, np.where(answers, -logits, logits))
        return deviance + np.count_nonzero(fit.coefficients) * np.log(len(truth))

    best, stale = Fit(float(np.log(prevalence / (1 - prevalence))), np.zeros(rows.shape[1])), 0
    with config_context(assume_finite=True, skip_parameter_validation=True), warnings.catch_warnings():
        # The weakest penalties do not converge on classes that separate; BIC judges the fit that they reach.
        warnings.simplefilter("ignore", ConvergenceWarning)
        # A ridge fit gives the adaptive weights, since the unpenalised one is infinite where the classes separate.
        scale = np.abs(LogisticRegression(solver="newton-cholesky").fit(rows, answers, weights).coef_[0])
        # Stretching a column is the same as lightening its penalty.
        stretched = (rows - centre) * scale
        strongest = np.abs((weights * (answers - prevalence)) @ stretched).max()
        for penalty in strongest * _PATH if strongest > 1e-9 else ():
            model = LogisticRegression(
                l1_ratio=1, C=1 / penalty, solver="liblinear", intercept_scaling=_INTERCEPT_SCALING, random_state=0
            ).fit(stretched, answers, weights)
            coefficients = model.coef_[0] * scale
            fit = Fit(float(model.intercept_[0] - centre @ coefficients), coefficients)
            best, stale = (fit, 0) if bic(fit) < bic(best) else (best, stale + 1)
            if stale == _PATIENCE:
                break
    return best
