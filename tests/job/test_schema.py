"""Migrations, the comments, and the review that report_label lays over a label."""

import re
from typing import get_args

import pytest

from jobs.databases.connections import warehouse_url
from jobs.errors import SettingsError
from jobs.pipeline import lifecycle
from jobs.settings import load_settings
from jobs.warehouse import migrate as migrations
from jobs.warehouse.database import open_warehouse
from jobs.warehouse.reviews import published_report, reviewed_reports
from tests.job.hospital import CORRECTION, DVT, NO_PE, PE
from vte_models import labels

DOMAINS = {
    "status": labels.Status,
    "chronicity": labels.Chronicity,
    "pe_location": labels.PeLocation,
    "side": labels.Side,
    "extremity": labels.Extremity,
    "dvt_level": labels.DvtLevel,
    "dvt_class": labels.DvtClass,
    "exam_type": labels.ExamType,
    "decided_by": labels.DecidedBy,
    "section": labels.Section,
    "finding_kind": labels.FindingKind,
    "assertion": labels.Assertion,
}


@pytest.fixture
def connection(settings):
    with open_warehouse(warehouse_url(settings)) as connection:
        yield connection


def test_every_column_has_a_comment_and_the_value_sets_are_the_labellers(site, connection):
    migrations.migrate(connection)
    assert not site.sql(
        "SELECT relname, attname FROM pg_class c JOIN pg_attribute a ON attrelid = c.oid AND attnum > 0 "
        "WHERE relnamespace = 'vte'::regnamespace AND relkind IN ('r', 'v') "
        "AND (col_description(c.oid, attnum) IS NULL OR obj_description(c.oid) IS NULL)"
    )
    for domain, values in DOMAINS.items():
        allowed = site.value(
            "SELECT pg_get_constraintdef(oid) FROM pg_constraint WHERE contypid = to_regtype(:name)",
            name=f"vte.{domain}",
        )
        assert allowed.split("'")[1::2] == list(get_args(values))


def test_each_migration_keeps_the_rows_of_the_tables_before_it(site, connection):
    site.add("a", PE)
    site.add("b", DVT)
    site.add("c", "")
    site.run()
    site.edit("a", text=NO_PE)
    site.run()
    published = site.contents(), site.history(), site.labels()

    site.sql("ALTER SCHEMA vte RENAME TO filled")
    filled = {"migration", "clock"}
    for version in range(1, len(migrations.migrations()) + 1):
        migrations.migrate(connection, up_to=version)
        tables = "SELECT relname FROM pg_class WHERE relnamespace = 'vte'::regnamespace AND relkind = 'r' ORDER BY oid"
        for table in [table for (table,) in site.sql(tables) if table not in filled]:
            site.sql(
                f"INSERT INTO vte.{table} OVERRIDING SYSTEM VALUE "
                f"SELECT (jsonb_populate_record(NULL::vte.{table}, to_jsonb(t))).* FROM filled.{table} t"
            )
            filled.add(table)
    assert (site.contents(), site.history(), site.labels()) == published


@pytest.fixture
def first_release(site, monkeypatch):
    """A warehouse with labels and history, at schema version 10."""
    released = migrations.migrations()[:10]
    with monkeypatch.context() as patch:
        patch.setattr(migrations, "migrations", lambda: released)
        patch.setattr(lifecycle, "set_clock", lambda *_: None)
        site.add("a", PE)
        site.add("b", DVT)
        site.add("c", "")
        site.add("d", "IMPRESSION: Possible subsegmental pulmonary embolism.", patient_id="p2")
        site.run()
        site.edit("a", text=NO_PE)
        site.run()


def test_only_a_command_that_publishes_upgrades_the_schema(site, first_release, new_rules, tmp_path):
    for command, shown in [
        (["backfill", "--rules-only", "--dry-run"], "4 stale"),
        (["backfill", "--rules-only", "--preview"], "3 would stay"),
        (["status"], "1 awaiting review"),
        (["report", "--out", tmp_path / "summary.html"], "Reports counted: 3"),
        (["explain", "b"], "popliteal"),
    ]:
        assert shown in site.succeed(*command, **new_rules).stdout
        assert site.value("SELECT max(version) FROM vte.migration") == 10
    assert "Upgraded schema vte from version 10" in site.succeed("run", "--rules-only").stderr


def test_a_warehouse_of_the_first_release_upgrades_whole(site, first_release, connection):
    site.sql(
        "INSERT INTO vte.review (report_id, text_hash, reviewer, pe_status) "
        "SELECT report_id, text_hash, 'reader 1', 'positive' FROM vte.report_label WHERE report_id = 'a'"
    )
    site.sql("CREATE VIEW ours AS SELECT * FROM vte.report_label JOIN vte.vte_episode USING (patient_id)")
    assert site.value("SELECT max(version) FROM vte.migration") == 10
    names = site.sql("SELECT table_name FROM information_schema.tables WHERE table_schema = 'vte'")

    def everything():
        relations = ["ours", *(f"vte.{name}" for (name,) in names if name != "migration")]
        return {name: site.sql(f"SELECT t::text FROM {name} t ORDER BY 1") for name in relations}

    before = everything()
    migrations.migrate(connection)
    assert site.value("SELECT max(version) FROM vte.migration") == len(migrations.migrations())
    assert everything() == before
    for view in ("review_queue", "isolated_subsegmental_pe"):
        assert site.sql(f"SELECT report_id FROM vte.{view}") == [("d",)]
    assert site.run().scored == 0


def test_a_later_migration_leaves_the_sites_stays_alone():
    assert not [name for name, sql in migrations.migrations()[13:] if re.search(r"VIEW.* vte\.stay\b|reset_stays", sql)]


def test_a_failed_migration_changes_nothing_and_an_older_program_refuses_a_newer_schema(site, connection, monkeypatch):
    site.add("a", PE)
    site.run()
    known = migrations.migrations()
    added = ("next.sql", "ALTER TABLE vte.machine_label ADD extra int NOT NULL DEFAULT 5")
    with monkeypatch.context() as later_release:
        later_release.setattr(migrations, "migrations", lambda: [*known, added, ("bad.sql", "SELECT nonsense")])
        with pytest.raises(SettingsError, match="nonsense"):
            migrations.migrate(connection)
        assert site.value("SELECT max(version) FROM vte.migration") == len(known)
        later_release.setattr(migrations, "migrations", lambda: [*known, added])
        migrations.migrate(connection)
    assert site.sql("SELECT report_id, extra FROM vte.machine_label") == [("a", 5)]

    for command in (["run", "--rules-only"], ["status"]):
        result = site.vte(*command)
        assert result.returncode == 4
        assert "Upgrade vte-labeller" in result.stderr


def test_a_review_overrides_the_machine_until_the_text_changes(site):
    site.add("missed", NO_PE)
    site.add("overcalled", PE)
    site.add("note", "ADDENDUM: Discussed with the ward.", addendum_to="overcalled")
    site.run()
    review = "INSERT INTO vte.review (report_id, text_hash, reviewer, pe_status, dvt_status, dvt_extremity) "
    site.sql(review + "VALUES ('missed', md5(:text)::uuid, 'reader 1', NULL, 'positive', 'lower')", text=NO_PE)
    site.sql(
        review
        + "SELECT report_id, text_hash, 'reader 1', 'negative', NULL, NULL FROM vte.report_label WHERE pe_present"
    )
    shown = "row(pe_present, pe_side, dvt_present, dvt_side, dvt_level, dvt_class, decided_by)::text"
    reviewed = {"missed": "(f,,t,unspecified,unspecified,lower,reviewer)", "overcalled": "(f,,f,,,none,reviewer)"}
    assert site.labels(shown) == reviewed

    missed, overcalled = reviewed_reports(load_settings())
    assert (missed["text"], missed["dvt_status"], "pe_status" in missed) == (NO_PE, "positive", False)
    assert overcalled["addenda"] == ["ADDENDUM: Discussed with the ward."]
    assert published_report(load_settings(), "note")["text"] == PE
    assert published_report(load_settings(), "unknown") is None

    site.edit("missed", patient_id="p2")
    site.edit("note", text=CORRECTION)
    assert [report["report_id"] for report in reviewed_reports(load_settings())] == ["missed"]
    site.run()
    assert site.labels(shown)["missed"] == reviewed["missed"]
    assert site.labels("decided_by")["overcalled"] == "rules"
