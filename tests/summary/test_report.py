"""`vte report`: rows in, figures expected."""

from typing import get_args

import pytest

from jobs.source.rows import RowFault
from jobs.summary import names
from tests.job.hospital import CORRECTION, DVT, NO_PE, PE
from vte_models import labels

CTPA, DUPLEX = "CT pulmonary angiogram Zebrawing", "US venous duplex leg Zebrawing"
HEDGED = "IMPRESSION: Possible subsegmental pulmonary embolism."
REVIEW = """
    INSERT INTO vte.review (report_id, text_hash, reviewer, pe_status)
    SELECT report_id, text_hash, 'Zebrareader', 'negative' FROM vte.report_label WHERE report_id = :id
"""


@pytest.fixture
def labelled(site):
    exams = [
        ("2024-01-17 12:00", CTPA, PE, None),
        ("2024-01-17 12:00", CTPA, NO_PE, None),
        ("2024-01-17 12:00", CTPA, PE, None),  # which a reviewer turns negative
        ("2024-02-01 03:00", CTPA, HEDGED, None),  # still January in Chicago
        ("2024-03-17 12:00", CTPA, "IMPRESSION: Non-diagnostic study for pulmonary embolism.", None),
        ("2024-03-17 12:00", CTPA, NO_PE, None),  # which an addendum corrects
        ("2024-03-17 12:00", DUPLEX, DVT, None),
        ("2024-03-17 12:00", DUPLEX, "IMPRESSION: No deep vein thrombosis.", None),
        ("2024-03-17 12:00", "CT head", "IMPRESSION: Zebrafinch lesion.", None),
        ("2024-03-17 12:00", CTPA, HEDGED, "P"),
        ("2024-03-17 12:00", CTPA, "See scanned report Zebrafinch", None),
        (None, CTPA, "IMPRESSION: Chronic pulmonary embolism.", None),
    ]
    ids = {"patient_id": "zebrapatient", "encounter_id": "zebrastay"}
    for number, (time, name, text, status) in enumerate(exams):
        site.add(f"zebra{number}", text, exam_time=time, exam_name=name, status=status, **ids)
    site.add("zebra-late", CORRECTION, addendum_to="zebra5", exam_time="2024-03-17 13:00", **ids)
    site.run()
    site.sql(REVIEW, id="zebra2")
    return site


def counts(page, name):
    return {row: int(cells[0]) for row, cells in page.table(name).items() if cells[0] != "0"}


def test_the_figures(labelled, page_of):
    page = page_of("report", "--out")
    assert page.text("headline-yield") == "CTPA yield 57.1% 4 of 7 CT pulmonary angiograms"
    assert "50.0% 1 of 2 reports" in page.text("headline-dvt")
    assert page.text("headline-backlog") == "Awaiting review 2 1 reviewed so far"
    assert page.table("volume") == {
        "Jan 2024": ["3", "0", "0", "0", "3"],
        "Feb 2024": ["1", "0", "0", "0", "1"],
        "Mar 2024": ["2", "2", "0", "1", "5"],
        "No date": ["1", "0", "0", "0", "1"],
        "All": ["7", "2", "0", "1", "10"],
    }
    assert page.table("pe-prevalence")["All"] == ["7", "4", "1", "57.1% (25.0% to 84.2%)"]
    assert page.table("dvt-prevalence")["Jan 2024"] == ["0", "0", "0", "–"]
    assert counts(page, "pe_location") == {"Lobar": 2, "Subsegmental only": 1, "Not stated": 1}
    assert counts(page, "pe_chronicity") == {"Acute": 2, "Chronic": 1, "Not stated": 1}
    assert page.table("pe_features")["All hedged"] == ["1", "25.0%"]
    assert (counts(page, "dvt_site"), counts(page, "dvt_chronicity")) == ({"Leg, proximal": 1}, {"Acute": 1})
    assert counts(page, "review-reasons") == {"Hedged clot": 1, "Indeterminate exam": 1}
    assert counts(page, "rejects") == {"Only points to a scan": 1}
    assert counts(page, "states") == {
        "Counted, with a date": 9,
        "Counted, with no date": 1,
        "Preliminary": 1,
        "Rejected": 1,
        "Addenda, read with their report": 1,
        "All": 13,
    }
    assert page.table("versions") == {labelled.last_run().rules_version: ["none", "10"]}
    assert page.text("concerns").count(".") == 1 and "not validated" in page.text("concerns")
    assert "vte review export --sample 200" in page.source

    # Months are the site's, and agree with the view in that zone.
    for zone, january in (("UTC", "3"), ("America/Chicago", "4")):
        shown = page_of("report", "--out", VTE_SOURCE_TIMEZONE=zone).table("yield")
        labelled.sql(f"SET TimeZone = '{zone}'")
        assert shown["Jan 2024"][0] == january
        for row in labelled.sql("SELECT * FROM vte.ctpa_yield"):
            *cells, share = shown[f"{row.month:%b %Y}"]
            assert cells == [str(n) for n in (row.exams, row.positive, row.subsegmental_only, row.indeterminate)]
            assert share.startswith(f"{row._mapping['yield']:.1%}")


def test_a_range_takes_whole_days_and_says_what_it_leaves_out(labelled, page_of):
    page = page_of("report", "--from", "2024-01-17", "--to", "2024-02-01", "--out")
    assert list(page.table("volume")) == ["Jan 2024", "Feb 2024", "All"]
    assert counts(page, "states") == {"Counted, with a date": 4, "All": 4}
    assert counts(page, "review-reasons") == {"Hedged clot": 1}
    assert counts(page, "pe_location") == {"Lobar": 1, "Subsegmental only": 1}
    assert "Reports with no date (1) fall in no range" in page.text("counted")
    assert "Widen --from" in page_of("report", "--from", "2025-01-01", "--out").text("empty")


def test_troubles_come_first_and_no_patient_data_comes_with_them(labelled, page_of, new_rules):
    labelled.edit("zebra2", text=f"{PE} Zebrafinch.")
    labelled.run(**new_rules)
    labelled.sql("UPDATE vte.run SET finished_at = finished_at - interval '5 days'")
    labelled.add_many(30, text="", prefix="zebra-empty")
    assert labelled.vte("run", "--rules-only", **new_rules).returncode == 6
    labelled.sql("UPDATE vte.run SET error = 'zebrahost' WHERE status = 'failed'")

    page = page_of("report", "--out")
    for trouble in ("did not finish", "for 5 days", "did not pass 1 of its", "2 versions"):
        assert trouble in page.text("concerns")
    assert page.table("failed-checks")["new rejects"] == ["stops", "3", "found 30, expected at most 10"]
    assert counts(page, "review-reasons")["Text changed since review"] == 1
    for private in ("zebra", "popliteal", "2024-01-17", "2024-03-17", "17 jan", "jan 17"):
        assert private not in page.source.lower()


def test_validation_figures_appear_once_a_sample_is_reviewed(site, page_of, tmp_path):
    site.add_many(4, PE, prefix="zebra-pe")
    site.add_many(8, NO_PE, prefix="zebra-clear")
    site.run()
    site.succeed("review", "export", "--sample", 12, "--out", tmp_path / "sample.xlsx")
    keys = dict(site.sql("SELECT report_id, review_key FROM vte.review_request"))

    def page_after(**statuses):
        rows = [f"{keys[name]},{status},not_addressed" for name, status in statuses.items()]
        (tmp_path / "answers.csv").write_text("\n".join(["review_key,pe_status,dvt_status", *rows]))
        site.succeed("review", "import", tmp_path / "answers.csv", "--reviewer", "Zebrareader")
        return page_of("report", "--out")

    page = page_after(**{"zebra-pe1": "positive"})
    assert "1 of its 12 are reviewed" in page.text("sample") and "not validated" in page.text("concerns")

    truth = {name: "positive" if "-pe" in name else "negative" for name in keys}
    page = page_after(**truth | {"zebra-pe2": "negative", "zebra-clear1": "positive", "zebra-clear2": "positive"})
    assert [cell.split()[0] for [cell] in page.table("pe-validation").values()] == [
        "60.0%",
        "85.7%",
        "75.0%",
        "75.0%",
        "66.7%",
    ]
    assert "PE: sensitivity 60.0% (" in page.text("validated") and "DVT: sensitivity –" in page.text("validated")
    assert not page.text("concerns") and "zebra" not in page.source.lower()


def test_reports_with_no_dates_have_totals_and_no_charts(site, page_of):
    site.add("a", PE, exam_time=None, exam_name=CTPA)
    site.run()
    page = page_of("report", "--out")
    assert list(page.table("yield")) == ["No date", "All"]
    assert page.text("headline-dvt") == "Deep vein thrombosis – 0 of 0 reports that address DVT"
    assert page.root.find(".//*[@class='chart']") is None


def test_an_empty_warehouse_says_what_to_do(settings, page_of):
    page = page_of("report", "--out")
    assert "vte run" in page.text("empty") and "No run has succeeded yet" in page.text("freshness")
    assert "not for diagnosis" in page.source


def test_bad_options_are_refused_and_destroy_nothing(settings, vte_here, tmp_path):
    reports = tmp_path / "reports.csv"
    reports.write_text("kept")
    for options, cure in [
        (("--out", reports), "must end in .html"),
        (("--out", tmp_path / "nowhere" / "page.html"), "Choose another folder"),
        (("--from", "2024-02-01", "--to", "2024-01-01"), "Swap them"),
    ]:
        result = vte_here("report", *options)
        assert (result.returncode, cure in result.stderr) == (3, True)
    assert reports.read_text() == "kept"


def test_every_code_has_its_words():
    """A code that had none would be left off the page."""
    assert set(names.EXAMS) == set(get_args(labels.ExamType))
    assert set(names.PE_LOCATIONS) == set(get_args(labels.PeLocation))
    assert set(names.AGES) == set(get_args(labels.Chronicity))
    assert set(names.REVIEW_REASONS) == {*get_args(labels.ReviewReason), "text_changed"}
    assert set(names.REJECT_REASONS) >= {*get_args(labels.RejectReason), *get_args(RowFault)}
    lower = {f"lower_{level}" for level in get_args(labels.DvtLevel)}
    assert set(names.DVT_SITES) == set(get_args(labels.Extremity)) - {"lower"} | lower
