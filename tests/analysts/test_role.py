"""The analysts' role, tried by logging in as a member, and the data dictionary."""

from pathlib import Path
from uuid import uuid4

import pytest
from sqlalchemy import make_url, text
from sqlalchemy.exc import DBAPIError

from jobs.databases.connections import connect, warehouse_url
from jobs.warehouse import migrate
from jobs.warehouse.loading import load_reports
from tests.job.hospital import PE


@pytest.fixture
def account(warehouse):
    """Makes a login. Roles belong to the whole server, so each has a name of its own."""

    def create(prefix="user"):
        name = f"{prefix}_{uuid4().hex[:8]}"
        warehouse.execute(text(f'CREATE ROLE "{name}" LOGIN'))
        return name

    return create


def log_in(settings, name):
    return connect(warehouse_url(settings).set(username=name)).execution_options(isolation_level="AUTOCOMMIT")


def test_a_member_reads_labels_but_no_text_and_changes_nothing(exams, settings, account, monkeypatch):
    exams.exam("p", "2024-01-05")
    load_reports(settings, [("line 1", {"report_id": "p", "text": "words"})])
    exams.sql("CREATE TABLE note_nlp AS SELECT 'words' AS snippet; CREATE TABLE vte.ours AS SELECT 'words' AS text")
    exams.sql("CREATE TABLE visit AS SELECT 1 stay_id, 'p' patient_id, date '2024-01-01' admitted_at")
    member, role = account("Ann O'Day"), f'Study "{uuid4().hex[:8]}" :a 5%'
    for _ in range(2):
        exams.succeed("db", "analysts", member, "--role", role)

    # What comes after the role was set up: the stays, a run in progress, and a later release.
    exams.query.write_text("SELECT *, NULL::date AS discharged_at FROM visit")
    exams.sql("DROP VIEW vte.stay")
    exams.succeed("db", "stays", exams.query)
    exams.plan()
    staging = [f"vte.{name}" for (name,) in exams.sql("SELECT tablename FROM pg_tables WHERE tablename ~ '^staging'")]
    later = [*migrate.migrations(), ("next.sql", "CREATE VIEW vte.added AS SELECT 1")]
    monkeypatch.setattr(migrate, "migrations", lambda: later)
    exams.plan()

    shipped = exams.sql(
        "SELECT oid::regclass::text FROM pg_class WHERE relnamespace = 'vte'::regnamespace "
        "AND relkind IN ('r', 'v') AND relname !~ '^staging|^ours'"
    )
    with log_in(settings, member) as analyst:
        counts = {name: analyst.scalar(text(f"SELECT count(*) FROM {name}")) for (name,) in shipped}
        assert counts["vte.report_label"] == counts["vte.hospital_associated_vte"] == counts["vte.added"] == 1
        assert analyst.scalar(text("SELECT count(*) FROM vte.hospital_associated('1 day')")) == 1
        assert staging
        for statement in (
            *(f"TABLE {name}" for name in ("vte_source.report", "note_nlp", "visit", "vte.ours", *staging)),
            "DELETE FROM vte.machine_label",
            "INSERT INTO vte.review SELECT * FROM vte.review",
            "CREATE TABLE vte.mine ()",
            "CALL vte.reset_stays()",
        ):
            with pytest.raises(DBAPIError, match="permission denied"):
                analyst.execute(text(statement))


def test_the_commands_that_only_read_work_with_a_read_only_account(site, settings, account, tmp_path):
    site.add("a", PE)
    site.run()
    member = account()
    as_member = {"VTE_WAREHOUSE_URL": make_url(settings.warehouse_url).set(username=member).render_as_string()}
    refused = site.vte("status", **as_member)
    assert (refused.returncode, "vte db analysts" in refused.stderr) == (4, True)

    site.succeed("db", "analysts", member, "--role", f"role_{member}")
    site.sql(f"ALTER ROLE {member} SET default_transaction_read_only = on; GRANT SELECT ON report TO {member}")
    for command in (["status"], ["report", "--out", tmp_path / "page.html"], ["explain", "a"], ["db", "dictionary"]):
        site.succeed(*command, **as_member)

    site.sql("DELETE FROM vte.migration WHERE version = (SELECT max(version) FROM vte.migration)")
    outdated = site.vte("status", **as_member)
    assert (outdated.returncode, "Run `vte run`" in outdated.stderr) == (4, True)


def test_an_account_that_cannot_create_roles_migrates_and_gets_the_sql(settings, warehouse, account, vte_here):
    owner, member, role = account(), account(), f"analyst_{uuid4().hex[:8]}"
    warehouse.execute(text(f"CREATE SCHEMA vte AUTHORIZATION {owner}"))
    url = make_url(settings.warehouse_url).set(username=owner).render_as_string()
    refused = vte_here("db", "analysts", member, "--role", role, VTE_WAREHOUSE_URL=url)
    assert refused.returncode == 4
    warehouse.execute(text(refused.stderr.partition("repeat the command:")[2]))
    assert vte_here("db", "analysts", member, "--role", role, VTE_WAREHOUSE_URL=url).returncode == 0
    with log_in(settings, member) as analyst:
        assert analyst.scalar(text("SELECT count(*) FROM vte.vte_episode")) == 0


def test_unknown_members_bad_names_and_roles_that_read_text_are_refused(exams, account):
    assert "no account named nobody" in exams.vte("db", "analysts", "nobody").stderr
    assert "allows no role" in exams.vte("db", "analysts", "--role", "public").stderr
    role = account()
    exams.sql(f"CREATE TABLE note (note_text text); GRANT SELECT ON note TO {role}")
    assert "can already read report text" in exams.vte("db", "analysts", "--role", role).stderr
    assert not exams.sql("TABLE vte.analyst_role")


def test_the_dictionary_is_current_and_whole(exams):
    written = exams.succeed("db", "dictionary").stdout
    page = Path(__file__).parents[2] / "docs" / "dictionary.md"
    assert written == page.read_text(), "Run `vte db dictionary > docs/dictionary.md` on a new warehouse."
    columns = exams.value("SELECT count(*) FROM information_schema.columns WHERE table_schema = 'vte'")
    assert written.partition("## Functions")[0].count("\n| `") == columns
    assert "|  |" not in written and "None" not in written
