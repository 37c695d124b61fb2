"""Scopes, versions, dry runs and previews."""

import json
from datetime import UTC, datetime

import pytest

from jobs.warehouse.versions import Versions
from tests.job.hospital import NO_PE, PE

GLOOP = "FINDINGS: There is gloop in the right main pulmonary artery."


def test_dates_are_whole_days_in_the_zone_of_the_source(site):
    times = {"before": "01-31 23:59", "first": "02-01 00:00", "last": "02-29 23:59:59.5", "after": "03-01 00:00"}
    for report_id, time in times.items():
        site.add(report_id, exam_time=f"2024-{time}")
    run = site.backfill("--from", "2024-02-01", "--to", "2024-02-29", VTE_SOURCE_TIMEZONE="Asia/Tokyo")
    assert run.scope == "from 2024-02-01 to 2024-02-29"
    assert set(site.labels()) == {"first", "last"}
    assert site.labels("exam_time")["first"] == datetime(2024, 1, 31, 15, tzinfo=UTC)
    assert "Swap them" in site.vte("backfill", "--rules-only", "--from", "2024-02-01", "--to", "2024-01-01").stderr


def test_a_cohort_limits_labels_and_withdrawals_but_follows_a_merged_patient(site, tmp_path):
    site.add_many(8)
    cohort = tmp_path / "cohort.csv"
    cohort.write_text("Patient ID\np1\np2\nit's\n")
    first = site.succeed("backfill", "--rules-only", "--cohort", cohort)
    assert "no report for 1 of the cohort's 3 patients" in first.stderr
    assert set(site.labels()) == {"r1", "r2", "r3", "r4"}

    cohort.write_text("patient_id\np1\n")
    site.edit("r1", patient_id="p9")
    site.delete("r3")
    assert site.backfill("--cohort", cohort).scope == "for a cohort of 1"
    assert site.labels("patient_id") == {"r1": "p9", "r2": "p1", "r3": "p2", "r4": "p2"}

    cohort.write_text("patient_id\n")
    assert site.vte("backfill", "--rules-only", "--cohort", cohort).returncode == 3


def test_a_stopped_backfill_keeps_its_newest_batches_and_resumes(site):
    site.add_many(9)
    assert "9 reports to score" in site.succeed("backfill", "--rules-only", "--dry-run").stdout
    assert site.value("SELECT to_regnamespace('vte')") is None

    run_id = site.plan("--backfill", VTE_BATCH_SIZE=3)
    assert site.vte("stage", "publish", run_id).returncode == 3, "nothing is published unchecked"
    for stage in ("score", "score", "check", "publish", "publish", "score"):  # as a scheduler's retries would
        site.succeed("stage", stage, run_id, "--batch", 1)
    assert site.vte("stage", "finish", run_id).returncode != 0
    assert set(site.labels()) == {"r7", "r8", "r9"}
    assert not site.leftovers()

    assert site.backfill(VTE_BATCH_SIZE=3).scored == 6
    assert len(site.labels()) == 9


def test_new_rules_wait_for_a_backfill_which_can_be_previewed(site, new_rules):
    site.add("slang", GLOOP)
    site.add("plain", PE)
    site.run()
    before, was = site.contents(), site.labels()["slang"]
    assert was != "positive"

    preview = site.succeed("backfill", "--rules-only", "--preview", **new_rules).stdout
    assert "2 reports scored, 1 would change, 1 would stay" in preview
    assert ["pe_status", was, "positive", "1"] in [line.split() for line in preview.splitlines()]
    assert site.contents() == before
    assert not site.leftovers()

    assert site.run(**new_rules).planned == 0
    assert json.loads(site.succeed("status", "--json", **new_rules).stdout)["stale"] == 2
    renewal = site.backfill(**new_rules)
    assert site.labels() == {"slang": "positive", "plain": "positive"}
    assert set(site.labels("rules_version").values()) == {renewal.rules_version}
    assert site.history() == [("slang", "relabelled", was)]

    # The earlier rules may bring new metadata or label a new text, but not displace the later ones.
    site.edit("slang", status="F")
    site.edit("plain", text=NO_PE)
    site.backfill()
    assert site.labels() == {"slang": "positive", "plain": "negative"}
    assert site.labels("report_status")["slang"] == "final"
    assert site.value("SELECT count(*) FROM vte.finding WHERE report_id = 'slang' AND assertion = 'present'") == 1

    assert site.backfill("--revert-rules").scored == 1
    assert site.labels()["slang"] == was


def test_a_dry_run_says_that_the_backfill_would_stop(site):
    site.add_many(3)
    site.run()
    site.delete("r1", "r2")
    assert "would stop" in site.succeed("backfill", "--rules-only", "--dry-run").stderr


def test_status_and_a_dry_run_agree_on_what_is_stale(site, new_rules):
    site.add("labelled")
    site.add("rejected", "")
    site.add("addendum", addendum_to="labelled")
    site.run()
    assert "2 reports, which `vte backfill` renews" in site.succeed("status", **new_rules).stdout
    found = site.succeed("backfill", "--rules-only", "--dry-run", **new_rules).stdout
    assert "2 reports to score (0 rows are new, 0 changed, 2 stale)" in found
    assert site.backfill(**new_rules).scored == 2


def test_a_new_exam_name_lets_no_earlier_version_replace_a_label_but_makes_it_stale(site, new_rules):
    site.add("first")
    site.run()
    site.add("slang", GLOOP)
    site.backfill(**new_rules)
    site.edit("slang", exam_name="V/Q scan")
    site.run()
    shown = "concat_ws(', ', pe_status, exam_name, exam_type)"
    assert site.labels(shown)["slang"] == "positive, V/Q scan, other"
    assert site.backfill().planned == 0

    assert json.loads(site.succeed("status", "--json", **new_rules).stdout)["stale"] == 1
    assert site.backfill(**new_rules).scored == 1
    assert site.labels(shown)["slang"] == "positive, V/Q scan, vq"
    assert site.backfill(**new_rules).planned == 0


def versions(rules, model=None):
    """The digit in a name is when it was put in use."""
    since = {name: datetime(2024, 1, int(name[-1])) for name in (rules, model) if name}
    return Versions(rules[:-1], since[rules], model and model[:-1], since.get(model))


@pytest.mark.parametrize(
    ("run", "label", "renews"),
    [
        (versions("b2"), versions("a1"), True),
        (versions("a1"), versions("b2"), False),
        (versions("a1", "m1"), versions("a1"), True),
        (versions("b2"), versions("a1", "m1"), False),
        (versions("a1", "n2"), versions("a1", "m1"), True),
        (versions("a1", "m1"), versions("a1", "n2"), False),
        (versions("a1", "m3"), versions("a1", "n2"), True),  # rolled back
        (versions("a1", "m3"), versions("a1", "m1"), False),
        (versions("a1", "n2"), versions("b2", "m1"), False),
    ],
)
def test_which_versions_renew_which(run, label, renews):
    assert run.renews(label) is renews
