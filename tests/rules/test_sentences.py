import json
import tomllib
from pathlib import Path

import pytest

from vte_models.errors import VteError
from vte_models.rules.vocabulary import Vocabulary

HERE = Path(__file__).parent
SENTENCES = tomllib.loads((HERE / "sentences.toml").read_text())
WORDINGS = tomllib.loads((HERE / "wordings.toml").read_text())
FAULTS = [json.loads(line) for line in (HERE / "reported-faults.jsonl").read_text().splitlines()]


@pytest.mark.parametrize(
    ("text", "expected"),
    [pytest.param(*case, id=f"{kind}: {case[0][:50]}") for kind, cases in SENTENCES.items() for case in cases],
)
def test_sentence(label, text, expected):
    labels = label(text, expected.get("exam"))
    wanted = {column: value for column, value in expected.items() if column != "exam"}
    assert {column: getattr(labels, column) for column in wanted} == wanted


@pytest.mark.parametrize("answer", WORDINGS)
def test_wordings(labeller, answer):
    def agrees(labels):
        if answer in ("none", "pe", "dvt", "both"):
            return (labels.pe_present, labels.dvt_present) == (answer in ("pe", "both"), answer in ("dvt", "both"))
        return labels.pe_location == answer

    texts = WORDINGS[answer]
    assert [text for text, labels in zip(texts, labeller.label(texts), strict=True) if not agrees(labels)] == []


def test_every_denial_denies_every_name_for_clot(labeller):
    terms = Vocabulary().terms.values()
    denials, clots = ([term.phrase for term in terms if term.role == role] for role in ("no", "clot"))
    texts = [f"FINDINGS: {denial} {clot}, suggestive of embolism." for denial in denials for clot in clots]
    results = labeller.label(texts, ["CTPA"] * len(texts))
    assert [text for text, each in zip(texts, results, strict=True) if each.pe_present or each.dvt_present] == []


@pytest.mark.parametrize("fault", FAULTS, ids=[fault["kind"] for fault in FAULTS])
def test_fault_reported_of_other_tools(label, fault):
    wanted = {column: value for column, value in fault.items() if column not in ("report_id", "kind", "text")}
    labels = label(fault["text"])
    assert {column: getattr(labels, column) for column in wanted} == wanted


def test_an_addendum_of_its_own_retracts_and_the_finding_says_so(label):
    report, addendum = "IMPRESSION: Small pulmonary embolus.", "On review there is no pulmonary embolism."
    labels = label(report, addenda=[addendum])
    assert (labels.pe_status, labels.needs_review) == ("negative", False)
    assert [
        (each.part, each.assertion, [report, addendum][each.part][each.start : each.end]) for each in labels.findings
    ] == [
        (0, "retracted", "pulmonary embolus"),
        (1, "absent", "pulmonary embolism"),
    ]


def test_a_data_frames_missing_values_are_missing_and_bare_addenda_are_refused(labeller):
    empty, read = labeller.label([float("nan"), "No PE."], [None, float("nan")], [None, None])
    assert (empty.reject_reason, read.pe_status) == ("empty_text", "negative")
    with pytest.raises(VteError, match="a list of addenda"):
        labeller.label(["No PE."], None, ["Acute PE."])


def test_the_last_addendum_stands(label):
    addenda = ["No pulmonary embolism.", "A second reader finds a segmental pulmonary embolus."]
    assert label("Acute pulmonary embolism.", addenda=addenda).pe_status == "positive"


def test_clot_gives_a_finding_for_each_vein(label):
    findings = label("Acute thrombus in the left common and external iliac veins.").findings
    assert [(each.vessel, each.side, each.chronicity) for each in findings] == [
        ("common_iliac", "left", "acute"),
        ("external_iliac", "left", "acute"),
    ]
