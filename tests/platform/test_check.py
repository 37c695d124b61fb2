import pytest
from sqlalchemy import make_url


def failures(ran):
    return {line.split()[1]: line for line in ran.stdout.splitlines() if line.startswith("FAILED")}


def test_all_is_well_and_nothing_is_written(load, model, spark, vte_here, warehouse):
    load()
    ran = vte_here("check")
    assert ran.returncode == 0, ran.stdout + ran.stderr
    assert all(words in ran.stdout for words in (model.version, "1 empty_text", "a worker labelled", "Ready"))
    assert warehouse.exec_driver_sql("select to_regnamespace('vte')").scalar() is None


def test_every_fault_is_named_at_once(settings, vte_here):
    ran = vte_here("check", "--no-spark")
    found = failures(ran)
    assert (ran.returncode, set(found)) == (4, {"source", "model"})
    assert "vte load" in found["source"] and "vte train" in found["model"] and "--rules-only" in found["model"]


def test_wrong_settings_do_not_hide_the_other_faults(settings, vte_here, home):
    wrong = {"VTE_SOURCE_TIMEZONE": "Mars", "VTE_BATCH_SIZE": 0, "VTE_WINDOW_DAY": 3}
    ran = vte_here("check", "--no-spark", **wrong)
    assert (ran.returncode, set(failures(ran))) == (4, {"settings", "source", "model"})
    assert all(name in ran.stdout for name in ("source_timezone", "batch_size", "VTE_WINDOW_DAYS"))

    ran = vte_here("check", "--no-spark", VTE_WAREHOUSE_URL="", VTE_WAREHOUSE_URI=settings.warehouse_url)
    assert "skipped warehouse" in ran.stdout and not (home / "postgres").exists()


def test_the_embedded_warehouse_is_not_shown_as_a_port(postgres, vte_here, tmp_path):
    embedded = {"VTE_HOME": postgres.folder.parent, "VTE_SOURCE_QUERY": tmp_path / "none.sql"}
    embedded["VTE_SOURCE_QUERY"].write_text("select 1 report_id, 2 patient_id, null exam_time, '' as text limit 0")
    vte_here("run", "--rules-only", **embedded)
    for command in (["check", "--no-spark"], ["status"]):
        shown = vte_here(*command, **embedded).stdout
        assert "embedded" in shown and "5432" not in shown


def test_a_warehouse_that_is_down(vte_here, tmp_path):
    ran = vte_here("check", "--no-spark", VTE_WAREHOUSE_URL=f"postgresql://u:MARKER@localhost/d?host={tmp_path}")
    assert ran.returncode == 5 and "Cannot connect" in failures(ran)["warehouse"]
    assert "MARKER" not in ran.stdout + ran.stderr


def test_an_account_that_cannot_write(settings, warehouse, vte_here):
    warehouse.exec_driver_sql("create role onlooker login")
    url = make_url(settings.warehouse_url).set(username="onlooker")
    assert "may not write" in failures(vte_here("check", "--no-spark", VTE_WAREHOUSE_URL=url))["warehouse"]


@pytest.mark.parametrize(
    ("query", "cause"),
    [
        ("select 1 as report_id, 'MARKER' as text", "lacks patient_id, exam_time"),
        ("select 1 report_id, 2 patient_id, now() exam_time, 'MARKER' as text where false", "no rows"),
        ("select 1 report_id, null patient_id, null exam_time, 'MARKER' as text", "missing_patient_id"),
        (
            "select 1 report_id, 2 patient_id, null exam_time, 'MARKER' as text from generate_series(1, 3)",
            "duplicate_report_id",
        ),
        ("select 1 report_id, 2 patient_id, now() exam_time, 'MARKER' as text", "same rows each time"),
        ("select 1 report_id, 2 patient_id, t exam_time, t as text from unnest(array['MARKER']) t", "exam_time"),
    ],
)
def test_a_source_query_that_would_lose_the_night(settings, vte_here, tmp_path, query, cause):
    (tmp_path / "ours.sql").write_text(query)
    ran = vte_here("check", "--no-spark", "--rules-only", VTE_SOURCE_QUERY=tmp_path / "ours.sql")
    assert ran.returncode == 4 and cause in failures(ran)["source"]
    assert "MARKER" not in ran.stdout + ran.stderr
