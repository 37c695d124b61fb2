"""A real standalone master with two workers on loopback, secured as in docker/compose.yaml."""

import json
import os
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

import pyspark
import pytest

from jobs.spark.java import find_java
from jobs.spark.session import QUICK_START
from jobs.warehouse.loading import load_reports

SECRET = "MARKER="
SECURED = {"spark.authenticate": "true", "spark.network.crypto.enabled": "true"}


@pytest.fixture
def cluster(tmp_path, free_port, wait_for, monkeypatch):
    """Sets VTE_SPARK_MASTER, and yields the workers' folders."""
    port, page = free_port(), free_port()
    master, folders = f"spark://127.0.0.1:{port}", [tmp_path / "worker1", tmp_path / "worker2"]
    options = [f"-D{name}={value}" for name, value in (SECURED | {"spark.master.rest.enabled": "false"}).items()]
    environment = {name: value for name, value in os.environ.items() if not name.startswith(("VTE_", "SPARK_"))} | {
        "JAVA_HOME": str(find_java().write_home(tmp_path / "java")),
        "SPARK_HOME": str(Path(pyspark.__file__).parent),
        "_SPARK_AUTH_SECRET": SECRET,
        "SPARK_LOCAL_IP": "127.0.0.1",
        "SPARK_DAEMON_JAVA_OPTS": " ".join([QUICK_START, *options]),
    }

    def workers():
        try:
            return json.load(build_opener(ProxyHandler({})).open(f"http://127.0.0.1:{page}/json/"))["aliveworkers"]
        except (OSError, ValueError):
            return None

    with ExitStack() as daemons:

        def start(role, *arguments):
            launcher = [f"{environment['SPARK_HOME']}/bin/spark-class", f"org.apache.spark.deploy.{role}"]
            command = [*launcher, "--host", "127.0.0.1", *map(str, arguments)]
            quiet = dict.fromkeys(("stdout", "stderr"), subprocess.DEVNULL)
            daemons.callback(daemons.enter_context(subprocess.Popen(command, env=environment, **quiet)).terminate)

        start("master.Master", "--port", port, "--webui-port", page)
        wait_for(lambda: workers() == 0)
        for folder in folders:
            start("worker.Worker", "--cores", 1, "--memory", "1g", "--webui-port", 0, "--work-dir", folder, master)
        wait_for(lambda: workers() == 2)
        conf = SECURED | {
            "spark.executor.extraJavaOptions": QUICK_START,
            "spark.scheduler.minRegisteredResourcesRatio": 1,
            "spark.cores.max": 2,
            "spark.authenticate.secret": SECRET,
        }
        monkeypatch.setenv("VTE_SPARK_MASTER", master)
        monkeypatch.setenv("VTE_SPARK_CONF", json.dumps(conf))
        monkeypatch.setenv("VTE_SPARK_PYTHON", sys.executable)
        yield folders


def test_the_model_and_the_sites_vocabulary_reach_both_workers(cluster, settings, model, vte, labels, tmp_path):
    from vte_models import Labeller

    vocabulary = tmp_path / "our words"
    vocabulary.mkdir()
    (vocabulary / "ours.toml").write_text('[clot]\nembolus = ["gloop"]')
    text = "IMPRESSION: Acute gloop in the right lower lobe pulmonary artery. MARKER."
    assert not Labeller().label([text])[0].pe_present
    load_reports(settings, [("", {"report_id": number, "text": text}) for number in range(200)])

    ran = vte("run", VTE_VOCABULARY=vocabulary)

    assert ran.returncode == 0, ran.stderr
    [expected] = Labeller.load(model.folder, vocabulary).label([text])
    probability = pytest.approx(expected.pe_probability, abs=0.01)
    assert list(labels("pe_present, pe_probability").values()) == [(True, probability)] * 200
    for folder in cluster:
        [weights] = folder.rglob("weights.safetensors")
        assert weights.parents[1].stat().st_mode & 0o077 == 0
        assert list(folder.rglob("ours.toml"))
        assert not [log for log in folder.rglob("stderr") if " INFO " in log.read_text()]
        assert not [file for file in folder.rglob("*") if file.is_file() and b"MARKER" in file.read_bytes()]


def test_a_cluster_with_no_room_fails_the_run_instead_of_hanging_it(cluster, settings):
    load_reports(settings, [("", {"report_id": 1, "text": "No pulmonary embolism."})])
    too_large = json.loads(os.environ["VTE_SPARK_CONF"]) | {"spark.executor.memory": "64g"}
    del too_large["spark.scheduler.minRegisteredResourcesRatio"]  # which waits half a minute of its own
    script = "import jobs.cli, jobs.spark.session as s; s.EXECUTOR_WAIT_SECONDS = 1; jobs.cli.main()"
    environment = os.environ | {"VTE_SPARK_CONF": json.dumps(too_large)}
    command = [sys.executable, "-c", script, "run", "--rules-only"]
    ran = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=60)
    assert ran.returncode == 5 and "started no executor" in ran.stderr
