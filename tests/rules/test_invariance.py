"""Seeded properties: what must not change a label, and what must hold of every result."""

import html
import json
import random
import re
import textwrap
from importlib.resources import files

import pytest

from vte_models import Labeller
from vte_models.fictional import generate
from vte_models.labels import LABEL_COLUMNS
from vte_models.rules.vocabulary import Vocabulary

WRITTEN = [
    json.loads(line) for line in (files("vte_models.fictional") / "written/written.jsonl").read_text().splitlines()
]
# Re-wrapping a table destroys it for a human reader too.
REPORTS = [report for report in WRITTEN if not re.search(r"\S {2,}\S.*\S {2,}\S|[|\t]", report["text"])]
UNRELATED = ["No rib fracture.", "There is a small hiatal hernia.", "Mild degenerative change in the spine."]


def rewrap(text, rng):
    width = rng.randint(45, 100)
    return "\n".join(textwrap.fill(line, width, break_on_hyphens=False) for line in text.split("\n"))


def add_sentence(text, rng):
    ends = [match.end() for match in re.finditer(r"[a-z]{3}\. (?=[A-Z])", text)]
    at = rng.choice(ends) if ends else None
    return f"{text[:at]}{rng.choice(UNRELATED)} {text[at:]}" if at else f"{text}\n\n{rng.choice(UNRELATED)}"


CHANGES = {
    "re-wrapped": rewrap,
    "upper case": lambda text, _: text.upper(),
    "lower case": lambda text, _: text.lower(),
    "line endings": lambda text, rng: text.replace("\n", rng.choice(["\r\n", "\r", "\\.br\\", "\u2028"])),
    "typographic": lambda text, _: text.replace(" ", "\xa0").replace("-", "–"),
    "html": lambda text, _: "<html><body>" + html.escape(text).replace("\n", "<br>") + "</body></html>",
    "rtf": lambda text, _: "{\\rtf1\\ansi " + text.replace("\n", "\\par ") + "}",
    "unrelated sentence": add_sentence,
}


def columns(labeller, texts):
    results = labeller.label(texts, [report["exam_name"] for report in REPORTS])
    return {
        report["report_id"]: [getattr(labels, column) for column in LABEL_COLUMNS]
        for report, labels in zip(REPORTS, results, strict=True)
    }


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("change", CHANGES)
def test_labels_are_unchanged(labeller, change, seed):
    rng = random.Random(seed)
    texts = [report["text"] for report in REPORTS]
    assert columns(labeller, [CHANGES[change](text, rng) for text in texts]) == columns(labeller, texts)


def test_a_label_does_not_depend_on_the_reports_read_before_or_beside_it(labeller):
    texts = [report["text"] for report in generate(400, 1, "training", 0.5)]
    together = labeller.label(texts)
    alone = Labeller()
    assert [alone.label([text])[0] for text in reversed(texts)] == together[::-1]


def test_unrelated_exams_give_no_more_than_one_false_positive_in_a_thousand(labeller):
    reports = list(generate(4000, 5, "unrelated"))
    results = labeller.label([each["text"] for each in reports], [each["exam_name"] for each in reports])
    assert sum(labels.pe_present or labels.dvt_present for labels in results) <= 4


def test_any_jumble_of_vocabulary_gets_consistent_labels(labeller):
    rng = random.Random(7)
    by_role = {}
    for term in Vocabulary().terms.values():
        by_role.setdefault(term.role, []).append(term.phrase)
    marks = [".", ".", ",", ",", ":", "\n", "\n\n", "?", " | ", "  ", "[x]", "[ ]", "<br>", "é", "ﬁ", "v.", "="]
    headings = ["\nFINDINGS:", "\nImpression\n", "\nHistory:", "\nADDENDUM", "\nRight:", "\nLEFT\n", "Vein  Comp\n"]
    pools = [*by_role.values(), *[by_role["clot"]] * 8, *[marks] * 14, *[headings] * 3]
    texts = ["xx " + " ".join(rng.choice(rng.choice(pools)) for _ in range(rng.randint(1, 60))) for _ in range(4000)]
    names = [rng.choice([None, "CTPA", "US veins", "V/Q"]) for _ in texts]
    for text, labels in zip(texts, labeller.label(texts, names), strict=True):
        assert labels.reject_reason is None, text
        for kind in ("pe", "dvt"):
            positive = getattr(labels, f"{kind}_status") == "positive"
            assert getattr(labels, f"{kind}_present") == positive
            for detail in ("chronicity", "uncertain", "known", "side"):
                assert (getattr(labels, f"{kind}_{detail}") is not None) == positive
        assert labels.dvt_present or labels.dvt_class == "none"
        assert labels.limited or "indeterminate" not in (labels.pe_status, labels.dvt_status)
        assert labels.needs_review == (labels.review_reason is not None)
        for each in labels.findings:
            assert 0 <= each.sentence_start <= each.start < each.end <= each.sentence_end <= len(text), text
