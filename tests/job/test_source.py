"""A site's SQL as written, in PostgreSQL and (by way of SQLite) in a database that gets only plain SQL."""

import sqlite3
from contextlib import closing
from datetime import UTC, datetime

import pytest
from sqlalchemy import make_url

from jobs.databases.connections import connect, warehouse_url
from jobs.errors import SettingsError
from jobs.settings import load_settings
from jobs.source import open_source
from jobs.source.query import parse_query
from jobs.source.rows import read_time
from tests.job.hospital import CORRECTION, NO_PE, PE

AS_WRITTEN = r"""
-- 100% of the exams; as of 08:00, by the site's own :definition
/* outer /* inner; */ it's still a comment */
WITH exam AS (SELECT * FROM orders WHERE title LIKE '%CT%' OR title = ':x;%s')
SELECT DISTINCT ON (id)
    id AS "Report_ID", mrn::int AS "PATIENT_ID", taken AS Exam_Time, $tag$a;'b$tag$ AS "exam_name",
    replace(body, '\.br\', E'\n') AS "Text", 'unused' AS other
FROM exam
ORDER BY id, version DESC;  -- the latest version; nothing follows
"""


def test_a_query_works_as_written(site):
    site.sql("CREATE TABLE orders (id bigint, version int, mrn text, taken timestamptz, title text, body text)")
    for version, body in enumerate([NO_PE, PE.replace("\n", "\\.br\\")]):
        site.sql(
            "INSERT INTO orders VALUES (9007199254740993, :v, '07', '2024-07-01 12:00+02', 'CT', :b)", v=version, b=body
        )
    site.query.write_text(AS_WRITTEN)
    site.run(VTE_SOURCE_TIMEZONE="America/New_York")
    assert site.sql("SELECT report_id, patient_id, exam_time, exam_name, pe_status FROM vte.report_label") == [
        ("9007199254740993", "7", datetime(2024, 7, 1, 10, tzinfo=UTC), "a;'b", "positive")
    ]


def test_another_make_of_database_with_its_own_fingerprint(site, tmp_path):
    path = tmp_path / "ris.db"
    site.query.write_text("SELECT * FROM ris WHERE TEXT NOT LIKE '%?:skip%'; -- done")
    variables = {"VTE_SOURCE_URL": f"sqlite:///{path}", "VTE_SOURCE_TIMEZONE": "America/New_York"}
    with closing(sqlite3.connect(path, isolation_level=None)) as ris:
        ris.execute("CREATE TABLE ris (REPORT_ID int, PATIENT_ID, EXAM_TIME, TEXT, ADDENDUM_TO real, FINGERPRINT)")
        rows = [
            (1, 'a,"b"\n\\.\n', "2024-07-01 12:00", NO_PE, None, "v1"),
            (2, 5, "2024-07-02", CORRECTION, 1, None),
            (3, 5, "2024-01-01 12:00+01:00", PE.encode(), None, None),
            (4, 5, None, "No pulmonary\0 embolism.", None, None),
            (5, 5, None, NO_PE, None, "v1"),
            (6, 5, "01/02/2024", PE, None, None),
        ]
        ris.executemany("INSERT INTO ris VALUES (?, ?, ?, ?, ?, ?)", rows)
        site.run(**variables)
        assert site.sql("SELECT report_id, patient_id, exam_time, pe_present FROM vte.report_label ORDER BY 1") == [
            ("1", 'a,"b"\n\\.\n', datetime(2024, 7, 1, 16, tzinfo=UTC), True),
            ("3", "5", datetime(2024, 1, 1, 11, tzinfo=UTC), True),
            ("5", "5", None, False),
        ]
        assert (site.states()["2"], site.states()["4"]) == ("merged 1", "rejected nul_byte")
        assert site.states()["6"] == "rejected unreadable_exam_time"

        ris.execute("UPDATE ris SET TEXT = ? WHERE REPORT_ID = 5", [PE])
        assert site.run(**variables).planned == 0, "the site's fingerprint stands for the text"
        ris.execute("UPDATE ris SET FINGERPRINT = 'v2' WHERE REPORT_ID = 5")
        ris.execute("UPDATE ris SET TEXT = ? WHERE REPORT_ID = 3", [NO_PE])
        site.run(**variables)
        assert site.labels() == {"1": "positive", "3": "negative", "5": "positive"}


def test_ids_that_another_database_takes_for_one_or_stores_as_bytes(site, tmp_path, monkeypatch):
    path = tmp_path / "ris.db"
    site.query.write_text("SELECT * FROM ris")
    monkeypatch.setenv("VTE_SOURCE_URL", f"sqlite:///{path}")
    with closing(sqlite3.connect(path, isolation_level=None)) as ris:
        ris.execute("CREATE TABLE ris (report_id text COLLATE NOCASE, patient_id, exam_time, text)")
        ris.executemany("INSERT INTO ris VALUES (?, 'p', NULL, ?)", [("a", PE), ("A", NO_PE)])
        far_apart = ["a", *map(str, range(1000)), "A"]
        fetched = open_source(load_settings()).fetch(far_apart)
        assert [(row.report_id, row.text) for row in fetched] == [("a", PE), ("A", NO_PE)]

        ris.executemany("UPDATE ris SET patient_id = ? WHERE text = ?", [(b"\xfe", PE), (b"\xff", NO_PE)])
        result = site.vte("run", "--rules-only")
        assert (result.returncode, "HEX()" in result.stderr) == (4, True)


def test_text_stored_as_bytes_and_a_date_for_a_time(site):
    site.query.write_text(
        "SELECT report_id, patient_id, exam_time::date AS exam_time, 1 AS fingerprint, "
        r"convert_to(text, 'utf8') || CASE report_id WHEN 'nul' THEN '\x00'::bytea ELSE '' END AS text FROM report"
    )
    site.add("fine", PE)
    site.add("nul", PE)
    site.run()
    assert site.states() == {"fine": "labelled", "nul": "rejected nul_byte"}
    assert site.labels("exam_time") == {"fine": datetime(2024, 3, 1, tzinfo=UTC)}


def test_times_and_statuses_in_text_columns_are_read_as_in_any_other_database(site):
    site.query.write_text("SELECT report_id, patient_id, exam_name::varchar AS exam_time, status, text FROM report")
    site.add("dated", exam_name="2024-02-01 09:00", status="F\r")
    site.add("blank", exam_name=" ")
    site.run()
    assert site.labels("exam_time") == {"dated": datetime(2024, 2, 1, 9, tzinfo=UTC), "blank": None}

    site.add("zeros", exam_name="0000-00-00 00:00:00")
    site.add("ambiguous", exam_name="01/02/2024")
    site.add("impossible", exam_name="2023-02-29")
    site.edit("blank", exam_name="pending")
    site.run()
    bad = dict.fromkeys(["ambiguous", "impossible", "blank"], "rejected unreadable_exam_time")
    assert site.states() == bad | dict.fromkeys(["dated", "zeros"], "labelled")
    assert site.run().planned == 0
    site.edit("impossible", exam_name=None)
    assert site.run().labelled == 1


def test_hl7_times_are_read_and_a_placeholder_year_is_no_date(site):
    site.query.write_text("SELECT report_id, patient_id, exam_name AS exam_time, text FROM report")
    for written in ("202402011330", "20240201083000-0500", "9999-12-31 23:59:59"):
        site.add(written, exam_name=written)
    site.run()
    assert set(site.labels("exam_time").values()) == {datetime(2024, 2, 1, 13, 30, tzinfo=UTC), None}
    assert read_time("20240201083000-0500") == datetime(2024, 2, 1, 13, 30, tzinfo=UTC)


def test_an_addendum_of_another_patient_sends_the_report_to_review(site):
    site.add("a")
    site.add("note", PE, addendum_to="a", patient_id="p2")
    site.run()
    assert site.labels("review_reason") == {"a": "other_patient"}


def test_one_stray_byte_in_a_database_with_no_encoding_stops_nothing(site, settings):
    url = make_url(settings.warehouse_url)
    url = url.set(database=f"{url.database}_ascii")
    site.sql(f"CREATE DATABASE {url.database} ENCODING 'SQL_ASCII' TEMPLATE template0")
    site.query.write_text(rf"SELECT 1 report_id, 2 patient_id, NULL exam_time, E'{PE} 5 \xb5m.' AS text")
    site.run(VTE_SOURCE_URL=url.render_as_string())
    assert site.labels() == {"1": "positive"}


def test_the_source_cannot_write(site):
    site.add("a")
    site.sql("CREATE FUNCTION tidy() RETURNS int LANGUAGE sql AS 'DELETE FROM report; SELECT 1'")
    site.query.write_text("SELECT * FROM report WHERE tidy() = 1")
    assert "read-only" in site.vte("run", "--rules-only").stderr
    assert site.value("SELECT count(*) FROM report") == 1


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ("-- nothing yet", "is empty"),
        ("SELECT 1; SELECT 2", "more than one statement"),
        ("SELECT 1 /* never", "never closed"),
        ("SELECT * FROM nowhere", '"nowhere" does not exist'),
        ("SELECT report_id, patient_id, exam_time, text, status AS report_status FROM report", "Name it status"),
        ("SELECT report_id, text FROM report", "lacks patient_id, exam_time"),
        ('SELECT *, text AS "TEXT" FROM report', "two columns named text"),
    ],
)
def test_a_wrong_query_is_named(site, query, message):
    site.query.write_text(query)
    with pytest.raises(SettingsError, match=message):
        open_source(load_settings())


def test_a_source_locked_for_reloading_is_worth_another_try_and_a_misspelt_option_is_not(site, settings):
    impatient = f"{settings.warehouse_url}&options=-clock_timeout=1"
    with connect(warehouse_url(settings)) as reloading:
        reloading.exec_driver_sql("TRUNCATE report")
        assert site.vte("stage", "plan", "--rules-only", VTE_SOURCE_URL=impatient).returncode == 5
    misspelt = site.vte("stage", "plan", "--rules-only", VTE_SOURCE_URL=f"{settings.warehouse_url}&pasword=MARKER")
    assert misspelt.returncode == 4 and "option" in misspelt.stderr and "MARKER" not in misspelt.stderr


def test_for_sql_server_with_moves_out_of_the_subquery_and_order_by_is_counted_off(site):
    sql = ";WITH a AS (SELECT 2 AS n UNION SELECT 1), b AS (SELECT n FROM a) SELECT n FROM b ORDER BY n; -- select"
    query = parse_query(sql, "mssql")
    assert query.body == "SELECT n FROM b ORDER BY n\nOFFSET 0 ROWS"
    assert site.sql(query.select("n")) == [(1,), (2,)], "the same text is standard SQL"
    for untouched in (
        "SELECT TOP 5 [order; it's] FROM a ORDER BY 1",
        "SELECT rank() OVER (ORDER BY n) FROM a WITH (NOLOCK)",
    ):
        assert parse_query(untouched, "mssql").select("*") == f"SELECT * FROM (\n{untouched}\n) site"


def test_mysql_strings_and_comments():
    sql = r"SELECT 'it\'s; fine', `a;b`, 1--1 FROM t"
    assert parse_query(f"# it's\n{sql}; # done", "mariadb").body == sql


def test_a_scan_that_breaks_off_is_not_taken_for_a_complete_one(site):
    site.add_many(3)
    site.query.write_text("SELECT * FROM report WHERE 1 / length(text) >= 0")
    site.run()
    site.edit("r3", text="")
    result = site.vte("run", "--rules-only")
    assert (result.returncode, "DivisionByZero" in result.stderr) == (4, True)
    assert len(site.labels()) == 3
