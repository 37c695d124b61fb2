import re
from random import Random
from statistics import mean

import pytest

from vte_models.errors import VteError
from vte_models.evaluation.columns import LABEL_VALUES
from vte_models.fictional import generate
from vte_models.fictional.draft import Line
from vte_models.fictional.grammar import Grammar
from vte_models.fictional.truth import dvt_detail, pe_detail


@pytest.fixture(scope="module")
def reports():
    return list(generate(6000, seed=1, mix="training", prevalence=0.5, evidence=True))


def sentence(*stated):
    return Line("findings", "", "", "", set(stated))


def test_a_seed_fixes_the_reports_and_another_shares_no_id():
    assert list(generate(50, seed=1)) == list(generate(80, seed=1))[:50]
    assert len({report["report_id"] for seed in (1, 11) for report in generate(50, seed)}) == 100


def test_every_value_of_every_label_occurs(reports):
    for column, values in LABEL_VALUES.items():
        assert {report.get(column) for report in reports} - {None} == set(values) - {None}, column


def test_no_template_shows_through(reports):
    assert not [report["text"] for report in reports if re.search(r"[{}\[\]<>|]|a\(n\)", report["text"])]


def test_evidence_points_at_the_sentences_that_make_a_report_positive(reports):
    for report in reports:
        assert {span["kind"] for span in report["evidence"]} == {k for k in ("pe", "dvt") if report[f"{k}_present"]}
        for span in report["evidence"]:
            assert report["text"][span["end"]] == "."
            assert span["start"] == 0 or report["text"][span["start"] - 1] in " \n,"


def test_a_side_or_a_level_is_in_the_words(reports):
    words = {
        ("pe_side", "left"): "left|l[ul]l|lingula",
        ("dvt_side", "right"): "right",
        ("pe_location", "subsegmental"): "sub-?segmental",
        ("dvt_level", "distal"): "tibi|peroneal|fibular|gastrocnemius|sole|calf|below-knee|distal|infrapopliteal",
    }
    for report in reports:
        evidence = " ".join(report["text"][span["start"] : span["end"]] for span in report["evidence"])
        for (column, value), pattern in words.items():
            assert report[column] != value or re.search(pattern, evidence, re.IGNORECASE), evidence


def test_lengths_and_prevalence_are_realistic():
    reports = list(generate(2000, mix="vte"))
    assert mean(len(report["text"]) for report in reports) == pytest.approx(1000, rel=0.03)
    for exam, label, words in (("ctpa", "pe_present", 200), ("venous_ultrasound", "dvt_present", 100)):
        exams = [report for report in reports if report["exam_type"] == exam]
        assert mean(len(report["text"].split()) for report in exams) == pytest.approx(words, rel=0.05)
        assert mean(report[label] for report in exams) == pytest.approx(0.12, abs=0.03)


def test_unrelated_exams_tempt_and_address_nothing():
    reports = list(generate(500, mix="unrelated", prevalence=1))
    assert {(report["pe_status"], report["dvt_status"]) for report in reports} == {("not_addressed",) * 2}
    assert mean(bool(re.search("thromb|embol|clot", report["text"].lower())) for report in reports) > 0.5


def test_a_wording_states_only_facts_that_hold():
    grammar, random = Grammar(), Random(0)
    facts = frozenset({"left", "popliteal", "proximal", "leg", "acute", "sono", "sg"})
    for _ in range(200):
        text, stated = grammar.write("dvt.finding", facts, random.random)
        assert stated <= facts
        assert ("left" in stated) == ("left" in text.lower())
        assert "right" not in text


def test_detail_covers_all_the_clot_stated():
    assert pe_detail([sentence("segmental", "left", "chronic", "hedged"), sentence("lobar", "right", "acute")]) == {
        "pe_chronicity": "acute_on_chronic",
        "pe_uncertain": False,
        "pe_known": False,
        "pe_side": "bilateral",
        "pe_location": "lobar",
        "pe_multiple": True,
    }
    old = dvt_detail([sentence("chronic")], limb_examined="arm")
    assert (old["dvt_extremity"], old["dvt_level"], old["dvt_class"]) == ("upper", None, "none")


@pytest.mark.parametrize("wrong", [{"mix": "all"}, {"prevalence": 12}])
def test_bad_options_are_refused(wrong):
    with pytest.raises(VteError):
        generate(1, **wrong)
