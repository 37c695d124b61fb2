import pytest

from vte_models import Labeller
from vte_models.decide.combine import combine, combined_verdict
from vte_models.neural.card import Combination
from vte_models.neural.prediction import HEADS, OUTPUTS, Prediction

ALL = (*HEADS, "pe_present", "dvt_present")
SECOND_READER = Combination(taught=ALL)
OVERRULING = Combination(overrule_pe=True, overrule_dvt=True, taught=ALL)
PE = "Acute embolus in the right main pulmonary artery."
DVT = "Acute thrombus in the left popliteal vein."
NEITHER = "No pulmonary embolism. No deep vein thrombosis."


def combined(text, combination, scores=(1, 1), **sure):
    """The labels when the network is sure of these values, and says not_addressed where no status is given."""
    sure = {"pe_status": "not_addressed", "dvt_status": "not_addressed"} | sure
    prediction = Prediction([float(sure.get(head) == value) for head, value in OUTPUTS])
    return combine(Labeller().label([text])[0], scores, prediction, combination)


@pytest.mark.parametrize(
    ("probability", "by_rules", "score", "verdict"),
    [
        (0.9, False, 0, True),
        (0.4, False, 0, False),
        (0.06, True, 1, True),
        (0.04, True, 1, False),
        (0.04, True, 2, True),
    ],
)
def test_the_papers_combination(probability, by_rules, score, verdict):
    assert combined_verdict(probability, by_rules, score, Combination()) is verdict


def test_its_two_numbers_are_settings():
    assert combined_verdict(0.04, True, 1, Combination(confidence=0.99))
    assert not combined_verdict(0.04, True, 2, Combination(rule_score=3))


def test_agreement_adds_only_probabilities():
    labels = combined(PE, OVERRULING, pe_status="positive")
    assert (labels.pe_probability, labels.dvt_probability) == (1, 0)
    assert (labels.needs_review, labels.decided_by, labels.pe_location) == (False, "rules", "central")


@pytest.mark.parametrize(("text", "status"), [(PE, "negative"), (NEITHER, "positive"), (NEITHER, "indeterminate")])
def test_a_second_reader_flags_and_changes_nothing(text, status):
    labels = combined(text, SECOND_READER, pe_status=status)
    assert labels.pe_status == Labeller().label([text])[0].pe_status
    assert (labels.needs_review, labels.review_reason, labels.decided_by) == (True, "model_disagrees", "rules")


def test_the_rules_reasons_are_kept():
    assert combined("Possible pulmonary embolism.", SECOND_READER).review_reason == "hedged,model_disagrees"


def test_a_task_that_was_not_taught_flags_nothing():
    assert not combined(DVT, Combination(taught=("pe_present",))).needs_review


def test_a_report_turned_positive_takes_its_detail_from_the_heads():
    sure = {"pe_chronicity": "chronic", "pe_location": "lobar", "dvt_class": "upper"}
    labels = combined(NEITHER, OVERRULING, pe_status="positive", dvt_status="positive", **sure)
    assert (labels.pe_present, labels.pe_chronicity, labels.pe_location) == (True, "chronic", "lobar")
    assert (labels.dvt_class, labels.dvt_extremity, labels.dvt_level) == ("upper", "upper", None)
    assert (labels.pe_side, labels.dvt_side, labels.dvt_chronicity) == ("unspecified", "unspecified", "unclassified")
    assert (labels.decided_by, labels.review_reason) == ("model", "model_overruled")


def test_a_head_that_was_not_taught_gives_no_detail():
    combination = Combination(overrule_pe=True, taught=("pe_present",))
    labels = combined(NEITHER, combination, pe_status="positive", pe_location="lobar", pe_chronicity="acute")
    assert (labels.pe_present, labels.pe_location, labels.pe_chronicity) == (True, "unspecified", "unclassified")


def test_a_report_turned_negative_loses_its_detail():
    labels = combined(DVT, OVERRULING)
    assert (labels.dvt_status, labels.dvt_present, labels.dvt_class) == ("negative", False, "none")
    assert labels.dvt_level is labels.dvt_side is labels.dvt_uncertain is None


def test_the_right_to_overrule_is_for_pe_and_dvt_apart():
    labels = combined(f"{PE} {DVT}", Combination(overrule_dvt=True, taught=ALL))
    assert (labels.pe_present, labels.dvt_present) == (True, False)
    assert labels.review_reason == "model_disagrees,model_overruled"
