"""Each check is made to fire."""

import pytest

from jobs.pipeline import check
from jobs.pipeline.drift import drift_checks
from jobs.warehouse.migrate import migrate
from jobs.warehouse.runs import read_run
from jobs.warehouse.staging import staging_tables
from tests.job.hospital import PE

# Each kind of damage, with the checks that it must break.
DAMAGE = {
    "DELETE FROM {labels} WHERE report_id = 'r1'": ["counts_add_up", "unmatched_ids", "stray_findings"],
    "INSERT INTO {labels} SELECT * FROM {labels} WHERE report_id = 'r2'; DELETE FROM {labels} WHERE report_id = 'r3'": [
        "repeated_ids"
    ],
    "UPDATE {labels} SET patient_id = NULL WHERE report_id = 'r4'": ["missing_patients"],
    "UPDATE {findings} SET number = 7 WHERE report_id = 'r4' AND number = 1": ["misnumbered_findings"],
    "UPDATE {labels} SET exam_type = NULL WHERE report_id = 'r4'": ["labels_are_complete"],
    "UPDATE {labels} SET state = 'rejected' WHERE report_id = 'r5'": ["rejects_have_a_reason"],
    "UPDATE {labels} SET pe_status = 'negative' WHERE report_id = 'r6'": ["presence_follows_status"],
    "UPDATE {labels} SET dvt_side = 'left' WHERE report_id = 'r7'": ["detail_only_when_positive"],
    "UPDATE {labels} SET dvt_status = 'indeterminate' WHERE report_id = 'r7'": ["indeterminate_is_limited"],
    "UPDATE {labels} SET needs_review = NOT needs_review WHERE report_id = 'r7'": ["review_has_a_reason"],
    "UPDATE {labels} SET pe_probability = 'NaN' WHERE report_id = 'r7'": [
        "probabilities_in_range",
        "probabilities_follow_the_model",
    ],
    "UPDATE {findings} SET end_offset = text_length + 1 WHERE report_id = 'r7'": ["offsets_inside_the_text"],
    "UPDATE {findings} SET rule = NULL WHERE report_id = 'r7'": ["findings_are_complete"],
    **{
        f"UPDATE {{labels}} SET {column} = 'odd' WHERE report_id = 'r8'": [f"{column}_values"]
        for column in check.LABEL_VALUES
    },
    **{
        f"UPDATE {{findings}} SET {column} = 'odd' WHERE report_id = 'r8'": [f"finding_{column}_values"]
        for column in check.FINDING_VALUES
    },
}


def test_each_stopping_check_fires_and_nothing_is_published(site):
    site.add_many(8, PE)
    run_id = site.plan()
    site.stages(run_id, "score", "check")
    checks = {name for (name,) in site.sql("SELECT name FROM vte.quality_check WHERE passed AND severity = 'stop'")}
    for statement in DAMAGE:
        site.sql(statement.format(**staging_tables(run_id, 1)))

    result = site.vte("stage", "check", run_id)
    assert result.returncode == 6
    assert "presence_follows_status" in result.stderr
    assert site.failed_checks() == {name for names in DAMAGE.values() for name in names} == checks - {"new_rejects"}
    assert site.vte("stage", "publish", run_id).returncode != 0
    assert site.vte("stage", "finish", run_id).returncode != 0
    assert not site.states()
    assert not site.leftovers()


def test_a_surge_of_new_rejects_stops_the_run_until_it_is_accepted(site):
    site.add_many(20)
    site.add_many(11, "", prefix="blank")
    result = site.vte("run", "--rules-only")
    assert result.returncode == 6
    assert "11 empty_text" in result.stderr
    assert "--accept-rejects" in result.stderr
    assert (site.last_run().status, site.failed_checks(), site.states()) == ("failed", {"new_rejects"}, {})
    assert not site.leftovers()

    assert site.run("--accept-rejects").rejected == 11
    site.sql("UPDATE report SET status = 'F'")
    assert site.run().rejected == 11, "rejects that are already known make no surge"


def test_a_sites_steady_share_of_rejects_is_no_surge(site):
    def night(name, sound, stubs):
        site.add_many(sound, prefix=name)
        site.add_many(stubs, "See scanned report.", prefix=f"{name}-stub")

    night("first", 170, 30)
    site.run("--accept-rejects")
    night("usual", 165, 35)
    assert site.run().rejected == 35
    night("bad", 120, 80)
    assert site.vte("run", "--rules-only").returncode == 6


def test_warnings_are_shown_and_stored_but_do_not_stop_the_run(site):
    site.add_many(40)
    site.run()
    site.add_many(40, PE, prefix="s")
    assert (
        "Warning: 100.0% of the reports are positive for PE, against 0.0%" in site.succeed("run", "--rules-only").stderr
    )
    assert (len(site.labels()), site.failed_checks()) == (80, {"pe_prevalence"})
    assert "pe_prevalence" in site.succeed("status").stdout


def test_a_query_that_never_gives_the_same_row_twice_is_pointed_out(site):
    site.add_many(40)
    site.query.write_text("SELECT report_id, patient_id, now() AS exam_time, text FROM report")
    assert site.run().deferred == 40
    assert site.failed_checks() == {"unsteady_source"}


USUAL = {"labelled": 1000, "pe_positive": 100, "dvt_positive": 100, "disagreements": 50, "unknown_headings": 10}


@pytest.mark.parametrize(
    ("tonight", "warnings"),
    [
        ({}, set()),
        ({"pe_positive": 125, "unknown_headings": 18}, set()),
        ({"pe_positive": 20}, {"pe_prevalence"}),
        ({"dvt_positive": 250}, {"dvt_prevalence"}),
        ({"disagreements": 200}, {"disagreement"}),
        ({"unknown_headings": 300}, {"unknown_headings"}),
        ({name: count // 10 for name, count in USUAL.items()}, {"volume"}),
        (dict.fromkeys(USUAL, 0), {"new_reports"}),
    ],
)
def test_a_night_is_compared_with_those_before(site, tonight, warnings):
    site.connection.commit()
    migrate(site.connection)
    for counts in [USUAL] * 4 + [USUAL | tonight]:
        run_id = site.value(
            "INSERT INTO vte.run (kind, status, scope, staged, accept_rejects, rules_version, rules_since, "
            f"model_version, model_since, source_hash, source_rows, planned, scored, {', '.join(counts)}) VALUES "
            "('nightly', 'succeeded', '', false, false, 'r', now(), 'm', now(), '', 99999, :labelled, :labelled, "
            f":{', :'.join(counts)}) RETURNING run_id",
            **counts,
        )
    results = drift_checks(site.connection, read_run(site.connection, run_id))
    assert {result.name for result in results if not result.passed} == warnings
