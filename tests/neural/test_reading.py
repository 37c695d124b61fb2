"""What the network is given to read."""

from array import array

import pytest
from tokenizers.implementations import BertWordPieceTokenizer

from tests.tiny_model import TOKENS, VOCABULARY
from vte_models import Labeller
from vte_models.neural.design import Design, EncoderShape, default_stems
from vte_models.neural.units import SECTIONS, WINDOW, UnitCutter
from vte_models.text import Net, read_document
from vte_models.training.starter import written_reports


def cut(text, exam_type=None, form="sentences"):
    design = Design(encoder=EncoderShape(vocabulary_size=len(TOKENS)), form=form, stems=default_stems())
    units = UnitCutter(BertWordPieceTokenizer(VOCABULARY), design).cut(read_document(text), exam_type)
    return [[TOKENS[token] for token in array("i", unit)] for unit in units.tokens], list(units.sections)


def test_only_sentences_that_could_bear_on_clot_are_read_each_with_its_section():
    units, sections = cut("HISTORY: Embolism?\nFINDINGS: The lungs are clear. No thrombus.\nIMPRESSION: Rib fracture.")
    assert units == [["[CLS]", "embolism", "?", "[SEP]"], ["[CLS]", "no", "thrombus", ".", "[SEP]"]]
    assert sections == [SECTIONS["history"], SECTIONS["findings"]]


def test_a_sentence_carries_its_sub_heading():
    units, _ = cut("FINDINGS:\nLeft: No thrombus. The vein is seen.")
    assert [unit[1] for unit in units] == ["left", "left"]


def test_nothing_is_cut_off_a_long_sentence():
    units, _ = cut("thrombus " + "the " * 1000 + "embolism")
    assert max(map(len, units)) == WINDOW + 2
    assert (units[0][1], units[-1][-2]) == ("thrombus", "embolism")


@pytest.mark.parametrize(("exam_type", "length", "kept"), [("ctpa", 512, "embolism"), ("venous_ultrasound", 170, "no")])
def test_the_papers_form_keeps_the_end_of_a_ct_and_the_start_of_an_ultrasound(exam_type, length, kept):
    [unit], _ = cut("no " + "the " * 1000 + "embolism", exam_type, form="report")
    assert len(unit) == length
    assert set(unit) == {"[CLS]", "the", kept, "[SEP]"}


def test_the_net_holds_the_evidence_of_positive_reports():
    net, rows = Net(default_stems()), written_reports()
    held = []
    for row, labels in zip(rows, Labeller().label([row["text"] for row in rows]), strict=True):
        for task in ("pe", "dvt"):
            evidence = [f for f in labels.findings if f.kind == task and f.assertion in ("present", "possible")]
            if row.get(f"{task}_present") and evidence:
                spans = [sentence.span() for sentence in read_document(row["text"]).sentences(net)]
                held.append(any(start < f.end and f.start < end for f in evidence for start, end in spans))
    assert len(held) > 300
    assert sum(held) >= 0.99 * len(held)
