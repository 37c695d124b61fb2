"""Stays, and the episodes that they account for: rows in, rows expected."""

from datetime import UTC, datetime

import pytest
from sqlalchemy.exc import DBAPIError

from tests.job.hospital import NO_PE

CHICAGO = {"VTE_SOURCE_TIMEZONE": "America/Chicago"}


def define(exams, stays, kind="timestamp", **variables):
    """Each stay is its id, which starts with its patient's, an admission and a discharge."""
    exams.sql(f"CREATE TABLE admission (stay_id text, admitted_at {kind}, discharged_at {kind})")
    for stay in stays:
        exams.sql("INSERT INTO admission VALUES (:a, :b, :c)", **dict(zip("abc", stay, strict=True)))
    exams.query.write_text(
        "-- Ours: 100% :inpatients\nSELECT *, split_part(stay_id, '/', 1)::text AS patient_id FROM admission\n"
        "WHERE stay_id NOT LIKE ' :x%'; -- done"
    )
    return exams.succeed("db", "stays", exams.query, **variables)


def found(exams, relation="hospital_associated_vte"):
    rows = exams.sql(f"SELECT first_report_id, timing, stay_id FROM vte.{relation}")
    assert len({row[0] for row in rows}) == len(rows)
    return {report: (timing, stay) for report, timing, stay in rows}


@pytest.mark.parametrize("query", ["hospital_associated_vte", "hospital_associated() WHERE patient_id = 'x'", "stay"])
def test_without_stays_the_query_fails_even_with_no_episodes(exams, query):
    with pytest.raises(DBAPIError, match="vte db stays omop"):
        exams.sql(f"SELECT count(*) FROM vte.{query}")


def test_the_windows_include_their_ends_and_are_parameters(exams):
    times = {
        "before": "2023-12-31 12:00",
        "early": "2024-01-03 11:59:59",
        "two_days": "2024-01-03 12:00",
        "leaving": "2024-01-10 12:00",
        "home": "2024-01-10 12:00:01",
        "ninety": "2024-04-09 12:00",
        "late": "2024-04-09 12:00:01",
    }
    for patient, when in times.items():
        exams.exam(patient, when)
    exams.exam("outpatient", "2024-01-05")
    define(exams, [(patient, "2024-01-01 12:00", "2024-01-10 12:00") for patient in times])
    assert {report: timing for report, (timing, _) in found(exams).items()} == {
        "two_days": "in_stay",
        "leaving": "in_stay",
        "home": "after_discharge",
        "ninety": "after_discharge",
    }
    chosen = found(exams, "hospital_associated(present_on_admission => '24 hours', after_discharge => '30 days')")
    assert set(chosen) == {"early", "two_days", "leaving", "home"}


def test_several_overlapping_open_and_broken_stays(exams):
    for patient in ("transfer", "brought", "nested", "readmitted", "twice", "open", "broken", "copied"):
        exams.exam(patient, "2024-02-10 12:00")
    result = define(
        exams,
        [
            ("transfer/1", "2024-02-01 08:00", "2024-02-10 08:00"),
            ("transfer/2", "2024-02-10 08:00", "2024-02-20 08:00"),
            ("brought/1", "2024-02-09 08:00", "2024-02-10 08:00"),
            ("brought/2", "2024-02-10 08:00", "2024-02-20 08:00"),
            ("nested/1", "2024-02-01 08:00", "2024-02-20 08:00"),
            ("nested/2", "2024-02-02 08:00", "2024-02-03 08:00"),
            ("nested/3", "2024-02-10 08:00", "2024-02-11 08:00"),
            ("readmitted/1", "2024-01-01 08:00", "2024-01-05 08:00"),
            ("readmitted/2", "2024-02-10 08:00", "2024-02-20 08:00"),
            ("twice/1", "2024-01-01 08:00", "2024-01-05 08:00"),
            ("twice/2", "2024-02-01 08:00", "2024-02-05 08:00"),
            ("twice/3", "2024-03-01 08:00", "2024-03-05 08:00"),
            ("open/1", "2024-01-01 08:00", None),
            ("broken/1", "2024-02-05 08:00", "2024-02-01 08:00"),
            ("broken/2", None, "2024-02-01 08:00"),
            *[("copied/1", "2024-02-01 08:00", "2024-02-20 08:00")] * 2,
        ],
    )
    assert "17 stays: 1 still open" in result.stdout and "2 stays will not count" in result.stderr
    assert found(exams) == {
        "transfer": ("in_stay", "transfer/1"),
        "nested": ("in_stay", "nested/1"),
        "readmitted": ("after_discharge", "readmitted/1"),
        "twice": ("after_discharge", "twice/2"),
        "open": ("in_stay", "open/1"),
        "copied": ("in_stay", "copied/1"),
    }
    ends = dict(exams.sql("SELECT patient_id, discharged_at FROM vte.hospital_associated_vte"))
    assert (ends["open"], ends["transfer"]) == (None, datetime(2024, 2, 20, 8, tzinfo=UTC))


@pytest.mark.parametrize("kind", ["date", "timestamp"])
def test_dates_are_whole_days_on_the_hospitals_clock_in_any_session(exams, kind):
    # The clocks go forward on 10 March and back on 3 November.
    cases = {
        "day_two": ("2024-03-10 23:59", "2024-03-09", "2024-03-15"),
        "day_three": ("2024-03-11 00:00", "2024-03-09", "2024-03-15"),
        "last_evening": ("2024-03-15 23:30", "2024-03-09", "2024-03-15"),
        "day_ninety": ("2024-11-30 23:30", "2024-08-20", "2024-09-01"),
        "day_ninety_one": ("2024-04-10 00:00", "2024-01-01", "2024-01-10"),
    }
    for patient, (when, *_) in cases.items():
        exams.exam(patient, f"{when} America/Chicago")
    define(exams, [(patient, *case[1:]) for patient, case in cases.items()], kind, **CHICAGO)
    for zone in ("UTC", "Asia/Tokyo", "America/Chicago"):
        exams.sql(f"SET TimeZone = '{zone}'")
        assert {report: timing for report, (timing, _) in found(exams).items()} == {
            "day_three": "in_stay",
            "last_evening": "in_stay",
            "day_ninety": "after_discharge",
        }


def test_only_signed_new_clot_counts_and_reviews_are_followed(exams):
    exams.exam("unsigned", "2024-01-05", status="preliminary")
    exams.exam("brought/1", "2024-01-01 14:00")
    exams.exam("brought/2", "2024-01-05")
    exams.exam("chronic", "2024-01-05", "IMPRESSION: Chronic pulmonary embolism.")
    exams.exam("overcalled", "2024-01-05")
    exams.exam("missed", "2024-01-05", NO_PE)
    exams.review("overcalled", pe_status="negative")
    exams.review("missed", pe_status="positive")
    patients = ("unsigned", "brought", "chronic", "overcalled", "missed")
    define(exams, [(patient, "2024-01-01 12:00Z", "2024-01-10 12:00Z") for patient in patients], "timestamptz")
    assert found(exams) == {"missed": ("in_stay", "missed")}


def test_the_omop_stays_survive_a_rebuilt_cdm(exams):
    for _ in range(2):
        exams.sql("DROP TABLE IF EXISTS visit_occurrence CASCADE")
        exams.sql(
            "CREATE TABLE visit_occurrence (visit_occurrence_id int, person_id int, visit_concept_id int, "
            "visit_start_date date, visit_start_datetime timestamp, visit_end_date date, "
            "visit_end_datetime timestamp, visit_type_concept_id int); INSERT INTO visit_occurrence VALUES "
            "(1, 7, 9201, '2024-01-01', '2024-01-01 09:00', '2024-01-05', '2024-01-05 15:00', 32817), "
            "(2, 7, 262, '2024-02-01', NULL, '2024-02-05', NULL, 32817), "
            "(3, 7, 9201, '2024-03-01', NULL, '2024-03-05', NULL, 32220), "
            "(4, 7, 9202, '2024-04-01', NULL, '2024-04-01', NULL, 32817)"
        )
        assert "No stay matches" in exams.succeed("db", "stays", "omop", **CHICAGO).stderr
        assert exams.sql("SELECT stay_id, patient_id, admitted_at::text, discharged_at::text FROM vte.stay") == [
            ("1", "7", "2024-01-01 15:00:00+00", "2024-01-05 21:00:00+00"),
            ("2", "7", "2024-02-01 06:00:00+00", "2024-02-06 05:59:59.999999+00"),
            ("3", "7", "2024-03-01 06:00:00+00", None),
        ]
        assert exams.value("SELECT col_description('vte.stay'::regclass, 1)")


def test_a_bad_query_is_explained_and_leaves_the_view_as_it_was(exams):
    define(exams, [("SECRET/1", "2024-01-01", None)])
    times = "admitted_at, discharged_at FROM admission"
    for sql, message in {
        "": "stay query is empty",
        "SELECT 1; SELECT 2": "more than one statement",
        "SELECT * FROM nowhere": '"nowhere" does not exist',
        "SELECT * FROM admission": "lacks patient_id",
        "SELECT 1 stay_id, 1 patient_id, '1/2/24' admitted_at, now() discharged_at": "admitted_at is neither",
        f"SELECT stay_id, stay_id::int AS patient_id, {times}": "SQLSTATE 22P02",
    }.items():
        exams.query.write_text(sql)
        result = exams.vte("db", "stays", exams.query)
        assert (result.returncode, message in result.stderr, "SECRET" in result.stderr) == (4, True, False), sql
    assert "one of: omop" in exams.vte("db", "stays", "epic").stderr
    assert exams.sql("SELECT patient_id FROM vte.stay") == [("SECRET",)]
