import json
from datetime import UTC, datetime

import pytest

REPORTS = [
    {"report_id": "007", "text": "No embolus."},
    {"report_id": "b", "text": "100% patent: C:\\veins\t'ok'\r\n\\.\n\\N"},
]


@pytest.fixture
def load(settings, vte_here, tmp_path):
    def call(rows, **variables):
        path = tmp_path / "reports.jsonl"
        path.write_text("".join(json.dumps(row) + "\n" for row in rows))
        return vte_here("load", path, **variables)

    return call


def stored(warehouse, columns):
    return warehouse.exec_driver_sql(f"select {columns} from vte_source.report order by report_id").all()


def test_reports_without_patient_or_time_get_no_invented_time(load, warehouse):
    assert "2 new" in load(REPORTS).stdout
    assert stored(warehouse, "report_id, patient_id, exam_time, text") == [
        (row["report_id"], row["report_id"], None, row["text"]) for row in REPORTS
    ]


def test_a_blank_patient_is_not_taken_for_the_patient_with_the_reports_number(load, warehouse):
    load([{"report_id": 1, "patient_id": 2, "text": "No embolus."}, {"report_id": 2, "patient_id": "", "text": "PE."}])
    assert stored(warehouse, "patient_id") == [("2",), (None,)]
    load([{"report_id": 2, "text": "Acute PE."}])
    assert stored(warehouse, "patient_id") == [("2",), (None,)]


def test_loading_again_rewrites_only_the_edited_report(load, warehouse):
    load(REPORTS)
    before = stored(warehouse, "xmin::text, text")
    assert "0 new reports; 0 changed, 2 unchanged" in load(REPORTS).stdout
    assert stored(warehouse, "xmin::text, text") == before
    assert "0 new reports; 1 changed, 1 unchanged" in load([REPORTS[0], {"report_id": "b", "text": "Clot."}]).stdout
    after = stored(warehouse, "xmin::text, text")
    assert (after[0], after[1].text) == (before[0], "Clot.")


def test_an_id_that_lost_its_zeros_does_not_load_the_report_twice(load):
    load(REPORTS)
    assert "line 1 is a report that is already loaded" in load([REPORTS[0] | {"report_id": 7}]).stderr
    assert "1 new" in load([{"report_id": 7, "text": "Another report."}]).stdout


def test_a_column_that_the_file_lacks_keeps_its_value(load, warehouse):
    load([REPORTS[0] | {"patient_id": "p", "status": "P", "exam_name": "CTPA"}])
    load([REPORTS[0] | {"status": None}])
    assert stored(warehouse, "patient_id, status, exam_name") == [("p", None, "CTPA")]


@pytest.mark.parametrize("written", ["2024-01-31 09:00", "2024/01/31 09:00:00", "2024-01-31T08:00:00Z"])
def test_a_time_without_a_zone_is_in_the_source_zone(load, warehouse, written):
    load([REPORTS[0] | {"exam_time": written}], VTE_SOURCE_TIMEZONE="Europe/Paris")
    assert stored(warehouse, "exam_time") == [(datetime(2024, 1, 31, 8, tzinfo=UTC),)]


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ({"report_id": "007", "text": "SECRET"}, "same report_id"),
        ({"text": "SECRET"}, "needs a report_id"),
        ({"report_id": "c", "text": "SECRET", "exam_time": "01/02/2024"}, "year first"),
        ({"report_id": "c", "text": "", "patient_id": "SECRET\0"}, "NUL"),
    ],
)
def test_a_bad_row_is_named_and_nothing_is_loaded(load, warehouse, row, cause):
    load(REPORTS[1:])
    refused = load([REPORTS[0], row])
    assert refused.returncode == 3
    assert cause in refused.stderr and "line 2" in refused.stderr and "SECRET" not in refused.stderr
    assert stored(warehouse, "report_id") == [("b",)]


def test_repeated_rows_and_nul_text_do_not_stop_the_rest(load, warehouse):
    loaded = load([REPORTS[0], REPORTS[0], {"report_id": "n", "text": "N\0o\0"}])
    assert "line 3" in loaded.stderr
    assert stored(warehouse, "report_id, text") == [("007", "No embolus."), ("n", None)]


def test_a_site_with_its_own_source_is_not_written_to(load, warehouse):
    assert load(REPORTS, VTE_SOURCE_QUERY="omop").returncode == 4
    assert warehouse.exec_driver_sql("select to_regnamespace('vte_source')").scalar() is None


def test_an_account_without_the_rights_is_told_so(load, settings, warehouse):
    warehouse.exec_driver_sql("create role may_not_load login")
    refused = load(REPORTS, VTE_WAREHOUSE_URL=settings.warehouse_url.replace("//vte@", "//may_not_load@"))
    assert refused.returncode == 4 and "right to create schemas" in refused.stderr
