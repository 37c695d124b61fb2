"""Splits, partial labels, augmentation and the starter's practice reports."""

import random
import re
from collections import Counter
from itertools import islice

import pytest

from tests.tiny_model import build_tiny_model
from vte_models import Labeller
from vte_models.fictional import generate
from vte_models.neural.prediction import OUTPUTS
from vte_models.training.augment import augment
from vte_models.training.examples import allowed_values
from vte_models.training.practice import practice_examples
from vte_models.training.settings import Augmentation
from vte_models.training.splits import split_by_patient

ROWS = [row | {"patient_id": number // 3} for number, row in enumerate(generate(300, seed=1, mix="vte"))]
GUARDED = re.compile(
    r"\b(?:no|not|without|negative|left|right|bilateral|lobar|(?:sub)?segmental|main|upper|lower|femoral|popliteal)\b",
    re.IGNORECASE,
)


def test_a_patients_reports_stay_together_in_the_papers_shares():
    splits = split_by_patient(ROWS, seed=0)
    patients = [{row["patient_id"] for row in split} for split in splits]
    assert sum(map(len, patients)) == len(set.union(*patients)) == 100
    assert [len(split) for split in splits] == pytest.approx([216, 24, 60], abs=3)
    assert all(any(row["pe_present"] for row in split) for split in splits)


def test_splits_follow_the_seed_and_not_the_order_of_the_file():
    assert split_by_patient(ROWS, 0) == split_by_patient(random.Random(1).sample(ROWS, 300), 0)
    assert split_by_patient(ROWS, 0) != split_by_patient(ROWS, 1)


def test_without_patient_ids_copies_of_a_text_stay_together():
    splits = split_by_patient([{"text": f"report {number % 30}"} for number in range(90)], seed=0)
    assert all(set(Counter(row["text"] for row in split).values()) == {3} for split in splits)


@pytest.mark.parametrize(
    ("row", "head", "allowed"),
    [
        ({"pe_status": "indeterminate"}, "pe_status", {"indeterminate"}),
        ({"pe_present": False}, "pe_status", {"negative", "indeterminate", "not_addressed"}),
        ({"pe_present": True}, "dvt_status", {"positive", "negative", "indeterminate", "not_addressed"}),
        ({"dvt_present": False}, "dvt_class", {"none"}),
    ],
)
def test_labels_may_be_partial(row, head, allowed):
    outputs = [output for output, kept in zip(OUTPUTS, allowed_values(row), strict=True) if kept]
    assert {value for name, value in outputs if name == head} == allowed


@pytest.mark.parametrize("method", ["synonyms", "swaps"])
def test_augmentation_alters_the_minority_but_no_negation_side_or_level(method):
    def guarded(text):
        return [(len(re.findall(r"\w+", text[: found.start()])), found[0]) for found in GUARDED.finditer(text)]

    originals = {row["report_id"]: row for row in ROWS}
    made = augment(ROWS, Augmentation(method=method, reports=40), seed=0)
    assert made == augment(ROWS, Augmentation(method=method, reports=40), seed=0)
    assert len(made) == 40
    assert sum(row["text"] != originals[row["report_id"]]["text"] for row in made) >= 35
    for row in made:
        original = originals[row["report_id"]]
        assert row["pe_present"] or row["dvt_present"]
        assert row | {"text": ""} == original | {"text": ""}
        assert guarded(row["text"]) == guarded(original["text"])


def test_no_word_is_swapped_across_a_negation():
    rows = [{"text": "Large embolus seen here without any strain", "pe_present": True}] + [{"pe_present": False}] * 2
    for row in augment(rows, Augmentation(method="swaps", swap_probability=1, reports=20), seed=0):
        assert set(row["text"].split("without")[1].split()) == {"any", "strain"}


@pytest.mark.parametrize(("limits", "changed"), [({"max_edits": 2}, 2), ({"replace_probability": 0}, 0), ({}, 10)])
def test_augmentation_obeys_its_parameters(limits, changed):
    rows = [{"text": "small " * 10, "pe_present": True}] + [{"pe_present": False}] * 2
    settings = Augmentation(**{"method": "synonyms", "reports": 1, "replace_probability": 1} | limits)
    assert augment(rows, settings, seed=0)[0]["text"].count("small") == 10 - changed


def test_a_practice_report_is_positive_exactly_when_one_of_its_sentences_is(tmp_path):
    cutter = Labeller.load(build_tiny_model(tmp_path)).cutter
    examples = list(islice(practice_examples(cutter, seed=0), 400))
    assert len({tuple(example.units.tokens) for example in examples}) > 390
    for column in (OUTPUTS.index((head, "positive")) for head in ("pe_status", "dvt_status")):
        assert 40 < sum(example.allowed[column] for example in examples) < 160
        for example in (example for example in examples if example.parts):
            assert example.allowed[column] == any(part.allowed[column] for part in example.parts)
