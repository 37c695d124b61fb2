"""Sets each reader's answers against the file's labels. The results hold counts alone, and so no patient data."""

from collections import Counter
from collections.abc import Iterator

from msgspec import Struct
from msgspec.structs import asdict

from vte_models.evaluation.auc import auc
from vte_models.evaluation.columns import LABEL_VALUES, spelt
from vte_models.evaluation.corpus import Corpus
from vte_models.evaluation.metrics import Estimate, Measures
from vte_models.evaluation.readers import Answers, Readings
from vte_models.evaluation.sampling import Weights, measures, share, weights_of
from vte_models.evaluation.tasks import TASKS, is_scored
from vte_models.rows import Row

ERROR_COLUMNS = dict.fromkeys(("report_id", "reader", "label", "expected", "given", "review_reason", "text"), str)

AnswersByTask = dict[str, dict[str, Answers]]


class TaskScore(Measures):
    auc: Estimate | None


class ColumnScore(Struct):
    right: int
    total: int
    accuracy: Estimate | None
    confusion: dict[str, dict[str, int]]  # the file's value, then the reader's


class ReviewScore(Struct):
    """From a sample, these are estimates for its population."""

    flagged: int
    wrong: int  # reports with a wrong status, or a wrong presence where the file gives no status
    wrong_and_flagged: int


class Evaluation(Struct):
    reports: int
    rejected: dict[str, int]
    published: str
    tasks: dict[str, dict[str, TaskScore]]  # by task, then reader
    columns: dict[str, dict[str, ColumnScore]]  # by label column, then reader
    review: ReviewScore
    rules_version: str
    model_version: str | None
    population: int | None = None  # that of a validation sample, to which the estimates are corrected
    format: int = 1


def score(
    corpus: Corpus, readings: Readings, answers: AnswersByTask, rules_version: str, model_version: str | None
) -> Evaluation:
    truths = {name: TASKS[name].truth(corpus.rows) for name in answers}
    return Evaluation(
        reports=len(corpus.rows),
        rejected=dict(Counter(str(labels.reject_reason) for _, labels in corpus.rejected)),
        published=readings.published,
        tasks={
            name: {
                reader: _task_score(truths[name], reader, given, corpus.weights) for reader, given in by_reader.items()
            }
            for name, by_reader in answers.items()
        },
        columns={
            column: {
                reader: _column_score(column, corpus, labels)
                for reader, labels in readings.labels.items()
                if column in labels[0]
            }
            for column in LABEL_VALUES
            if any(is_scored(row, column) for row in corpus.rows)
        },
        review=_review_score(corpus, readings.labels[readings.published]),
        rules_version=rules_version,
        model_version=model_version,
        population=None if corpus.weights is None else round(sum(corpus.weights)),
    )


def _task_score(answers: dict[int, bool], reader: str, given: Answers, all_weights: Weights) -> TaskScore:
    truth, weights = list(answers.values()), weights_of(all_weights, list(answers))
    area = None if given.scores is None else auc(truth, given.scores, weights)
    measured = measures(truth, given.verdicts, weights, made_strata=reader in ("rules", "published"))
    return TaskScore(**asdict(measured), auc=area)


def _column_score(column: str, corpus: Corpus, labels: list[Row]) -> ColumnScore:
    scored = {at: (row[column], labels[at][column]) for at, row in enumerate(corpus.rows) if is_scored(row, column)}
    pairs = Counter(scored.values())
    values = dict.fromkeys((*LABEL_VALUES[column], None))
    confusion = {
        spelt(expected): {spelt(given): pairs[expected, given] for given in values if pairs[expected, given]}
        for expected in values
    }
    right = [expected == given for expected, given in scored.values()]
    accuracy = share(right, weights_of(corpus.weights, list(scored)))
    return ColumnScore(sum(right), len(right), accuracy, {key: row for key, row in confusion.items() if row})


def _wrong_columns(row: Row, given: Row) -> list[str]:
    return [name for name in LABEL_VALUES if is_scored(row, name) and name in given and row[name] != given[name]]


def _review_score(corpus: Corpus, labels: list[Row]) -> ReviewScore:
    statuses = {"pe_status", "dvt_status", "pe_present", "dvt_present"}
    flagged = wrong = both = 0.0
    for row, given, weight in zip(corpus.rows, labels, corpus.weights or [1] * len(labels), strict=True):
        is_wrong = not statuses.isdisjoint(_wrong_columns(row, given))
        flagged += weight * given["needs_review"]
        wrong += weight * is_wrong
        both += weight * (is_wrong and given["needs_review"])
    return ReviewScore(round(flagged), round(wrong), round(both))


def list_errors(corpus: Corpus, readings: Readings, answers: AnswersByTask) -> Iterator[tuple[str | None, ...]]:
    """A row of `ERROR_COLUMNS` for each wrong answer, the published labels' first. This is patient data."""
    for row, rejected in corpus.rejected:
        yield row["report_id"], readings.published, "reject_reason", None, rejected.reject_reason, None, row["text"]
    for reader in sorted(readings.labels, key=lambda reader: reader != readings.published):
        for row, given in zip(corpus.rows, readings.labels[reader], strict=True):
            for column in _wrong_columns(row, given):
                values = spelt(row[column]), spelt(given[column])
                yield row["report_id"], reader, column, *values, given.get("review_reason"), row["text"]
    for name, by_reader in answers.items():
        truth = TASKS[name].truth(corpus.rows)
        for reader in (reader for reader in by_reader if reader not in readings.labels):
            for (index, expected), verdict in zip(truth.items(), by_reader[reader].verdicts, strict=True):
                if verdict != expected:
                    row = corpus.rows[index]
                    yield row["report_id"], reader, name, spelt(expected), spelt(verdict), None, row["text"]
