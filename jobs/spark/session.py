"""Starts Spark, private and quiet by default. The job maps functions over ranges, so it needs no SQL session."""

import atexit
import fcntl
import os
import shlex
import shutil
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from pathlib import Path
from urllib.parse import urlsplit

from pyspark import SparkContext
from pyspark.errors import PySparkRuntimeError
from pyspark.java_gateway import launch_gateway

from jobs.errors import SettingsError, SparkUnavailableError
from jobs.locks import file_lock
from jobs.settings import Settings
from jobs.spark.java import find_java

LOOPBACK = "127.0.0.1"
EXECUTOR_WAIT_SECONDS = 300
# Spark logs the text of a failed task's exception, and that may quote a report.
NO_LOGS = "rootLogger.level = warn\nappender.none.type = Null\nappender.none.name = none\n"
NO_LOGS += "rootLogger.appenderRef.none.ref = none\n"
# The work is done in Python, so the JVM is tuned to start quickly and stay small.
QUICK_START = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC -XX:-UsePerfData"
ONE_THREAD = ("OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS", "RAYON_NUM_THREADS")
# Alone, Spark makes its own secret, which keeps other users of the machine from its loopback ports.
ALONE = {"spark.authenticate": "true"}
# Executors keep their shuffle files and logs outside the private scratch folder.
ON_A_CLUSTER = {
    "spark.io.encryption.enabled": "true",
    "spark.executor.defaultJavaOptions": "-Dlog4j2.level=OFF",
}


def is_local(master: str) -> bool:
    return master.partition("[")[0] == "local"


def spark_context(settings: Settings, meanwhile: Callable[[], object] = lambda: None) -> SparkContext:
    """The process's one context, started on first use. It stops, and its scratch folder goes, when the process ends.

    `meanwhile` is called while Java starts, which leaves Python idle for over a second.
    """
    if context := SparkContext._active_spark_context:
        return context
    scratch = _claim_scratch(settings)
    conf = _conf(settings, scratch)
    (scratch / "log4j2.properties").write_text(NO_LOGS)
    # In a file, because properties given in a SparkConf show on Java's command line, secrets among them.
    properties = scratch / "spark.properties"
    properties.write_text("".join(f"{name} {value}\n".replace("\\", "\\\\") for name, value in conf.items()), "utf-8")
    os.environ.update(
        PYSPARK_SUBMIT_ARGS=shlex.join(
            ["--properties-file", str(properties), "--load-spark-defaults", "pyspark-shell"]
        ),
        JAVA_HOME=str(find_java().write_home(scratch / "java")),
        PYSPARK_PYTHON=settings.spark_python or sys.executable,
        PYSPARK_DRIVER_PYTHON=sys.executable,
        SPARK_LOCAL_IP=conf["spark.driver.bindAddress"],
        SPARK_LOCAL_DIRS=str(scratch),
    )
    with ThreadPoolExecutor(1) as thread:
        java = thread.submit(launch_gateway)
        meanwhile()
    if isinstance(java.exception(), PySparkRuntimeError):
        raise SettingsError("Spark's Java process did not start. Check JAVA_HOME and spark_conf.")
    try:
        context = SparkContext(gateway=java.result())
    except Exception as error:  # py4j has no common base for what the JVM raises
        cause = str(getattr(error, "java_exception", None) or error).partition("\n")[0]  # no report has been read yet
        raise SparkUnavailableError(
            f"Spark did not start on {settings.spark_master}: {cause}. "
            "Check that the master is up, and VTE_SPARK_MASTER and spark_conf."
        ) from None
    # The thread that listens to Java prints a traceback when Java goes, beside the message that says so.
    context._accumulatorServer.handle_error = lambda *_: None  # type: ignore[method-assign]
    atexit.register(_stop, context)
    if settings.spark_master.startswith("spark:") and conf.get("spark.dynamicAllocation.enabled") != "true":
        _await_executor(context)
    return context


def _stop(context: SparkContext) -> None:
    """Java's half alone: `context.stop()` would go on to wait a second for a thread that ends with the process."""
    with suppress(Exception):  # a JVM that has died was reported already
        context._jsc.stop()


def _await_executor(spark: SparkContext) -> None:
    """Left to itself, Spark would wait for ever, in silence, on a cluster that has no room."""
    context = spark._jsc.sc()
    deadline = time.monotonic() + EXECUTOR_WAIT_SECONDS
    while context.getExecutorMemoryStatus().size() < 2:  # the driver counts as one
        if context.isStopped() or time.monotonic() > deadline:
            raise SparkUnavailableError(
                f"{context.master()} started no executor. Check that it has live workers with free cores and memory, "
                "and that they can reach spark.driver.host."
            )
        time.sleep(0.2)


def _conf(settings: Settings, scratch: Path) -> dict[str, str]:
    master = settings.spark_master
    site = {
        name: str(value).lower() if isinstance(value, bool) else str(value)
        for name, value in settings.spark_conf.items()
    }
    remote = master.startswith("spark:") and urlsplit(master).hostname not in (LOOPBACK, "localhost")
    if remote and "spark.driver.host" not in site:
        raise SettingsError(
            f"Workers of {master} cannot call back to a driver that listens on loopback. "
            'Set "spark.driver.host" in spark_conf to the address they reach this machine at.'
        )
    host = site.get("spark.driver.host", LOOPBACK)
    java_options = f'"-Djava.io.tmpdir={scratch}" -Dlog4j2.configurationFile={(scratch / "log4j2.properties").as_uri()}'
    return {
        "spark.master": master,
        "spark.app.name": "vte",
        "spark.driver.host": host,
        "spark.driver.bindAddress": host,
        "spark.driver.defaultJavaOptions": f"{QUICK_START} {java_options}",
        "spark.ui.enabled": "false",
        "spark.ui.showConsoleProgress": "false",
        **(ALONE if is_local(master) else ON_A_CLUSTER),
        "spark.executorEnv.HF_HUB_OFFLINE": "1",
        "spark.executorEnv.PYTHONSAFEPATH": "1",  # or a worker would import from the folder that the command ran in
        **{f"spark.executorEnv.{name}": "1" for name in ONE_THREAD},
    } | site


def _claim_scratch(settings: Settings) -> Path:
    """A new folder, locked for as long as this process lives. Unlocked ones were left by killed runs, and go."""
    parent = settings.folder("scratch")
    with file_lock(parent / "lock"):
        for folder in parent.glob("spark-*"):
            _remove_if_abandoned(folder)
        scratch = Path(tempfile.mkdtemp(prefix="spark-", dir=parent))
        fcntl.flock(os.open(scratch, os.O_RDONLY), fcntl.LOCK_EX)
    atexit.register(shutil.rmtree, scratch, ignore_errors=True)
    return scratch


def _remove_if_abandoned(folder: Path) -> None:
    with ExitStack() as stack, suppress(BlockingIOError, FileNotFoundError):
        handle = os.open(folder, os.O_RDONLY)
        stack.callback(os.close, handle)
        fcntl.flock(handle, fcntl.LOCK_EX | fcntl.LOCK_NB)
        shutil.rmtree(folder, ignore_errors=True)
