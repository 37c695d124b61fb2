import io

from jobs.warehouse.loading import load_reports

REPORT = "HISTORY: Query PE.\nFINDINGS: Acute embolus in the left lower lobe artery. No DVT."


def test_a_text_is_marked_and_each_label_cites_its_finding(vte_here):
    lines = [" ".join(line.split()) for line in vte_here("explain", REPORT).stdout.splitlines()]
    assert "HISTORY: Query PE." in lines
    assert "FINDINGS: Acute [embolus #1] in the left lower lobe artery. No [DVT #2]." in lines
    assert "pe_location lobar the most proximal artery named [1]" in lines
    assert "pe_status positive clot is reported now [1]" in lines


def test_a_reports_markup_and_control_characters_stay_text(vte_here):
    shown = vte_here("explain", "[bold]No PE.[/] \x1b[2J").stdout
    assert "[bold]No [PE #1].[/]" in shown
    assert "\x1b" not in shown


def test_a_rejected_text_gives_its_reason(vte_here):
    assert "scanned_stub" in vte_here("explain", "See scanned report").stdout


def test_an_id_shows_the_report_with_its_addendum_and_what_a_review_changed(settings, warehouse, spark, vte_here):
    rows = [{"report_id": "a", "text": REPORT}, {"report_id": "b", "text": "No embolus.", "addendum_to": "a"}]
    load_reports(settings, [(row["report_id"], row) for row in rows])
    assert vte_here("run", "--rules-only").returncode == 0
    shown = vte_here("explain", "b").stdout
    assert "Addendum 1" in shown and "retracted" in shown and "Published differently" not in shown

    warehouse.exec_driver_sql(
        "INSERT INTO vte.review (report_id, text_hash, reviewer, pe_status) "
        "SELECT report_id, text_hash, 'reader 1', 'positive' FROM vte.report_label"
    )
    assert "pe_status = positive" in vte_here("explain", "a").stdout
    missing = vte_here("explain", "c")
    assert (missing.returncode, "No run has seen" in missing.stderr) == (3, True)


def test_standard_input_that_is_not_utf_8_is_still_explained(vte_here, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO("Café.\r\nNo PE.".encode("cp1252")), "utf-8"))
    assert "No [PE #1]." in vte_here("explain", "-").stdout
