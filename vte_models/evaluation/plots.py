"""ROC and calibration plots, one panel a task."""

from collections.abc import Callable, Iterator
from math import ceil

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from sklearn.metrics import roc_curve

from vte_models.evaluation.corpus import Corpus
from vte_models.evaluation.readers import Answers
from vte_models.evaluation.sampling import Weights, share, weights_of
from vte_models.evaluation.scoring import AnswersByTask
from vte_models.evaluation.tasks import TASKS

_PANELS_A_ROW = 3
_BINS = 5
_MARKERS = {"rules": "o", "combined": "s", "published": "x"}


def plots(corpus: Corpus, answers: AnswersByTask) -> Iterator[tuple[str, Figure]]:
    """Each plot with its name. A task whose reports are all of one class has no panel."""
    truths = {
        name: (list(truth.values()), weights_of(corpus.weights, list(truth)))
        for name in answers
        if len(set((truth := TASKS[name].truth(corpus.rows)).values())) == 2
    }
    if truths:
        yield "roc", _panels(truths, answers, _roc, "1 - specificity", "sensitivity")
        yield "calibration", _panels(truths, answers, _calibration, "stated probability", "observed share")


def _panels(
    truths: dict[str, tuple[list[bool], Weights]],
    answers: AnswersByTask,
    draw: Callable[[Axes, list[bool], Weights, Answers, str, str], None],
    across: str,
    up: str,
) -> Figure:
    readers = list(dict.fromkeys(reader for by_reader in answers.values() for reader in by_reader))
    columns, rows = min(len(truths), _PANELS_A_ROW), ceil(len(truths) / _PANELS_A_ROW)
    figure = Figure(figsize=(4.2 * columns, 4.2 * rows), layout="constrained")
    for position, (name, (truth, weights)) in enumerate(truths.items(), 1):
        title = f"{TASKS[name].title} ({sum(truth)} of {len(truth)})"
        axes = figure.add_subplot(rows, columns, position, title=title, xlabel=across, ylabel=up, aspect="equal")
        axes.plot([0, 1], [0, 1], color="lightgrey", linestyle=":")
        for reader, given in answers[name].items():
            draw(axes, truth, weights, given, reader, f"C{readers.index(reader)}")
        if axes.get_legend_handles_labels()[0]:
            axes.legend(fontsize="small")
    return figure


def _roc(axes: Axes, truth: list[bool], weights: Weights, given: Answers, reader: str, colour: str) -> None:
    if given.scores is None:
        point = [np.average(given.verdicts, weights=np.equal(truth, side) * (weights or 1)) for side in (False, True)]
        axes.plot(*point, _MARKERS[reader], color=colour, label=reader, fillstyle="none", markersize=8, zorder=3)
    else:
        axes.plot(*roc_curve(truth, given.scores, sample_weight=weights)[:2], color=colour, label=reader)


def _calibration(axes: Axes, truth: list[bool], weights: Weights, given: Answers, reader: str, colour: str) -> None:
    if given.probabilities is None:
        return
    stated = np.array(given.probabilities)
    bins = np.minimum(stated * _BINS, _BINS - 1).astype(int)
    members = [np.flatnonzero(bins == number).tolist() for number in np.unique(bins)]
    # The middle bins often hold a handful of reports, which the bars make plain.
    shares = [found for each in members if (found := share([truth[at] for at in each], weights_of(weights, each)))]
    axes.errorbar(
        [np.average(stated[each], weights=weights_of(weights, each)) for each in members],
        [found.value for found in shares],
        [[found.value - found.low for found in shares], [found.high - found.value for found in shares]],
        marker="o",
        elinewidth=0.5,
        color=colour,
        label=reader,
    )
