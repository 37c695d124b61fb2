"""ROC and calibration plots, one panel a task."""

from collections.abc import Callable, Iterator
from math import ceil

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from sklearn.metrics import roc_curve

from vte_models.evaluation.metrics import Confusion, proportion
from vte_models.evaluation.readers import Answers
from vte_models.evaluation.scoring import AnswersByTask
from vte_models.evaluation.tasks import TASKS, Row

_PANELS_A_ROW = 3
_BINS = 5
_MARKERS = {"rules": "o", "combined": "s", "published": "x"}


def plots(rows: list[Row], answers: AnswersByTask) -> Iterator[tuple[str, Figure]]:
    """Each plot with its name. A task whose reports are all of one class has no panel."""
    truths = {name: list(TASKS[name].truth(rows).values()) for name in answers}
    truths = {name: truth for name, truth in truths.items() if len(set(truth)) == 2}
    if truths:
        yield "roc", _panels(truths, answers, _roc, "1 - specificity", "sensitivity")
        yield "calibration", _panels(truths, answers, _calibration, "stated probability", "observed share")


def _panels(
    truths: dict[str, list[bool]],
    answers: AnswersByTask,
    draw: Callable[[Axes, list[bool], Answers, str, str], None],
    across: str,
    up: str,
) -> Figure:
    readers = list(dict.fromkeys(reader for by_reader in answers.values() for reader in by_reader))
    columns, rows = min(len(truths), _PANELS_A_ROW), ceil(len(truths) / _PANELS_A_ROW)
    figure = Figure(figsize=(4.2 * columns, 4.2 * rows), layout="constrained")
    for position, (name, truth) in enumerate(truths.items(), 1):
        title = f"{TASKS[name].title} ({sum(truth)} of {len(truth)})"
        axes = figure.add_subplot(rows, columns, position, title=title, xlabel=across, ylabel=up, aspect="equal")
        axes.plot([0, 1], [0, 1], color="lightgrey", linestyle=":")
        for reader, given in answers[name].items():
            draw(axes, truth, given, reader, f"C{readers.index(reader)}")
        if axes.get_legend_handles_labels()[0]:
            axes.legend(fontsize="small")
    return figure


def _roc(axes: Axes, truth: list[bool], given: Answers, reader: str, colour: str) -> None:
    if given.scores is None:
        counts = Confusion.of(truth, given.verdicts)
        point = counts.fp / (counts.fp + counts.tn), counts.tp / (counts.tp + counts.fn)
        axes.plot(*point, _MARKERS[reader], color=colour, label=reader, fillstyle="none", markersize=8, zorder=3)
    else:
        axes.plot(*roc_curve(truth, given.scores)[:2], color=colour, label=reader)


def _calibration(axes: Axes, truth: list[bool], given: Answers, reader: str, colour: str) -> None:
    if given.probabilities is None:
        return
    stated, observed = np.array(given.probabilities), np.array(truth)
    bins = np.minimum(stated * _BINS, _BINS - 1).astype(int)
    members = [bins == number for number in np.unique(bins)]
    # The middle bins often hold a handful of reports, which the bars make plain.
    shares = [share for each in members if (share := proportion(int(observed[each].sum()), int(each.sum())))]
    axes.errorbar(
        [stated[each].mean() for each in members],
        [share.value for share in shares],
        [[share.value - share.low for share in shares], [share.high - share.value for share in shares]],
        marker="o",
        elinewidth=0.5,
        color=colour,
        label=reader,
    )
