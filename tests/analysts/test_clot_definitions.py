"""Episodes, yield and subsegmental PE at their boundaries and under review: rows in, rows expected."""

from datetime import date

from tests.job.hospital import DVT, NO_PE, PE

SMALL = "IMPRESSION: Acute subsegmental pulmonary embolism in the right lower lobe."
NO_DVT = "IMPRESSION: No deep vein thrombosis."
LEG = "US venous duplex leg"


def test_the_gap_runs_from_the_last_new_clot_and_includes_its_end(exams):
    exams.exam("p/1", "2024-01-01 12:00")
    exams.exam("p/2", "2024-01-31 12:00")
    exams.exam("p/3", "2024-03-01 12:00:01")
    exams.exam("p/4", "2024-03-01 12:00:01", DVT, LEG)
    exams.exam("p/undated", None)
    exams.exam("q/1", "2024-01-02")
    episodes = "SELECT first_report_id, reports FROM vte.vte_episode ORDER BY 1"
    assert exams.sql(episodes) == [("p/1", 2), ("p/3", 2), ("q/1", 1)]
    # A filter on time must not hide the exam that makes a later one a repeat.
    assert exams.sql("SELECT first_report_id FROM vte.vte_episode WHERE started_at > '2024-01-15'") == [("p/3",)]

    exams.review("p/1", pe_status="negative")
    exams.review("q/1", pe_status="positive", pe_chronicity="chronic")
    assert exams.sql(episodes) == [("p/2", 1), ("p/3", 2)]


def test_days_are_counted_on_the_hospitals_clock_in_any_session(exams):
    # The clocks go back on 3 November, so these 30 days and 7 days are each an hour longer than usual.
    exams.exam("p/1", "2024-10-20 America/Chicago")
    exams.exam("p/2", "2024-11-19 America/Chicago", SMALL)
    exams.exam("q/1", "2024-11-01 America/Chicago", SMALL)
    exams.exam("q/2", "2024-11-08 America/Chicago", DVT, LEG)
    exams.query.write_text("SELECT 1 stay_id, 1 patient_id, now() admitted_at, now() discharged_at")
    for hospital, episodes, isolated in (("UTC", 3, 2), ("America/Chicago", 2, 0)):
        exams.succeed("db", "stays", exams.query, VTE_SOURCE_TIMEZONE=hospital)
        for session in ("UTC", "America/Chicago"):
            exams.sql(f"SET TimeZone = '{session}'")
            assert exams.value("SELECT count(*) FROM vte.vte_episode") == episodes
            assert exams.value("SELECT count(*) FROM vte.isolated_subsegmental_pe") == isolated


def test_yield_follows_reviews_and_the_sessions_months(exams):
    exams.exam("a", "2024-01-31 23:59:59")
    exams.exam("b", "2024-02-01 00:00", NO_PE)
    exams.exam("c", "2024-02-10", PE)
    exams.exam("unsigned", "2024-02-10", status="preliminary")
    exams.exam("leg", "2024-02-10", DVT, LEG)
    exams.review("c", pe_status="indeterminate")
    months = "SELECT month, exams, positive, indeterminate FROM vte.ctpa_yield ORDER BY 1"
    assert exams.sql(months) == [(date(2024, 1, 1), 1, 1, 0), (date(2024, 2, 1), 2, 0, 1)]
    exams.sql("SET TimeZone = 'America/Chicago'")
    assert exams.sql(months) == [(date(2024, 1, 1), 2, 1, 0), (date(2024, 2, 1), 1, 0, 1)]


def test_isolated_subsegmental_pe(exams):
    others = {
        "alone": None,
        "cleared": ("2024-03-02", NO_DVT, LEG),
        "dvt": ("2024-03-08", DVT, LEG),
        "dvt_before": ("2024-02-23", DVT, LEG),
        "dvt_later": ("2024-03-08 00:00:01", DVT, LEG),
        "dvt_unsigned": ("2024-03-02", DVT, LEG, "preliminary"),
        "dvt_chronic": ("2024-03-02", "IMPRESSION: Chronic thrombus in the left popliteal vein.", LEG),
        "lobar": ("2024-03-08", PE),
        "repeated": ("2024-03-20", SMALL),
        "residue": ("2024-01-31", PE),
        "recurred": ("2024-01-30 23:59:59", PE),
    }
    for patient, other in others.items():
        exams.exam(patient, "2024-03-01", SMALL)
        if other:
            exams.exam(f"{patient}/other", *other)
    exams.exam("unsigned", "2024-03-01", SMALL, status="preliminary")
    exams.exam("undated", None, SMALL)
    exams.exam("known", "2024-03-01", "IMPRESSION: Unchanged subsegmental pulmonary embolism.")
    exams.exam("same_exam", "2024-03-01", f"{SMALL} Acute thrombus in the left subclavian vein.")
    exams.exam("overcalled", "2024-03-01", SMALL)
    exams.exam("lowered", "2024-03-01", PE)
    exams.review("overcalled", pe_status="negative")
    exams.review("lowered", pe_status="positive", pe_location="subsegmental")

    def found(relation):
        return dict(exams.sql(f"SELECT report_id, dvt_excluded FROM vte.{relation}"))

    isolated = {"alone", "cleared", "dvt_later", "dvt_unsigned", "dvt_chronic", "repeated", "recurred", "lowered"}
    assert found("isolated_subsegmental_pe") == {report: report == "cleared" for report in isolated}
    assert set(found("subsegmental_pe(allow_dvt => true)")) - isolated == {"dvt", "dvt_before", "same_exam"}
    narrow = set(found("subsegmental_pe(nearby => '1 day', gap => '10 days')"))
    assert narrow - isolated == {"dvt", "dvt_before", "lobar", "residue", "repeated/other"}
