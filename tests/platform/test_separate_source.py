"""The source is another database, read with an account that can only SELECT, through SQL as a site writes it."""

import getpass
import os
import shutil
import subprocess
import tempfile
from datetime import UTC, datetime
from pathlib import Path

import pytest
from sqlalchemy import make_url

from jobs.databases.connections import connect

PASSWORD = "p@ss:MARKER/%"
TABLE = (
    "create table result (acc integer primary key, mrn varchar(20), done {}, stat char(1), prior integer, body text)"
)
ROWS = """insert into result values
    (1, '007', '2024-07-01 09:30:00', 'F', null, 'IMPRESSION: Acute pulmonary embolism – 100% occlusive.'),
    (2, '008', '2024-01-02 09:30:00', 'P', null, 'IMPRESSION: No pulmonary embolism.'),
    (3, '009', '2024-01-03 09:30:00', 'F', null, 'IMPRESSION: No pulmonary embolism.')"""
QUERY = """-- Ours: 100% of results; don't edit.
with signed as (select * from result where mrn like '0%' and stat <> ':x')
select acc as {q}Report_ID{q}, mrn as {q}PATIENT_ID{q}, done as exam_time, stat as status, prior as addendum_to,
    body as {q}Text{q}  /* see ticket: 12; */
from signed order by done;
-- the end"""


@pytest.fixture
def mariadb(wait_for):
    server = shutil.which("mariadbd", path=f"{os.environ['PATH']}:/usr/sbin")
    if not server and not os.environ.get("CI"):
        pytest.skip("MariaDB is not installed")
    with tempfile.TemporaryDirectory(dir="/tmp") as folder:
        options = [
            "--no-defaults",
            f"--datadir={folder}/data",
            f"--user={getpass.getuser()}",
            "--innodb-log-file-size=4M",
        ]
        install = ["mariadb-install-db", *options, "--auth-root-authentication-method=normal", "--skip-test-db"]
        subprocess.run(install, check=True, capture_output=True)
        serve = [server, *options, "--skip-networking", f"--socket={folder}/socket"]
        with subprocess.Popen(serve, stderr=subprocess.DEVNULL) as process:
            try:
                wait_for(Path(folder, "socket").exists)
                url = make_url(f"mariadb+pymysql://root@localhost?unix_socket={folder}/socket")
                with connect(url).execution_options(isolation_level="AUTOCOMMIT", no_parameters=True) as owner:
                    for statement in (
                        "create database ris character set utf8mb4",
                        "use ris",
                        TABLE.format("datetime"),
                        f"create user reader@localhost identified by '{PASSWORD}'",
                        "grant select on ris.result to reader@localhost",
                    ):
                        owner.exec_driver_sql(statement)
                    yield owner, url.set("mysql", "reader", PASSWORD, database="ris"), "`"
            finally:
                process.terminate()


@pytest.fixture
def postgresql(new_database):
    url = make_url(new_database())
    with connect(url).execution_options(isolation_level="AUTOCOMMIT", no_parameters=True) as owner:
        owner.exec_driver_sql(f"""
            {TABLE.format("timestamp")};
            create role reader_{url.database} login password '{PASSWORD}';
            alter role reader_{url.database} set default_transaction_read_only = on;
            revoke temp on database {url.database} from public;
            grant select on result to reader_{url.database}
        """)
        yield owner, url.set(username=f"reader_{url.database}", password=PASSWORD), '"'


@pytest.fixture(params=["postgresql", "mariadb"])
def source(request, settings, tmp_path, monkeypatch):
    owner, url, quote = request.getfixturevalue(request.param)
    owner.exec_driver_sql(ROWS)
    (tmp_path / "ours.sql").write_text(QUERY.format(q=quote))
    monkeypatch.setenv("VTE_SOURCE_URL", url.render_as_string(hide_password=False))
    monkeypatch.setenv("VTE_SOURCE_QUERY", str(tmp_path / "ours.sql"))
    monkeypatch.setenv("VTE_SOURCE_TIMEZONE", "Europe/London")
    return owner


def test_changes_in_the_source_reach_the_labels(source, spark, vte_here, labels, warehouse):
    def run(*arguments):
        ran = vte_here(*arguments, "--rules-only")
        assert ran.returncode == 0, ran.stdout + ran.stderr
        assert "MARKER" not in ran.stdout + ran.stderr

    run("check")
    run("run")
    assert labels("patient_id, exam_time, report_status, pe_status") == {
        "1": ("007", datetime(2024, 7, 1, 8, 30, tzinfo=UTC), "final", "positive"),
        "2": ("008", datetime(2024, 1, 2, 9, 30, tzinfo=UTC), "preliminary", "negative"),
        "3": ("009", datetime(2024, 1, 3, 9, 30, tzinfo=UTC), "final", "negative"),
    }
    run("run")
    source.exec_driver_sql("update result set stat = 'W' where acc = 3")
    source.exec_driver_sql("insert into result values (4, '008', '2024-01-04', 'F', 2, 'Acute pulmonary embolism.')")
    run("run")
    assert labels("pe_status, run_id") == {"1": ("positive", 1), "2": ("positive", 3)}
    assert warehouse.exec_driver_sql("select planned from vte.run where run_id = 2").scalar() == 0

    stranger = make_url(os.environ["VTE_SOURCE_URL"]).set(username="stranger").render_as_string(hide_password=False)
    refused = vte_here("run", "--rules-only", VTE_SOURCE_URL=stranger)
    assert refused.returncode and "stranger" in refused.stderr and "MARKER" not in refused.stderr
