"""Tables I to III of Deng 2023 on a labelled file: each variant is trained on 72% of it and tested on 20%."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
from msgspec.structs import replace
from sklearn.metrics import accuracy_score, f1_score, multilabel_confusion_matrix, precision_recall_fscore_support

from vte_models.decide.combine import combined_verdict
from vte_models.evaluation.baselines import FEWEST_OF_A_CLASS, can_be_fitted
from vte_models.evaluation.corpus import Corpus
from vte_models.evaluation.tables import Table
from vte_models.evaluation.tasks import TASKS, Task
from vte_models.neural.card import Combination
from vte_models.neural.design import Head
from vte_models.neural.prediction import Prediction
from vte_models.training.settings import Method, paper_settings
from vte_models.training.splits import split_by_patient
from vte_models.training.variants import predict_variants

HEADS: dict[Head, str] = {"bilstm": "Bi-LSTM", "lstm": "LSTM", "linear": "Linear"}
AUGMENTATIONS: dict[Method, str] = {
    "none": "No augmentation",
    "swaps": "Random swapping",
    "synonyms": "Synonym replacement",
}

Variant = tuple[str, Head, Method]

_TITLES = (
    "Deng 2023, Table I: DVT class, by encoder and classifier",
    "Deng 2023, Table II: PE, by data augmentation",
    "Deng 2023, Table III: PE, by the rules, the network and both",
)
_COLUMNS = ["method", "accuracy", "sensitivity", "specificity", "precision", "recall", "F1", "F1 of clot"]
_NO_ACUTE_DVT = Task("No acute DVT", "dvt_class", ("none",))


def variants(corpus: Corpus, encoders: Sequence[str]) -> list[Variant]:
    """Those that the file has the labels for. The first encoder serves Tables II and III."""
    wanted: list[Variant] = []
    if can_be_fitted(TASKS["pe"].truth(corpus.rows)):
        wanted += [(encoders[0], "bilstm", method) for method in AUGMENTATIONS]
    if can_be_fitted(_NO_ACUTE_DVT.truth(corpus.rows)):
        wanted += [(encoder, head, "none") for encoder in encoders for head in HEADS]
    return list(dict.fromkeys(wanted))


def deng_tables(
    corpus: Corpus, encoders: Sequence[str], epochs: int | None, seed: int, advance: Callable[[int], None]
) -> Iterator[Table]:
    """`advance` is told of each of `variants`."""
    splits = split_by_patient([row | {"position": position} for position, row in enumerate(corpus.rows)], seed)
    wanted = variants(corpus, encoders)
    predictions: dict[Variant, list[Prediction]] = {}
    if wanted:
        settings = [paper_settings(*variant, seed=seed) for variant in wanted]
        settings = [replace(each, epochs=epochs or each.epochs) for each in settings]
        for variant, predicted in zip(wanted, predict_variants(splits, settings), strict=True):
            predictions[variant] = predicted
            advance(1)

    classes = {index: row["dvt_class"] for index, row in enumerate(splits.test) if "dvt_class" in row}
    first: dict[str, list[Any]] = {}
    if (encoders[0], "linear", "none") in predictions:
        first = {
            f"{encoder} + {name}": [predictions[encoder, head, "none"][index].best("dvt_class") for index in classes]
            for encoder in encoders
            for head, name in HEADS.items()
        }
    yield _table(_TITLES[0], "dvt_class", list(classes.values()), "none", first)

    truth = TASKS["pe"].truth(splits.test)
    second: dict[str, list[Any]] = {}
    third: dict[str, list[Any]] = {}
    if (encoders[0], "bilstm", "synonyms") in predictions:
        chances = {
            method: [predictions[encoders[0], "bilstm", method][index].of_clot("pe") for index in truth]
            for method in AUGMENTATIONS
        }
        second = {name: [chance >= 0.5 for chance in chances[method]] for method, name in AUGMENTATIONS.items()}
        positions = [splits.test[index]["position"] for index in truth]
        totals = [corpus.rule_scores[position][0] for position in positions]
        third = {
            "Rule (the scored rule set)": [total > 0 for total in totals],
            "DL": second[AUGMENTATIONS["synonyms"]],
            "DL + Rule": [
                combined_verdict(chance, total > 0, total, Combination())
                for chance, total in zip(chances["synonyms"], totals, strict=True)
            ],
            "Our rule engine": [corpus.labels[position].pe_present for position in positions],
        }
    yield _table(_TITLES[1], "pe_present", list(truth.values()), False, second)
    yield _table(_TITLES[2], "pe_present", list(truth.values()), False, third)


def _table(title: str, column: str, truth: list[Any], no_clot: Any, methods: dict[str, list[Any]]) -> Table:
    if not methods or len(set(truth)) < 2:
        lack = (
            f"Too few labels: {column} needs {FEWEST_OF_A_CLASS} reports with clot and without, and both in the test."
        )
        return Table(title, _COLUMNS, [], lack)
    rows = [[name, *(f"{x:.3f}" for x in weighted_measures(truth, given, no_clot))] for name, given in methods.items()]
    note = (
        f"Tested on {len(truth):,} reports, {sum(value != no_clot for value in truth):,} with clot. As in the paper, "
        "measures are weighted by class, which flatters a reader of rare clot; the last column is not."
    )
    return Table(title, _COLUMNS, rows, note)


def weighted_measures(truth: list[Any], given: list[Any], no_clot: Any) -> tuple[float, ...]:
    """The measures of `_COLUMNS`. Weighted by class, sensitivity and recall both equal accuracy."""
    precision, recall, f1, _ = precision_recall_fscore_support(truth, given, average="weighted", zero_division=0)
    tn, fp, fn, tp = multilabel_confusion_matrix(truth, given).reshape(-1, 4).T
    specificity = np.average(tn / (tn + fp), weights=tp + fn)
    clot = sorted({*truth, *given} - {no_clot})
    clot_f1 = f1_score(truth, given, labels=clot, average="micro", zero_division=0)
    return accuracy_score(truth, given), recall, specificity, precision, recall, f1, clot_f1
