import pytest

from vte_models.text import MAX_CHARACTERS, Net, Rejected, read_document

BODIES = {
    "plain": "FINDINGS: Clear lungs.\nSmall filling defect here.\nEnd.",
    "windows": "FINDINGS: Clear lungs.\r\nSmall filling defect here.\r\nEnd.",
    "hl7": "FINDINGS: Clear lungs \\T\\ pleura.\\.br\\Small filling defect here.\\X0D0A\\End.",
    "html": "<style>p{}</style><p class='small'><b>FINDINGS:</b> Clear&nbsp;lung.</p><p>Small filling defect here.</p>",
    "rtf": r"{\rtf1\ansi{\fonttbl{\f0 Small Fonts;}}\b FINDINGS:\b0  Caf\'e9 lung.\par Small filling defect here.\par}",
    "unicode": "FINDINGS:\xa0Clear\u200b lun\xadgs – ﬁne.\u2028Small filling defect here.",
}


@pytest.mark.parametrize("body", BODIES)
def test_a_sentence_keeps_its_offsets_in_the_source(body):
    [sentence] = read_document(BODIES[body]).sentences(Net([" filling defect"]))
    assert (sentence.section, sentence.text) == ("findings", "Small filling defect here.")
    assert BODIES[body][sentence.start : sentence.end] == "Small filling defect here."


def test_less_than_and_greater_than_are_not_markup():
    assert read_document("Ratio <1 and diameter >3 cm.").text == "Ratio <1 and diameter >3 cm."


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        (None, "empty_text"),
        (" \r\n\xa0", "empty_text"),
        ("<p> </p>", "empty_text"),
        ("NULL", "empty_text"),
        ("No PE.\0", "nul_byte"),
        ("....", "empty_text"),
        ("12345 -- 6", "unreadable"),
        ("%PDF-1.4 stream", "unreadable"),
        ("未见肺栓塞 CT", "unreadable"),
        ("Please see scanned report.", "scanned_stub"),
        ("Report to follow", "scanned_stub"),
        ("no" + "x" * MAX_CHARACTERS, "too_long"),
    ],
    ids=lambda value: repr(value)[:20],
)
def test_rejected(text, reason):
    with pytest.raises(Rejected) as rejection:
        read_document(text)
    assert rejection.value.reason == reason


def test_a_short_report_that_points_elsewhere_is_still_read():
    assert read_document("No pulmonary embolism. See separate report for the abdomen.").sentences()


def test_an_unreadable_addendum_rejects_its_report_and_an_empty_one_does_not():
    assert len(read_document("No PE.", [""]).pages) == 1
    with pytest.raises(Rejected):
        read_document("No PE.", ["See scanned document"])
