"""Runs that are killed, overlap, lose their database or repeat a task."""

import itertools
import os
import random
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil
import pytest
from sqlalchemy import text

from jobs.databases.connections import connect, warehouse_url
from jobs.databases.embedded import EmbeddedServer
from jobs.settings import Settings, load_settings
from jobs.source import open_source
from jobs.spark.readers import LabellerSpec
from jobs.spark.task import ScoreTask
from jobs.warehouse.runs import read_batches
from tests.job.hospital import CORRECTION, DVT, NO_PE, PE, Site, wait_until
from vte_models.rules import RuleEngine

# Acts at the last step of publishing, when the labels and the findings have been written.
MID_PUBLISH = """
    CREATE FUNCTION interfere() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN {}; RETURN NULL; END $$;
    CREATE TRIGGER interfere AFTER INSERT ON vte.report_state EXECUTE FUNCTION interfere()
"""
KILL = MID_PUBLISH.format("PERFORM pg_terminate_backend(pg_backend_pid())")
STOP_INTERFERING = "DROP FUNCTION interfere CASCADE"


class Churn:
    """Changes the source at random. Each write gives its row a higher encounter_id, which so dates every label."""

    def __init__(self, site, late_connection, chance):
        self.site, self.late, self.chance = site, Site(late_connection, None, None), chance
        self.late.connection.commit()
        self.clock = itertools.count()
        self.deleted = []

    def step(self):
        live = [
            row for (row,) in self.site.sql("SELECT DISTINCT report_id FROM report WHERE report_id > '' ORDER BY 1")
        ]
        pick, now = self.chance.choice, next(self.clock)
        target = pick(live or ["none"])
        row = {"text": pick([PE, NO_PE, DVT, CORRECTION, ""]), "encounter_id": now}
        when = {"exam_time": f"2024-01-{self.chance.randint(1, 28):02}"}
        match pick(["add", "add", "addendum", "late", "commit", "edit", "edit", "edit", "delete", "revive", "bad"]):
            case "add":
                self.site.add(f"n{now}", **row, **when)
            case "addendum":
                self.site.add(f"n{now}", **row, **when, addendum_to=target)
            case "late":
                self.late.add(f"late{now}", **row, exam_time="2023-01-01")
            case "commit":
                self.late.connection.commit()
            case "edit":
                edits = [row, when, {"status": pick("PFDW")}, {"patient_id": f"p{now}"}, {"addendum_to": pick(live)}]
                self.site.edit(target, **pick(edits) | {"encounter_id": now})
            case "delete":
                self.site.delete(target)
                self.deleted.append(target)
            case "revive" if self.deleted:
                self.site.add(self.deleted.pop(), **row)
            case "bad":
                self.site.add(pick([None, target]), **row)


@pytest.mark.parametrize("seed", [1, 2])
def test_after_any_churn_kills_and_overlaps_the_labels_are_those_of_a_run_from_scratch(site, settings, seed):
    chance = random.Random(seed)
    site.add_many(15)
    site.run()
    consent = ("--confirm-withdrawals", "--accept-rejects")
    newest, open_runs, killed_at = {}, [], set()
    kills = itertools.cycle(["score", "check", "publish", "mid-publish", None, None, None])

    def steps(run_id, fate):
        for batch in read_batches(site.connection, run_id):
            for stage in ("score", "check", "publish"):
                if (stage, fate) == ("publish", "mid-publish"):
                    before = site.contents()
                    site.sql(KILL)
                    assert site.vte("stage", stage, run_id, "--batch", batch.number).returncode == 5
                    site.sql(STOP_INTERFERING)
                    assert site.contents() == before, "readers never see half a batch"
                if stage == fate or (stage, fate) == ("publish", "mid-publish"):
                    killed_at.add(fate)
                    return
                yield site.succeed("stage", stage, run_id, "--batch", batch.number)
        site.stages(run_id, "finish")

    with connect(warehouse_url(settings)) as late_connection:
        churn = Churn(site, late_connection, chance)
        to_start = 8
        while to_start or open_runs:
            if to_start and len(open_runs) < 3 and chance.random() < 0.6:
                for _ in range(5):
                    churn.step()
                scope = chance.choice([(), ("--backfill",), ("--backfill", "--from", "2024-01-10")])
                open_runs.append(steps(site.plan(*scope, *consent, VTE_BATCH_SIZE=12), next(kills)))
                to_start -= 1
            elif open_runs and next(run := chance.choice(open_runs), None) is None:
                open_runs.remove(run)
            churn.step()
            for report_id, written in site.labels("coalesce(encounter_id::int, -1)").items():
                assert written >= newest.get(report_id, -1), "an older read overwrote a newer one"
                newest[report_id] = written
        late_connection.commit()
    assert killed_at == {"score", "check", "publish", "mid-publish"}

    site.sql("UPDATE vte.run SET active_at = active_at - interval '4 days'")
    site.run(*consent)
    settled, history = site.contents(), site.history()
    assert not site.leftovers()
    assert site.run().planned == 0
    assert (site.contents(), site.history()) == (settled, history)

    site.sql("DROP SCHEMA vte CASCADE")
    site.run(*consent)
    assert site.contents() == settled


def test_an_older_read_never_overwrites_a_newer_one(site):
    site.add_many(5)
    site.run()
    site.sql("UPDATE report SET text = :text WHERE report_id <> 'r4'", text=PE)
    site.delete("r4")
    older = site.plan()
    site.edit("r5", text=DVT)  # between the plan and the scoring
    site.stages(older, "score", "check")

    site.edit("r1", text=DVT)
    site.edit("r2", text=NO_PE)  # back to what is published, so the newer run has nothing to write
    site.add("r4", patient_id="p2", exam_time="2024-01-04")  # likewise
    site.run()
    newer = site.contents()
    site.stages(older, "publish", "finish")
    assert site.contents() == newer
    assert site.value("SELECT deferred FROM vte.run WHERE run_id = :run", run=older) == 4
    assert site.run().planned == 0


def test_a_night_that_finds_the_source_empty_does_not_spoil_a_backfill_under_way(site):
    site.add("published")
    site.run()
    site.add_many(5)
    backfill = site.plan("--backfill")
    site.sql("CREATE TABLE reloading AS TABLE report; TRUNCATE report")
    assert site.vte("run", "--rules-only").returncode == 7
    site.sql("INSERT INTO report TABLE reloading")
    site.stages(backfill, "score", "check", "publish", "finish")
    assert len(site.labels()) == 6


def test_a_backfill_killed_outright_keeps_its_batches_and_never_held_up_the_nightly_run(site, settings, home):
    site.run()
    site.add_many(30)
    # The backfill's second batch will wait for us, outside its publishing transaction.
    site.sql(
        "CREATE FUNCTION interfere() RETURNS trigger LANGUAGE plpgsql AS "
        "$$ BEGIN PERFORM pg_advisory_xact_lock(1); RETURN NULL; END $$;"
        "CREATE TRIGGER interfere AFTER INSERT ON vte.quality_check FOR EACH ROW WHEN (NEW.batch = 2) "
        "EXECUTE FUNCTION interfere(); SELECT pg_advisory_lock(1)"
    )
    command = [Path(sys.executable).with_name("vte"), "backfill", "--rules-only"]
    with subprocess.Popen(command, env=os.environ | {"VTE_BATCH_SIZE": "10"}, start_new_session=True) as backfill:
        try:
            assert wait_until(lambda: site.sql("SELECT FROM pg_locks WHERE locktype = 'advisory' AND NOT granted"))
            assert len(site.labels()) == 10
            site.add("tonight", PE, exam_time="2025-01-01")
            site.edit("r1", text=PE)
            night = site.succeed("run", "--rules-only", VTE_BATCH_SIZE=10)
            assert "19 rows are left to run 2" in night.stderr
            assert (len(site.labels()), site.labels()["tonight"], site.labels()["r1"]) == (12, "positive", "positive")
            assert site.value("SELECT status FROM vte.run WHERE kind = 'backfill'") == "running"
        finally:
            os.killpg(backfill.pid, signal.SIGKILL)
    site.sql("SELECT pg_advisory_unlock(1)")
    site.sql(STOP_INTERFERING)
    assert wait_until(lambda: not site.sql("SELECT FROM pg_locks WHERE locktype = 'advisory'"))

    assert site.run().scored == 19
    assert site.value("SELECT status FROM vte.run WHERE kind = 'backfill' ORDER BY run_id") == "abandoned"
    assert len(site.labels()) == 31
    assert not site.leftovers()


def test_when_java_dies_the_run_ends_with_code_5_and_keeps_its_batches(site, tmp_path):
    site.add_many(20)
    # A task that fetches the oldest report waits for us. The scan, which is a COPY, does not.
    site.sql(
        "CREATE FUNCTION gate(id text) RETURNS text LANGUAGE sql AS $$ SELECT pg_advisory_xact_lock_shared(1) "
        "WHERE id = 'r1' AND current_query() NOT LIKE 'COPY%'; SELECT 'CT' $$; SELECT pg_advisory_lock(1)"
    )
    site.query.write_text("SELECT report_id, patient_id, exam_time, text, gate(report_id) AS exam_name FROM report")
    (tmp_path / "secrets.py").write_text("raise ImportError('a worker must not import from the working folder')")
    command = [Path(sys.executable).with_name("vte"), "run", "--rules-only"]
    environment = os.environ | {"VTE_BATCH_SIZE": "10"}
    with subprocess.Popen(command, env=environment, cwd=tmp_path, stderr=subprocess.PIPE, text=True) as run:
        waiting = "SELECT FROM pg_locks WHERE locktype = 'advisory' AND NOT granted AND objid = 1 AND classid = 0"
        assert wait_until(lambda: site.sql(waiting) and site.labels())
        [java] = psutil.Process(run.pid).children()
        java.kill()
        site.sql("SELECT pg_advisory_unlock(1)")
        said = run.communicate(timeout=60)[1]
    assert (run.returncode, "Traceback" in said, "Then run again" in said) == (5, False, True), said
    assert (len(site.labels()), site.last_run().status, site.leftovers()) == (10, "failed", [])
    assert site.run().scored == 10


def test_a_run_outlasts_a_crash_of_the_database(spark, vte_here, tmp_path, monkeypatch):
    server = EmbeddedServer(Settings(home=tmp_path / "server"))
    url = server.start()
    query = tmp_path / "site.sql"
    query.write_text("SELECT * FROM report")
    monkeypatch.setenv("VTE_WAREHOUSE_URL", url.render_as_string())
    monkeypatch.setenv("VTE_SOURCE_QUERY", str(query))

    def reconnect():
        return Site(connect(url).execution_options(isolation_level="AUTOCOMMIT"), vte_here, query)

    def crash(watcher):
        wait_until(watcher.labels)
        server.stop(mode="immediate")
        watcher.connection.invalidate()
        server.start()

    try:
        site = reconnect()
        site.run()
        site.add_many(30, PE)
        with ThreadPoolExecutor(1) as thread:
            crashed = thread.submit(crash, site)
            result = vte_here("run", "--rules-only", VTE_BATCH_SIZE=10)
        crashed.result()
        assert result.returncode == 0, result.stderr
        assert "went away" in result.stderr
        site = reconnect()
        assert (len(site.labels()), site.value("SELECT sum(labelled) FROM vte.run"), site.history()) == (30, 30, [])
        assert not site.leftovers()

        # A crash empties the staging tables even of a batch that has passed its checks.
        site.edit("r1", text=NO_PE)
        run_id = site.plan()
        site.stages(run_id, "score", "check")
        crash(site)
        site = reconnect()
        assert "are gone" in site.vte("stage", "publish", run_id).stderr
        site.stages(run_id, "score", "check", "publish", "finish")
        assert site.labels()["r1"] == "negative"
        site.connection.close()
    finally:
        server.stop()


def test_a_task_that_fails_or_runs_twice_writes_once(site, settings):
    site.add_many(5, PE)
    run_id = site.plan()
    url = warehouse_url(settings)

    def cut_off_the_first_reader(blocker):
        waiting = "SELECT pg_terminate_backend(pid) FROM pg_locks WHERE NOT granted AND locktype = 'advisory'"
        found = wait_until(lambda: blocker.execute(text(waiting)).all())
        blocker.rollback()
        return found

    # The driver only asks for the query's columns. A task reads rows, and so waits here.
    site.sql(
        "CREATE FUNCTION gate() RETURNS boolean LANGUAGE sql AS 'SELECT pg_advisory_xact_lock_shared(1); SELECT true'"
    )
    site.query.write_text("SELECT * FROM report WHERE gate()")
    with connect(url) as blocker, ThreadPoolExecutor(1) as thread:
        blocker.execute(text("SELECT pg_advisory_xact_lock(1)"))
        cut_off = thread.submit(cut_off_the_first_reader, blocker)
        site.stages(run_id, "score")
    assert cut_off.result()

    [batch] = read_batches(site.connection, run_id)
    labeller = LabellerSpec(site.last_run().rules_version, None, None, b"")
    ScoreTask(url, open_source(load_settings()), labeller, batch)(range(1, 6))
    site.stages(run_id, "check", "publish", "finish")
    assert (len(site.labels()), site.last_run().labelled) == (5, 5)


def test_a_report_that_makes_the_labeller_raise_is_rejected_alone(site, settings, monkeypatch):
    site.add_many(2, PE)
    site.run()
    site.sql("UPDATE report SET exam_name = report_id")
    run_id = site.plan()
    site.stages(run_id, "score")
    [batch] = read_batches(site.connection, run_id)
    site.sql("TRUNCATE {parts}, {labels}, {findings}".format(**batch.tables))

    def analyse_each(engine, documents, exam_names, sound=RuleEngine.analyse_each):
        return 1 / 0 if "r1" in exam_names else sound(engine, documents, exam_names)

    monkeypatch.setattr(RuleEngine, "analyse_each", analyse_each)  # so the task must run in this process
    labeller = LabellerSpec(site.last_run().rules_version, None, None, b"")
    ScoreTask(warehouse_url(settings), open_source(load_settings()), labeller, batch)(range(1, 3))
    site.stages(run_id, "check", "publish", "finish")
    assert site.states() == {"r1": "rejected labeller_error", "r2": "labelled"}
    assert site.history()[0] == ("r1", "rejected", "positive")


def test_workers_with_other_rules_than_the_plan_refuse_to_score(site, new_rules):
    site.add("a")
    result = site.vte("stage", "score", site.plan(), **new_rules)
    assert result.returncode == 4
    assert "plan a new run" in result.stderr
