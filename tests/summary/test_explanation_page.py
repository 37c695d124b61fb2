"""`vte explain --html`."""

import pytest

from jobs.explanation.content import pieces
from tests.job.hospital import CORRECTION, NO_PE
from vte_models.labels import Finding

FIRST, SECOND = "Acute embolus in the left lower lobe artery.", "No DVT."


def texts(page):
    return page.root.findall(".//div[@class='text']")


def marks(text):
    return [(mark.text, mark.get("class")) for mark in text.iter("mark")]


def shown(text):
    """Without the findings' numbers."""
    return (text.text or "") + "".join(("" if child.tag == "a" else child.text) + (child.tail or "") for child in text)


@pytest.mark.parametrize(
    "text",
    [
        f"FINDINGS:\r\n\r\n{FIRST}\r\n{SECOND}\r\n",
        f"FINDINGS: 🫁 𝒳 Caf\u00e9 nodule ≥ 6 mm. {FIRST} 🫁 {SECOND}",
        f'FINDINGS: Nodule < 6 mm & "stable". {{{{ 7 * 7 }}}}. {FIRST} {SECOND} <script>alert(1)</script> <img src=x>',
    ],
)
def test_plain_text_is_shown_whole_with_its_evidence(page_of, text):
    page = page_of("explain", text, "--html")
    [report] = texts(page)
    assert shown(report) == text.replace("\r", " ")
    assert marks(report) == [("embolus", "present"), ("DVT", "absent")]
    assert page.table("labels")["pe_location"] == ["lobar", "the most proximal artery named 1"]
    assert page.table("findings")["2"][:3] == ["findings", "dvt", 'absent ("no")']


@pytest.mark.parametrize(
    "text",
    [
        r"{\rtf1\ansi{\fonttbl{\f0 Arial;}}\b FINDINGS:\b0\par " + rf"Nodule \u8805? 6 mm. {FIRST}\par {SECOND}}}",
        f'<p onclick="x()">FINDINGS:</p><script>alert(1)</script><p>Nodule &ge; 6 mm. {FIRST}<br>{SECOND}</p>',
        "<p>FINDINGS:</p><p>Nodule ≥ 6 mm. Acute em<b>bolus</b> in the left lower lobe artery.</p><p>No DVT.</p>",
        rf"FINDINGS:\.br\Nodule ≥ 6 mm. {FIRST}\.br\{SECOND}",
    ],
)
def test_a_body_with_markup_is_shown_readable_and_as_stored(page_of, text):
    readable, stored = texts(page_of("explain", text, "--html"))
    assert shown(readable).split() == f"FINDINGS: Nodule ≥ 6 mm. {FIRST} {SECOND}".split()
    assert marks(readable) == [("embolus", "present"), ("DVT", "absent")]
    assert shown(stored) == text


def test_overlapping_findings_lose_and_repeat_nothing():
    spans = [(2, 6, "absent"), (4, 8, "present"), (4, 8, "possible"), (5, 6, "absent")]
    findings = {n: Finding(0, a, b, 1, 9, "findings", "pe", said, "rule") for n, (a, b, said) in enumerate(spans, 1)}
    assert list(pieces("0123456789", findings)) == [
        ("0", False, None, 0, []),
        ("1", True, None, 0, []),
        ("23", True, "absent", 1, []),
        ("4", True, "present", 1, []),
        ("5", True, "present", 1, [[1], [4]]),
        ("67", True, "present", 0, [[2, 3]]),
        ("8", True, None, 0, []),
        ("9", False, None, 0, []),
    ]


def test_characters_that_would_reorder_or_break_the_page_become_spaces(page_of):
    [report] = texts(page_of("explain", "No \u202ePE.\x1b \udcff", "--html"))
    assert shown(report) == "No  PE.   "


def test_a_rejected_text_gives_its_reason(page_of):
    assert "scanned_stub" in page_of("explain", "See scanned report", "--html").text("rejected")


def test_an_id_gives_a_private_page_with_addenda_and_what_is_published(site, page_of, tmp_path):
    site.add("<i>a", NO_PE, exam_name="CTPA <img src=x>")
    site.add("b", CORRECTION, addendum_to="<i>a")
    site.run()
    page = page_of("explain", "b", "--html")
    assert (tmp_path / "page.html").stat().st_mode & 0o777 == 0o600
    assert page.text("about").startswith("Report <i>a · Exam CTPA <img src=x> · Rules")
    assert [shown(text) for text in texts(page)] == [NO_PE, CORRECTION]
    assert marks(texts(page)[1]) == [("pulmonary embolus", "present")]
    assert not page.table("differences")

    site.sql(
        "INSERT INTO vte.review (report_id, text_hash, reviewer, pe_status) "
        "SELECT report_id, text_hash, 'reader 1', 'negative' FROM vte.report_label"
    )
    assert page_of("explain", "b", "--html").table("differences")["pe_status"] == ["negative", "positive"]

    site.edit("<i>a", status="X")
    site.run("--confirm-withdrawals")
    assert "withdrawn (retracted)" in page_of("explain", "<i>a", "--html").text("standing")


def test_a_file_that_is_no_page_is_not_overwritten(vte_here, tmp_path):
    report = tmp_path / "report.txt"
    report.write_text(FIRST)
    result = vte_here("explain", FIRST, "--html", report)
    assert (result.returncode, "must end in .html" in result.stderr, report.read_text()) == (3, True, FIRST)
