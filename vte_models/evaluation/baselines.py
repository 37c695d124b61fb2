"""Yu's four models and Naive Bayes, fitted to a site's labels and kept beside its network."""

from collections.abc import Iterable
from pathlib import Path

import msgspec
import numpy as np

from vte_models.errors import VteError
from vte_models.evaluation.corpus import analyse
from vte_models.evaluation.lasso import adaptive_lasso
from vte_models.evaluation.naive_bayes import NaiveBayes, fit_naive_bayes
from vte_models.evaluation.tasks import TASKS
from vte_models.rows import Row
from vte_models.rules.yu import FEATURES, LogisticModel

FILE_NAME = "baselines.json"
FORMAT = 1
FEWEST_OF_A_CLASS = 5

# As in the paper: presence draws on all 24 features, age on its 8, and location on its 4.
YU_FEATURES = {
    "presence": slice(0, 24),
    "acute": slice(12, 20),
    "central": slice(20, 24),
    "subsegmental": slice(20, 24),
}


class Baselines(msgspec.Struct):
    yu: dict[str, LogisticModel]
    naive_bayes: dict[str, NaiveBayes]  # its words come from the site's reports, so it is patient data
    format: int = FORMAT

    def save(self, folder: Path) -> None:
        path = folder / FILE_NAME
        path.touch(mode=0o600)
        path.write_bytes(msgspec.json.encode(self))


def load_baselines(folder: Path) -> Baselines | None:
    """None for a model that has none, such as the starter."""
    path = folder / FILE_NAME
    if not path.exists():
        return None
    try:
        baselines = msgspec.json.decode(path.read_bytes(), type=Baselines)
    except msgspec.DecodeError:
        baselines = None
    if baselines is None or baselines.format > FORMAT:
        raise VteError(f"{path} is damaged or from a later release. Restore it, upgrade, or run `vte train` again.")
    return baselines


def can_be_fitted(truth: dict[int, bool]) -> bool:
    cases = sum(truth.values())
    return min(cases, len(truth) - cases) >= FEWEST_OF_A_CLASS


def fit_baselines(rows: Iterable[Row], vocabulary: Path | None = None) -> Baselines:
    """A task with too few reports of either class is left out."""
    corpus = analyse(rows, vocabulary)
    baselines = Baselines({}, {})
    for name, task in TASKS.items():
        truth = task.truth(corpus.rows)
        if not can_be_fitted(truth):
            continue
        answers = list(truth.values())
        baselines.naive_bayes[name] = fit_naive_bayes(corpus.words.of(list(truth)), answers)
        if task.yu_model:
            used = YU_FEATURES[task.yu_model]
            fit = adaptive_lasso(corpus.yu_features[list(truth), used], np.array(answers))
            weights = zip(FEATURES[used], fit.coefficients.tolist(), strict=True)
            baselines.yu[task.yu_model] = LogisticModel(fit.intercept, {key: beta for key, beta in weights if beta})
    return baselines
