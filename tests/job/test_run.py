"""What reaches the labels when the source changes."""

import json
import os
import subprocess
import sys
from datetime import date, timedelta

from tests.job.hospital import CORRECTION, DVT, NO_PE, PE
from vte_models import Labeller
from vte_models.fictional import generate
from vte_models.labels import LABEL_COLUMNS


def test_a_run_publishes_what_the_labeller_says_and_then_only_what_changed(site):
    reports = list(generate(120, seed=1))
    for report in reports:
        site.add(report["report_id"], report["text"], exam_name=report["exam_name"], patient_id=report["patient_id"])
    expected = Labeller().label([report["text"] for report in reports], [report["exam_name"] for report in reports])

    first = site.run()
    assert (first.status, first.source_rows, first.scored, first.labelled) == ("succeeded", 120, 120, 120)
    published = {
        row[0]: row[1:] for row in site.sql(f"SELECT report_id, {', '.join(LABEL_COLUMNS)} FROM vte.report_label")
    }
    assert published == {
        report["report_id"]: tuple(getattr(labels, column) for column in LABEL_COLUMNS)
        for report, labels in zip(reports, expected, strict=True)
    }
    assert site.value("SELECT count(*) FROM vte.finding") == sum(len(labels.findings) for labels in expected) > 0

    assert site.run().planned == 0
    edited = reports[7]["report_id"]
    site.edit(edited, text=DVT)
    third = site.run()
    assert third.scored == 1
    assert site.sql("SELECT report_id FROM vte.report_label WHERE run_id = :run", run=third.run_id) == [(edited,)]
    assert not site.leftovers()


def test_a_night_with_nothing_to_do_loads_neither_spark_nor_torch(site):
    site.add("a")
    site.run()
    script = (
        "import atexit, sys; from jobs.cli import run;"
        "atexit.register(lambda: print({'pyspark', 'torch', 'great_expectations'} & set(sys.modules)));"
        "run(['run', '--rules-only'])"
    )
    result = subprocess.run([sys.executable, "-c", script], env=os.environ, capture_output=True, text=True, check=True)
    assert "nothing to do" in result.stdout
    assert result.stdout.endswith("set()\n")


def test_status_counts_the_review_queue_and_a_run_sets_the_clock(site):
    hedged = "IMPRESSION: Possible subsegmental pulmonary embolism."
    site.add("signed", hedged)
    site.add("unsigned", hedged, status="P")
    site.run(VTE_SOURCE_TIMEZONE="Asia/Tokyo")
    assert json.loads(site.succeed("status", "--json").stdout)["labels"]["needs_review"] == 1
    assert site.sql("TABLE vte.clock") == [("Asia/Tokyo",)]


def test_with_no_model_a_run_names_both_cures(site):
    result = site.vte("run")
    assert result.returncode == 4
    assert "vte train" in result.stderr
    assert "--rules-only" in result.stderr


def test_every_kind_of_change_reaches_the_labels_and_history(site):
    site.add_many(8, PE)
    site.edit("r2", status="P")
    site.run()

    site.edit("r1", text=NO_PE)
    site.edit("r2", status="F")
    site.edit("r3", status="W")
    site.delete("r4")
    site.edit("r5", patient_id="survivor")
    site.edit("r6", text="")
    site.edit("r7", text="  " + PE)
    run = site.run()
    assert (run.planned, run.labelled, run.withdrawn, run.rejected) == (7, 4, 2, 1)
    assert site.labels() == {"r1": "negative"} | dict.fromkeys(["r2", "r5", "r7", "r8"], "positive")
    assert site.labels("report_status")["r2"] == "final"
    assert site.labels("patient_id")["r5"] == "survivor"
    assert {report_id for (report_id,) in site.sql("SELECT report_id FROM vte.finding")} == set(site.labels())
    changes = {"r1": "relabelled", "r2": "metadata", "r3": "withdrawn", "r4": "withdrawn", "r5": "metadata"}
    assert site.history() == [(*change, "positive") for change in (changes | {"r6": "rejected"}).items()]
    assert site.value("SELECT patient_id FROM vte.label_history WHERE report_id = 'r5'") == "p3"

    site.edit("r3", status="C")
    site.add("r4", PE, patient_id="p2", exam_time="2024-01-04")  # comes back just as it was
    site.edit("r6", text=PE)
    assert site.run().labelled == 3
    assert set(site.states().values()) == {"labelled"}
    assert len(site.history()) == 6


def test_addenda_are_read_with_their_parent_in_time_order(site):
    withdrawal = "ADDENDUM: The defect is an artifact. There is no pulmonary embolism."
    site.add("late", CORRECTION, addendum_to="parent", exam_time="2024-03-03")
    site.add("loop1", PE, addendum_to="loop2")
    site.add("loop2", PE, addendum_to="loop1")
    site.run()
    assert site.labels() == dict.fromkeys(["late", "loop1", "loop2"], "positive")

    site.add("parent", NO_PE)
    site.add("x-early", withdrawal, addendum_to="parent", exam_time="2024-03-02", patient_id=None)
    site.run()
    assert site.labels()["parent"] == "positive"
    assert site.states()["late"] == site.states()["x-early"] == "merged parent"
    assert site.history() == [("late", "merged", "positive")]
    evidence = site.sql(
        "SELECT source_report_id, substr(text, start_offset + 1, end_offset - start_offset) FROM vte.finding f "
        "JOIN report r ON r.report_id = source_report_id WHERE f.report_id = 'parent' AND assertion = 'present'"
    )
    assert [(source, "embolus" in words) for source, words in evidence] == [("late", True)]

    site.add("last", withdrawal, addendum_to="late", exam_time="2024-03-04")
    assert site.run().scored == 1
    assert (site.labels()["parent"], site.states()["last"]) == ("negative", "merged parent")

    site.edit("last", status="D")
    site.run()
    assert (site.labels()["parent"], site.states()["last"]) == ("positive", "withdrawn retracted")

    site.edit("parent", status="W")  # filed under the wrong patient, and so are its addenda
    site.run()
    assert set(site.labels()) == {"loop1", "loop2"}


def test_bad_rows_are_rejected_with_their_reason_and_the_rest_goes_on(site):
    site.add("good", PE)
    site.add("twice", PE)
    site.run()
    site.add("twice", NO_PE)
    site.add(None)
    site.add(" ", PE)
    bad = {
        "empty": ({"text": " \n"}, "empty_text"),
        "null": ({"text": None}, "empty_text"),
        "stub": ({"text": "See scanned report."}, "scanned_stub"),
        "huge": ({"text": PE * 60_000}, "too_long"),
        "nobody": ({"patient_id": None}, "missing_patient_id"),
        "voided": ({"status": "VOID"}, "unrecognised_status"),
    }
    for report_id, (columns, _) in bad.items():
        site.add(report_id, **columns)
    site.add("undated", PE, exam_time=None)

    run = site.run()
    assert (run.rejected, run.labelled) == (9, 1)
    assert site.labels() == {"good": "positive", "undated": "positive"}
    expected = [(report_id, reason) for report_id, (_, reason) in bad.items()]
    expected += [("twice", "duplicate_report_id"), (None, "missing_report_id"), (None, "missing_report_id")]
    assert sorted(map(tuple, site.sql("SELECT report_id, reason FROM vte.rejected_report")), key=str) == sorted(
        expected, key=str
    )
    assert site.run().planned == 0, "the same bad rows are not tried every night"
    status = json.loads(site.succeed("status", "--json").stdout)
    assert status["reports"] == {"labelled": 2, "rejected": 9, "withdrawn": 0, "merged": 0}
    assert "2 empty_text" in site.succeed("status").stdout


def test_an_empty_or_half_loaded_source_withdraws_nothing_until_confirmed(site):
    site.add_many(30)
    site.run()
    for remaining in (15, 0):
        site.sql("DELETE FROM report WHERE substr(report_id, 2)::int > :remaining", remaining=remaining)
        result = site.vte("run", "--rules-only")
        assert result.returncode == 7
        assert "--confirm-withdrawals" in result.stderr
        assert len(site.labels()) == 30
    assert not site.leftovers()
    assert site.run("--confirm-withdrawals").withdrawn == len(site.history()) == 30


def test_after_the_query_changes_withdrawals_wait(site):
    site.add_many(6)
    site.run()
    site.query.write_text("SELECT * FROM report WHERE report_id <> 'r1'")
    for _ in range(2):
        assert site.run().held_withdrawals == 1
        assert "withdrawals_held" in site.failed_checks()
    assert "r1" in site.labels()
    assert site.run("--confirm-withdrawals").withdrawn == 1
    site.delete("r2")
    assert site.run().withdrawn == 1


def test_another_schema_in_the_url_is_another_source(site, settings):
    site.add_many(6)
    site.sql("CREATE SCHEMA other; CREATE TABLE other.report AS SELECT * FROM report WHERE report_id <> 'r1'")
    site.run(VTE_SOURCE_URL=settings.warehouse_url)
    other = f"{settings.warehouse_url}&options=-csearch_path=other"
    assert site.run(VTE_SOURCE_URL=other).held_withdrawals == 1
    site.sql("TRUNCATE other.report")
    assert "address has changed" in site.vte("run", "--rules-only", VTE_SOURCE_URL=other).stderr


def test_a_window_narrows_the_run_and_withdraws_nothing_outside_it(site):
    site.add("old", exam_time="2020-01-01")
    site.run()
    site.delete("old")
    site.add("older", exam_time="2019-01-01")
    site.add("recent", exam_time=date.today() - timedelta(2))
    site.add("undated", exam_time=None)
    site.run(VTE_WINDOW_DAYS=30)
    assert set(site.labels()) == {"old", "recent", "undated"}
    assert site.run(VTE_WINDOW_START="2020-01-02").planned == 0


def test_an_addendum_that_cannot_be_read_leaves_no_label_that_ignores_it(site):
    for parent in ("twice", "no-id", "chain", "void"):
        site.add(parent, NO_PE)
    site.add("a", CORRECTION, addendum_to="twice")
    site.run()
    assert site.labels()["twice"] == "positive"

    site.add("a", CORRECTION, addendum_to="twice")  # as a careless join would
    site.add(None, CORRECTION, addendum_to="no-id")
    site.add("b", NO_PE, addendum_to="chain")
    site.add(None, CORRECTION, addendum_to="b")
    site.add(None, CORRECTION, addendum_to="void", status="D")
    site.run()
    assert site.labels() == {"void": "negative"}
    states = site.states()
    assert {states[parent] for parent in ("twice", "no-id", "chain")} == {"rejected rejected_addendum"}
    assert (states["a"], states["b"]) == ("rejected duplicate_report_id", "merged chain")
    assert site.run().planned == 0

    site.sql("DELETE FROM report WHERE report_id IS NULL OR report_id = 'a'")
    site.add("a", CORRECTION, addendum_to="twice")
    site.run()
    assert site.labels() == {"twice": "positive"} | dict.fromkeys(["no-id", "chain", "void"], "negative")


def test_an_addendum_that_leaves_inside_the_window_takes_its_words_from_a_parent_outside_it(site):
    for parent in ("deleted", "retracted", "moved", "gone"):
        site.add(parent, NO_PE, exam_time="2020-01-01")
        site.add(f"{parent}+", CORRECTION, addendum_to=parent)
    site.add("other", NO_PE)
    site.run()
    site.delete("deleted+", "gone")
    site.edit("retracted+", status="W")
    site.edit("moved+", addendum_to="other")
    site.run("--confirm-withdrawals", VTE_WINDOW_START="2024-01-01")
    positive, negative = ("other", "gone+"), ("deleted", "retracted", "moved")
    assert site.labels() == dict.fromkeys(positive, "positive") | dict.fromkeys(negative, "negative")


def test_a_site_with_a_window_confirms_a_new_query_once(site):
    window = {"VTE_WINDOW_START": "2024-01-02"}
    site.add_many(8)
    site.run()
    site.query.write_text("SELECT * FROM report WHERE report_id NOT IN ('r1', 'r2')")
    assert site.run(**window).held_withdrawals == 1
    assert site.run("--confirm-withdrawals", **window).withdrawn == 1
    site.delete("r3")
    assert site.run(**window).withdrawn == 1
    assert "r1" in site.labels()
