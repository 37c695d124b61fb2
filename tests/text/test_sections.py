import pytest

from vte_models.text import read_document


def sentences(text):
    return [sentence.text for sentence in read_document(text).sentences()]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("A 0.4 cm nodule vs. scar. Next.", ["A 0.4 cm nodule vs. scar.", "Next."]),
        ("There is no\nevidence of\nembolism.", ["There is no evidence of embolism."]),
        ("- no effusion\n- acute embolus", ["- no effusion", "- acute embolus"]),
        ("No effusion\nAcute embolus", ["No effusion", "Acute embolus"]),
        ("Femoral vein: no\nPopliteal vein: yes", ["Femoral vein: no", "Popliteal vein: yes"]),
        (
            "The lungs are clear and a small\nembolus is seen on the right.",
            ["The lungs are clear and a small embolus is seen on the right."],
        ),
        ("Clot seen? No", ["Clot seen? No"]),
    ],
)
def test_wraps_are_joined_and_lines_are_not(text, expected):
    assert sentences(text) == expected


@pytest.mark.parametrize(
    ("text", "sections"),
    [
        ("HISTORY: Pain. findings: Clear. Impression: Normal.", "history findings impression"),
        ("Indication\nPain\n\nFindings\nClear\n\n** CONCLUSION **\nNormal", "history findings impression"),
        ("INDICATION chest pain\nFINDINGS Lungs clear. IMPRESSION No embolus.", "history findings impression"),
        ("Clinical histroy: Pain.\nFINDNIGS: Clear.\nIMPRESION: Normal.", "history findings impression"),
        ("EXAM: , CT.,HISTORY:, Pain.,FINDINGS: , Clear.", "exam history findings"),
        ("HISTORY: Pain.\n\nThe lungs are aerated.", "history findings"),
        ("History: Pain. Prior clot. There is an effusion.", "history history findings"),
        ("HISTORY: Pain.\n\nOld clot.\n\nFINDINGS: Clear.", "history history findings"),
        ("IMPRESSION: Findings are typical. History of asthma.", "impression impression"),
        ("IMPRESSION: Normal.\nADDENDUM: Called.\nIMPRESSION: Embolus.", "impression addendum addendum"),
        ("ADDENDUM: Called.\n\nFINDINGS: Clear.\nIMPRESSION: Normal.", "addendum findings impression"),
    ],
)
def test_sections(text, sections):
    assert [sentence.section for sentence in read_document(text).sentences()] == sections.split()


def test_a_side_carries_on_and_an_organ_ends_with_its_paragraph():
    text = "Heart: Large. Calcified.\n\nNo fluid.\nRight: Swollen.\nCalf: Soft.\n\nTender.\nLEFT LEG\nNormal."
    headings = [sentence.heading for sentence in read_document(text).sentences()]
    assert headings == ["heart", "heart", "", "right", "right calf", "right calf", "left leg", "left leg"]
