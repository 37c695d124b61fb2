"""Tries a model against the rules on held-out reports. Only a win that chance cannot explain earns it the last word."""

from collections import Counter

from scipy.stats import binomtest

from vte_models.decide.combine import combined_verdict
from vte_models.evaluation.auc import auc
from vte_models.evaluation.metrics import Confusion
from vte_models.labeller import Prepared
from vte_models.neural.card import Combination, Score, Trial
from vte_models.neural.prediction import Prediction
from vte_models.rows import KINDS, Row, patient_of, presence

SIGNIFICANCE = 0.05


def try_against_rules(
    task: str, rows: list[Row], prepared: list[Prepared], predictions: list[Prediction], combination: Combination
) -> Trial | None:
    """An exact one-sided sign test, which is McNemar's when each patient has one report. None with no labels."""
    truth = []
    verdicts: dict[str, list[bool]] = {"rules": [], "network": [], "combined": []}
    gains: Counter[str] = Counter()
    for row, report, prediction in zip(rows, prepared, predictions, strict=True):
        if (present := presence(row, task)) is None or report.labels.reject_reason:
            continue
        probability = prediction.of_clot(task)
        by_rules = getattr(report.labels, f"{task}_present")
        combined = combined_verdict(probability, by_rules, report.rule_scores[KINDS.index(task)], combination)
        truth.append(present)
        for reader, verdict in (("rules", by_rules), ("network", probability >= 0.5), ("combined", combined)):
            verdicts[reader].append(verdict)
        gains[patient_of(row)] += (combined == present) - (by_rules == present)
    if not truth:
        return None
    helped, harmed = sum(gain > 0 for gain in gains.values()), sum(gain < 0 for gain in gains.values())
    return Trial(
        scores={reader: _score(Confusion.of(truth, said)) for reader, said in verdicts.items()},
        patients_helped=helped,
        patients_harmed=harmed,
        p_value=float(binomtest(helped, helped + harmed, alternative="greater").pvalue) if helped else 1.0,
    )


def is_won(trial: Trial | None) -> bool:
    """Fewer errors are not enough: a model that calls everything negative could have them and find no clot."""
    if trial is None or trial.p_value >= SIGNIFICANCE:
        return False
    return (trial.scores["combined"].f1 or 0) > (trial.scores["rules"].f1 or 0)


def validation_score(rows: list[Row], predictions: list[Prediction]) -> float:
    """The sum by which APMS ranks encoders: the network's accuracy, F1 and AUC, for PE and for DVT."""
    total = 0.0
    for task in KINDS:
        labelled = [(presence(row, task), prediction) for row, prediction in zip(rows, predictions, strict=True)]
        truth = [present for present, _ in labelled if present is not None]
        scores = [each.of_clot(task) for present, each in labelled if present is not None]
        if truth:
            table = Confusion.of(truth, [score >= 0.5 for score in scores])
            total += (table.tp + table.tn) / len(truth)
            total += sum(estimate.value for estimate in (table.f1, auc(truth, scores)) if estimate)
    return total


def _score(table: Confusion) -> Score:
    return Score(
        true_positives=table.tp,
        false_positives=table.fp,
        false_negatives=table.fn,
        true_negatives=table.tn,
        f1=round(table.f1.value, 4) if table.f1 else None,
    )
