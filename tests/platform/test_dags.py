"""The DAGs, run by Airflow itself against PostgreSQL. Airflow's own records go to SQLite."""

import json
import os
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest
from sqlalchemy import make_url

DAGS = Path(__file__).parents[2] / "dags"


class Airflow:
    def __init__(self, home):
        self.home = home
        self.variables = {
            "AIRFLOW_HOME": str(home),
            "AIRFLOW__CORE__DAGS_FOLDER": str(DAGS),
            "AIRFLOW__CORE__LOAD_EXAMPLES": "false",
            "AIRFLOW__VTE__GPU_QUEUE": "gpu",
            "AIRFLOW__VTE__RETRY_SECONDS": "1",
        }
        migrated = self.python("-m", "airflow", "db", "migrate")
        assert migrated.returncode == 0, migrated.stdout

    def python(self, *arguments):
        environment = {
            name: value for name, value in os.environ.items() if name != "VTE_WAREHOUSE_URL"
        } | self.variables
        command = [sys.executable, *arguments]
        return subprocess.run(command, env=environment, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)

    def run(self, dag, **params):
        """Returns the run's state and its tasks' states. `log` then holds what it printed."""
        self.log = self.python("-m", "airflow", "dags", "test", dag, "--conf", json.dumps(params)).stdout
        [(run_id, state)] = self.query("select run_id, state from dag_run order by id desc limit 1")
        return state, dict(self.query(f"select task_id, state from task_instance where run_id = '{run_id}'"))

    def query(self, statement):
        with closing(sqlite3.connect(self.home / "airflow.db")) as records:
            return records.execute(statement).fetchall()


@pytest.fixture(scope="module")
def airflow(tmp_path_factory):
    return Airflow(tmp_path_factory.mktemp("airflow"))


@pytest.fixture
def connection(settings, monkeypatch):
    url = make_url(settings.warehouse_url)
    fields = {"host": url.query["host"], "login": url.username, "password": "MARKER@/:", "schema": url.database}
    monkeypatch.setenv("AIRFLOW_CONN_VTE_WAREHOUSE", json.dumps({"conn_type": "postgres", **fields}))


DESCRIBE = """
import json, runpy, sys
dags = runpy.run_path(sys.argv[1])
try:
    dags["vte_backfill"].params["from"] = "01/02/2024"
except Exception:
    refused = True
on_gpu = [task.task_id for name in dags if name.startswith("vte_") for task in dags[name].tasks if task.queue == "gpu"]
backoff = dags["vte_nightly"].get_task("plan").retry_exponential_backoff
print(json.dumps([refused, on_gpu, backoff, list(sys.modules)]))
"""


def test_parsing_is_light_dates_are_typed_and_scoring_goes_to_the_gpu_queue(airflow):
    described = airflow.python("-c", DESCRIBE, DAGS / "vte_dags.py").stdout.splitlines()[-1]
    refused, on_gpu, backoff, modules = json.loads(described)
    assert backoff > 1, "Airflow multiplies the wait by this, so True would never lengthen it"
    assert refused and on_gpu == ["batch.score", "batch.score", "train"]
    assert not {"jobs", "vte_models", "torch", "pyspark", "great_expectations"} & set(modules)


def test_nightly_scores_everything_then_nothing_then_the_edited_report(
    airflow, connection, load, model, labels, warehouse
):
    load(clear="IMPRESSION: No pulmonary embolism. MARKER.")
    stages = dict.fromkeys(["plan", "batches", "batch.score", "batch.check", "batch.publish", "finish"], "success")
    assert airflow.run("vte_nightly") == ("success", stages), airflow.log
    assert labels("pe_present, dvt_present, model_version") == {
        "pe": (True, False, model.version),
        "clear": (False, False, model.version),
        "dvt": (False, True, model.version),
    }
    assert warehouse.exec_driver_sql("select report_id, reason from vte.rejected_report").all() == [
        ("empty", "empty_text")
    ]
    assert "MARKER" not in airflow.log and b"MARKER" not in (airflow.home / "airflow.db").read_bytes()

    assert airflow.run("vte_nightly")[0] == "success"
    load(clear="IMPRESSION: Saddle pulmonary embolus.")
    assert airflow.run("vte_nightly")[0] == "success"
    assert labels("pe_present, run_id") == {"pe": (True, 1), "clear": (True, 3), "dvt": (False, 1)}
    assert warehouse.exec_driver_sql("select scored from vte.run order by run_id").scalars().all() == [4, 0, 1]


def test_a_failed_check_stops_its_batch_without_retries_and_earlier_batches_stay(
    airflow, connection, load, labels, warehouse, monkeypatch
):
    load()
    warehouse.exec_driver_sql(
        "insert into vte_source.report (report_id, patient_id, exam_time, text) "
        "select n, n, date '2020-01-01' - n, case when n <= 20 then 'No embolus.' end from generate_series(1, 32) n"
    )
    monkeypatch.setenv("VTE_BATCH_SIZE", "12")
    monkeypatch.setenv("AIRFLOW__CORE__MAX_MAP_LENGTH", "2")  # so that the first task takes two of the three batches
    assert airflow.run("vte_nightly", rules_only=True)[0] == "failed", airflow.log
    assert len(labels("pe_status")) == 23
    checks = "select state, try_number from task_instance where task_id = 'batch.check' and state <> 'success'"
    assert airflow.query(f"{checks} and state <> 'skipped'") == [("failed", 1)]


def test_backfill_of_dates_and_a_cohort(airflow, connection, load, labels, tmp_path):
    load()
    cohort = tmp_path / "a cohort; $(of) {{ two }}.csv"
    cohort.write_text("patient_id\npe\ndvt\n")
    scope = {"from": "2024-03-02", "to": "2024-03-03", "cohort": str(cohort), "rules_only": True}
    assert airflow.run("vte_backfill", **scope)[0] == "success", airflow.log
    assert labels("dvt_present") == {"dvt": True}


def test_train(airflow, connection, settings, tmp_path):
    from jobs.models import model_in_use
    from tests.tiny_model import build_tiny_encoder
    from vte_models.fictional import generate

    labelled = tmp_path / "labelled.jsonl"
    labelled.write_text("\n".join(json.dumps(row, default=str) for row in generate(60, mix="vte", prevalence=0.5)))
    encoder = str(build_tiny_encoder(tmp_path / "encoder"))
    params = {"file": str(labelled), "encoders": [encoder], "options": ["--epochs=1", "--fictional-tokens=0"]}
    assert airflow.run("vte_train", use=True, **params)[0] == "success", airflow.log
    assert model_in_use(settings)


def test_there_is_no_embedded_fallback(airflow, home):
    state, tasks = airflow.run("vte_nightly", rules_only=True)
    assert (state, tasks["plan"]) == ("failed", "failed")
    assert "No warehouse is named" in airflow.log
    assert not (home / "postgres").exists()
