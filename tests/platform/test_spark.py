import os
import shutil
import subprocess
import sys

import psutil
import pytest

from jobs.errors import SettingsError
from jobs.settings import Settings
from jobs.spark.java import find_java
from jobs.spark.session import _conf

# A task that fails with a report in its message, then a shuffle.
JOB = """
from jobs.spark.java import find_java
from jobs.settings import load_settings
from jobs.spark.session import spark_context
packaged = find_java().packaged
context = spark_context(load_settings())
try:
    context.parallelize(["MARKER"], 1).map(int).collect()
except Exception:
    print(packaged, context.parallelize(range(10), 2).repartition(2).sum())
"""


def test_with_no_java_installed_spark_runs_quietly_and_clears_up(tmp_path):
    path, home = tmp_path / "bin", tmp_path / "my home"
    path.mkdir()
    for program in ("bash", "env", "dirname", "uname", "rm", "chmod"):
        (path / program).symlink_to(shutil.which(program))
    (home / "scratch" / "spark-of-a-killed-run").mkdir(parents=True)
    environment = os.environ | {"PATH": str(path), "JAVA_HOME": "", "VTE_HOME": str(home)}
    ran = subprocess.run([sys.executable, "-c", JOB], env=environment, cwd=path, capture_output=True, text=True)
    assert (ran.stdout, ran.stderr) == ("True 45\n", "")
    assert [file.name for file in (home / "scratch").iterdir()] == ["lock"]


def test_a_java_that_is_too_old_is_passed_over(tmp_path, monkeypatch):
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin/java").write_text("#!/bin/sh\necho 'openjdk version \"1.8.0_402\"' >&2\n")
    (tmp_path / "bin/java").chmod(0o700)
    monkeypatch.setenv("JAVA_HOME", str(tmp_path))
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    assert find_java().packaged


def test_spark_listens_on_loopback_alone(spark):
    sockets = psutil.Process(spark._gateway.proc.pid).net_connections()
    addresses = {socket.laddr.ip.removeprefix("::ffff:") for socket in sockets if socket.status == "LISTEN"}
    assert addresses == {"127.0.0.1"}
    assert spark.uiWebUrl is None


def test_a_cluster_elsewhere_needs_the_drivers_address(tmp_path):
    with pytest.raises(SettingsError, match="spark.driver.host"):
        _conf(Settings(spark_master="spark://master.invalid:7077"), tmp_path)
