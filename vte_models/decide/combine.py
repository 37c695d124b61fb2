"""Sets the network's reading beside the rules' labels: as a second reader, or with the right to overrule."""

from typing import Any

from msgspec.structs import replace

from vte_models.labels import DETAIL_COLUMNS, Labels, ReviewReason
from vte_models.neural.card import Combination
from vte_models.neural.prediction import Prediction


def combined_verdict(probability: float, rules_present: bool, score: float, combination: Combination) -> bool:
    """Whether there is clot, by Deng 2023 section III.C."""
    if probability >= 0.5:
        return True
    return rules_present and not (1 - probability > combination.confidence and score < combination.rule_score)


def combine(labels: Labels, scores: tuple[float, float], prediction: Prediction, combination: Combination) -> Labels:
    """A copy of the rules' labels, with the network's probabilities and whatever follows from them."""
    if labels.reject_reason:
        return labels
    changes: dict[str, Any] = {}
    reasons: list[ReviewReason] = []
    for task, status, score, may_overrule in (
        ("pe", labels.pe_status, scores[0], combination.overrule_pe),
        ("dvt", labels.dvt_status, scores[1], combination.overrule_dvt),
    ):
        head, present = f"{task}_status", status == "positive"
        probability = prediction.of_clot(task)
        changes[f"{task}_probability"] = round(probability, 4)
        if may_overrule and combined_verdict(probability, present, score, combination) != present:
            changes |= _cleared(task) if present else _found(task, prediction, combination.taught)
            changes["decided_by"] = "model"
            reasons.append("model_overruled")
        elif f"{task}_present" in combination.taught and (
            (probability >= 0.5) != present
            or (head in combination.taught and prediction.probability(head, str(status)) < combination.doubt)
        ):
            reasons.append("model_disagrees")
    if reasons:
        earlier = [labels.review_reason] if labels.review_reason else []
        changes |= {"needs_review": True, "review_reason": ",".join(dict.fromkeys(earlier + reasons))}
    return replace(labels, **changes)


def _cleared(task: str) -> dict[str, Any]:
    cleared: dict[str, Any] = dict.fromkeys(DETAIL_COLUMNS[task]) | {
        f"{task}_status": "negative",
        f"{task}_present": False,
    }
    return cleared | {"dvt_class": "none"} if task == "dvt" else cleared


def _found(task: str, prediction: Prediction, taught: tuple[str, ...]) -> dict[str, Any]:
    """The labels of clot that only the network saw. The level, age and side of DVT come from the rules alone."""

    def read(head: str, otherwise: str) -> str:
        # A DVT of no stated age counts as acute, so its class cannot be "none".
        return prediction.best(head, but="none") if head in taught else otherwise

    found: dict[str, Any] = {
        f"{task}_status": "positive",
        f"{task}_present": True,
        f"{task}_uncertain": False,
        f"{task}_known": False,
        f"{task}_side": "unspecified",
    }
    if task == "pe":
        return found | {
            "pe_chronicity": read("pe_chronicity", "unclassified"),
            "pe_location": read("pe_location", "unspecified"),
            "pe_multiple": False,
        }
    limb = read("dvt_class", "unspecified")
    return found | {
        "dvt_chronicity": "unclassified",
        "dvt_class": limb,
        "dvt_extremity": limb,
        "dvt_level": None if limb == "upper" else "unspecified",
    }
