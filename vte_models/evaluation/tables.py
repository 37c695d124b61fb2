"""Results as tables of text, ready to print."""

from collections.abc import Iterator
from math import ceil, floor
from typing import NamedTuple

from vte_models.evaluation.metrics import Estimate
from vte_models.evaluation.scoring import ColumnScore, Evaluation, TaskScore
from vte_models.evaluation.tasks import TASKS


class Table(NamedTuple):
    title: str
    columns: list[str]
    rows: list[list[str]]
    note: str = ""


def figure(estimate: Estimate | None) -> str:
    """Such as "0.955 .78-.99". The bounds are rounded outwards."""
    if estimate is None:
        return "-"
    low, high = floor(estimate.low * 100 + 1e-6) / 100, ceil(estimate.high * 100 - 1e-6) / 100
    return f"{estimate.value:.3f} " + "-".join("1" if bound >= 1 else f"{bound:.2f}"[1:] for bound in (low, high))


def evaluation_tables(evaluation: Evaluation) -> Iterator[Table]:
    for name, by_reader in evaluation.tasks.items():
        yield _task_table(TASKS[name].title, by_reader)
    readers = list(dict.fromkeys(reader for by_reader in evaluation.columns.values() for reader in by_reader))
    yield Table(
        "Accuracy of each label",
        ["label", *readers],
        [
            [column, *(_accuracy(by_reader.get(reader)) for reader in readers)]
            for column, by_reader in evaluation.columns.items()
        ],
        "Detail is scored where the file has clot; a missed clot makes its detail wrong.",
    )
    for column, scores in evaluation.columns.items():
        published = scores[evaluation.published]
        if published.right < published.total and not column.endswith("_present"):
            yield _confusion_table(f"Confusion of {column} ({evaluation.published})", published)
    review = evaluation.review
    yield Table(
        "Flagged for review" + (", as estimated for the population" if evaluation.population else ""),
        ["among", "flagged"],
        [
            ["all reports", _share(review.flagged, evaluation.population or evaluation.reports)],
            ["reports with a wrong status", _share(review.wrong_and_flagged, review.wrong)],
        ],
    )


def _task_table(title: str, by_reader: dict[str, TaskScore]) -> Table:
    counts = next(iter(by_reader.values())).counts
    return Table(
        f"{title}: {counts.tp + counts.fn:,} of {counts.tp + counts.fn + counts.fp + counts.tn:,} reports",
        ["reader", "TP", "FP", "FN", "TN", "sens.", "spec.", "PPV", "NPV", "F1", "AUC"],
        [
            [
                reader,
                *map(str, (each.counts.tp, each.counts.fp, each.counts.fn, each.counts.tn)),
                *map(figure, (each.sensitivity, each.specificity, each.ppv, each.npv, each.f1, each.auc)),
            ]
            for reader, each in by_reader.items()
        ],
    )


def _accuracy(score: ColumnScore | None) -> str:
    return f"{figure(score.accuracy)} ({score.right}/{score.total})" if score else "-"


def _share(part: int, whole: int) -> str:
    return f"{part:,} of {whole:,}" + (f" ({part / whole:.1%})" if whole else "")


def _confusion_table(title: str, score: ColumnScore) -> Table:
    values = list(dict.fromkeys([*score.confusion, *(given for row in score.confusion.values() for given in row)]))
    rows = [[expected, *(str(row.get(given, 0)) for given in values)] for expected, row in score.confusion.items()]
    return Table(title, ["file \\ reader", *values], rows)
