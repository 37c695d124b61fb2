"""Flagged reports out to a spreadsheet, and answers back."""

import zipfile

import pytest

from tests.job.hospital import CORRECTION, NO_PE, PE
from tests.review.sheets import export, save

HEDGED = "IMPRESSION: Possible subsegmental pulmonary embolism."
QUEUE = "SELECT report_id, review_reason FROM vte.review_queue ORDER BY 1"


@pytest.fixture
def flagged(site, tmp_path):
    """The exported rows of three flagged reports, newest first."""
    for day, report_id in enumerate(("c", "b", "007"), 1):
        site.add(report_id, HEDGED + "\nSecond line; with a comma, too.", exam_time=f"2024-03-0{day}")
    site.add("sure", PE)
    site.add("unsigned", HEDGED, status="P")
    site.run()
    return export(site, tmp_path / "queue.xlsx")


def test_a_review_overrides_outlasts_rescoring_and_returns_when_the_text_changes(site, flagged, tmp_path, new_rules):
    assert [row["report_id"] for row in flagged] == ["007", "b", "c"]
    assert "pe_status: positive" in flagged[0]["machine_labels"] and flagged[0]["pe_status"] == ""
    assert (tmp_path / "queue.xlsx").stat().st_mode & 0o077 == 0
    flagged[0] |= {"pe_status": "Negative", "pe_uncertain": "no", "reviewer": "first"}
    flagged[1] |= {"pe_status": "positive", "pe_uncertain": False, "pe_side": "left", "limited": 1}
    filled = save(tmp_path / "filled.xlsx", flagged)
    done = site.succeed("review", "import", filled, "--reviewer", "second")
    assert "2 new, 0 changed, 0 as before. Rows left empty: 1." in done.stdout

    reviewed = (
        "SELECT report_id, pe_status, pe_uncertain, pe_side, pe_location, limited FROM vte.report_label "
        "WHERE decided_by = 'reviewer' ORDER BY 1"
    )
    expected = [("007", "negative", None, None, None, False), ("b", "positive", False, "left", "subsegmental", True)]
    assert site.sql(reviewed) == expected
    assert site.sql("SELECT reviewer FROM vte.review ORDER BY report_id") == [("first",), ("second",)]
    assert site.sql(QUEUE) == [("c", "hedged")]
    assert "0 new, 0 changed, 2 as before" in site.succeed("review", "import", filled, "--reviewer", "second").stdout

    assert site.backfill(**new_rules).labelled == 5
    assert site.sql(reviewed) == expected

    site.edit("007", text=NO_PE)
    site.add("note", CORRECTION, addendum_to="b", exam_time="2024-03-09")
    site.run(**new_rules)
    assert site.sql(reviewed) == []
    assert [(name, reason.split(",")[0]) for name, reason in site.sql(QUEUE)] == [
        ("007", "text_changed"),
        ("b", "text_changed"),
        ("c", "hedged"),
    ]
    assert "since the export: 2." in site.succeed("review", "import", filled, "--reviewer", "second").stdout
    assert site.sql(reviewed) == []
    assert export(site, tmp_path / "again.xlsx")[1]["text"].endswith(f"--- Addendum ---\n{CORRECTION}")


def test_a_sheet_saved_as_csv_is_read_alike_and_a_replaced_review_is_kept(site, flagged, tmp_path):
    flagged[0] |= {"pe_status": "negative"}
    site.succeed("review", "import", save(tmp_path / "one.xlsx", flagged), "--reviewer", "first")
    flagged[0] |= {"report_id": "7", "pe_status": " Positive", "pe_multiple": "TRUE", "dvt_status": "Not addressed"}
    typed = [{name.replace("_", " ").title(): cell for name, cell in row.items()} for row in flagged]
    messy = save(tmp_path / "two.csv", typed, delimiter=";", above=[["Reviews for March"], []])
    assert "0 new, 1 changed" in site.succeed("review", "import", messy, "--reviewer", "second").stdout
    assert site.sql("SELECT report_id, reviewer, pe_status, pe_multiple, dvt_status FROM vte.review") == [
        ("007", "second", "positive", True, "not_addressed")
    ]
    assert site.sql("SELECT reviewer, pe_status FROM vte.review_history") == [("first", "negative")]


def test_a_second_reviewer_keeps_what_they_leave_empty_and_an_old_file_undoes_nothing(site, flagged, tmp_path):
    def send(name, row, **cells):
        path = save(tmp_path / f"{name}.csv", [row | cells, flagged[1] | {"notes": "agree"}])
        return site.succeed("review", "import", path, "--reviewer", name).stdout

    [blind] = [row for row in export(site, tmp_path / "s.xlsx", "--sample", "10") if row["report_id"] == "007"]
    blind = flagged[0] | {"review_key": blind["review_key"], "dvt_status": "not_addressed"}
    review = "SELECT reviewer, pe_status, pe_location FROM vte.review"
    assert "a note but no status: row 3" in send("first", flagged[0], pe_status="positive", pe_location="lobar")
    assert "overrule" not in send("second", blind, pe_status="positive")
    assert site.sql(review) == [("second", "positive", "lobar")]
    assert "vte.review_history: row 2" in send("third", blind, pe_status="negative")
    assert "1 as before" in send("first", flagged[0], pe_status="positive", pe_location="lobar")
    assert site.sql(review) == [("third", "negative", None)]


def test_any_mistake_is_named_and_stores_nothing(site, flagged, tmp_path):
    good = flagged[0] | {"pe_status": "negative", "reviewer": "first"}
    mistakes = [
        ({"pe_status": "secret"}, "pe_status must be empty or one of positive"),
        ({"pe_location": "lobar"}, "pe_location describes a clot"),
        ({"pe_status": "", "limited": "yes"}, "pe_status and dvt_status are both empty"),
        ({"dvt_status": "positive", "dvt_extremity": "upper", "dvt_level": "distal"}, "dvt_level is for leg veins"),
        ({"pe_status": "indeterminate", "limited": "no"}, "limited is no"),
        ({"review_key": "k0"}, "review_key is not one"),
        ({"report_id": "secret"}, "report_id does not go with review_key"),
        ({"reviewer": ""}, "reviewer is empty"),
        ({"pe_status": "positive"}, "review_key is for the same report as row 2"),
    ]
    rows = [good, *(good | cells for cells, _ in mistakes)]
    refused = site.vte("review", "import", save(tmp_path / "wrong.xlsx", rows))
    assert refused.returncode == 3 and "secret" not in refused.stderr
    for number, (_, message) in enumerate(mistakes, 3):
        assert f"row {number}: {message}" in refused.stderr
    assert "row 3 (line 7): pe_status" in site.vte("review", "import", save(tmp_path / "wrong.csv", rows)).stderr
    added = save(tmp_path / "added.csv", [good | {"pe_present": "no"}])
    assert "row 2: pe_present cannot be reviewed" in site.vte("review", "import", added).stderr
    renamed = save(tmp_path / "renamed.csv", [{name.replace("pe_status", "PE?"): cell for name, cell in good.items()}])
    assert "row 2: column 7 has an unknown heading" in site.vte("review", "import", renamed).stderr
    assert "holds no answers" in site.vte("review", "import", tmp_path / "queue.xlsx").stderr
    assert (
        site.sql("SELECT 1 FROM vte.review UNION ALL SELECT 1 FROM vte.review_request WHERE answer IS NOT NULL") == []
    )


def test_text_stays_whole_and_stays_text(site, tmp_path):
    texts = {
        "=1+1": f'=HYPERLINK("x") ≥ é\n{HEDGED}',
        "12345678901234567890": f"<r>{HEDGED}</r>",
        "long": "The lungs are clear. " * 2000 + HEDGED,
        "web": f"<p>{HEDGED}</p>",
    }
    for report_id, text in texts.items():
        site.add(report_id, text, exam_name="@SUM(1)")
    site.run()
    rows = {row["report_id"]: row for row in export(site, tmp_path / "queue.xlsx")}
    shown = {name: (row["text"] + row["text_2"] + row["text_3"]).strip() for name, row in rows.items()}
    assert shown == texts | {"web": HEDGED}
    assert "double-click" in rows["long"]["exam_name"] and rows["web"]["exam_name"] == "@SUM(1)"
    assert b"<f>" not in zipfile.ZipFile(tmp_path / "queue.xlsx").read("xl/worksheets/sheet1.xml")


def test_export_narrows_and_never_overwrites_or_sends_stale_text(site, flagged, tmp_path):
    narrowed = export(site, tmp_path / "some.xlsx", "--to", "2024-03-02", "--limit", "1")
    assert narrowed == [flagged[1]]
    out = tmp_path / "none.xlsx"
    assert "No report waits" in site.succeed("review", "export", "--out", out, "--exam-type", "vq").stdout
    assert "somebody's answers" in site.vte("review", "export", "--out", tmp_path / "queue.xlsx").stderr
    assert "must end in .xlsx" in site.vte("review", "export", "--out", tmp_path / "queue.csv").stderr
    site.edit("b", text=NO_PE)
    assert "Run `vte run`" in site.vte("review", "export", "--out", out).stderr
    assert not out.exists()
