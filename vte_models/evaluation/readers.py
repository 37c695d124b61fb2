"""What each reader says of each report: whole labels where it gives them, and an answer to each task."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

from msgspec.structs import asdict, replace
from numpy.typing import NDArray
from scipy.special import expit

from vte_models.batches import batched
from vte_models.decide.combine import combine
from vte_models.evaluation.baselines import Baselines
from vte_models.evaluation.corpus import Corpus
from vte_models.evaluation.naive_bayes import log_odds_by_halves
from vte_models.evaluation.tasks import TASKS
from vte_models.labeller import CHUNK, ModelLabeller
from vte_models.neural.prediction import HEADS, Prediction
from vte_models.rows import KINDS, Row, reports_of
from vte_models.rules.yu import MODELS


class Answers(NamedTuple):
    """One reader on one task, in the order of the task's truth."""

    verdicts: Sequence[bool]
    scores: Sequence[float] | None = None  # ranks the reports; a reader of verdicts alone has no ROC curve
    probabilities: Sequence[float] | None = None

    @classmethod
    def from_probabilities(cls, probabilities: Sequence[float]) -> "Answers":
        return cls([probability >= 0.5 for probability in probabilities], probabilities, probabilities)


class Readings(NamedTuple):
    """By reader, the labels of every report. `published` names the reader whose labels `vte label` writes."""

    labels: dict[str, list[Row]]
    published: str
    predictions: Sequence[Prediction] = ()


def read_by_rules(corpus: Corpus) -> Readings:
    return Readings({"rules": [asdict(labels) for labels in corpus.labels]}, "rules")


def read_with_model(corpus: Corpus, labeller: ModelLabeller, advance: Callable[[int], None]) -> Readings:
    predictions: list[Prediction] = []
    for rows in batched(corpus.rows, CHUNK):
        predictions += labeller.predict(labeller.prepare_for(labeller.cutter, reports_of(rows)))
        advance(len(rows))
    inputs = list(zip(corpus.labels, corpus.rule_scores, predictions, strict=True))
    combination = labeller.card.combination
    overruling = replace(combination, overrule_pe=True, overrule_dvt=True)
    labels = read_by_rules(corpus).labels | {
        "network": [_network_labels(prediction, combination.taught) for prediction in predictions],
        "combined": [asdict(combine(*each, overruling)) for each in inputs],
        "published": [asdict(combine(*each, combination)) for each in inputs],
    }
    return Readings(labels, "published", predictions)


def _network_labels(prediction: Prediction, taught: Sequence[str]) -> Row:
    """Only the columns that the network had examples of."""
    labels: Row = {head: prediction.best(head) for head in HEADS}
    for kind in KINDS:
        present = labels[f"{kind}_present"] = prediction.of_clot(kind) >= 0.5
        labels[f"{kind}_status"] = "positive" if present else prediction.best(f"{kind}_status", but="positive")
    return {column: value for column, value in labels.items() if column in taught}


def answers(
    name: str, corpus: Corpus, readings: Readings, baselines: Baselines | None, seed: int
) -> Iterator[tuple[str, Answers]]:
    """Each reader that can answer the task `name`, on the reports that have its label."""
    task = TASKS[name]
    truth = task.truth(corpus.rows)

    def taken(values: Sequence[Any]) -> list[Any]:
        return [values[index] for index in truth]

    for reader, labels in readings.labels.items():
        if task.column in labels[0]:
            verdicts = [each[task.column] in task.yes for each in taken(labels)]
            if reader == "network":
                head, values = (f"{name}_status", ("positive",)) if name in KINDS else (task.column, task.yes)
                chances = [sum(each.probability(head, yes) for yes in values) for each in taken(readings.predictions)]
                yield reader, Answers(verdicts, chances, chances)
            else:
                yield reader, Answers(verdicts)
    if name in KINDS:
        totals = [scores[KINDS.index(name)] for scores in taken(corpus.rule_scores)]
        yield "scored rule set", Answers([total > 0 for total in totals], totals)
    for reader, models in (("Yu", MODELS), ("Yu refitted", baselines.yu if baselines else {})):
        if task.yu_model in models:
            features = corpus.yu_features[list(truth)].tolist()
            yield reader, Answers.from_probabilities([models[task.yu_model].probability(each) for each in features])
    words = corpus.words.of(list(truth))
    log_odds: NDArray | None
    if baselines and name in baselines.naive_bayes:
        reader, log_odds = "Naive Bayes", baselines.naive_bayes[name].log_odds(words)
    else:
        reader = "Naive Bayes by halves"
        log_odds = log_odds_by_halves(words, list(truth.values()), taken(corpus.patients), seed)
    if log_odds is not None:
        # Its probabilities round to 0 and 1, so the log odds do the ranking.
        yield reader, Answers((log_odds > 0).tolist(), log_odds.tolist(), expit(log_odds).tolist())
