"""The Airflow DAGs vte_nightly, vte_backfill and vte_train. `docs/airflow.md` says how to set them up.

They hold schedules alone and call the `vte` executable, so Airflow needs none of the job's packages. All three are in
one file so that it works from any folder of a DAG bundle.
"""

import json
import math
import os
import shutil
import subprocess
import sys
from collections.abc import Callable, Mapping, Sequence
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any
from urllib.parse import quote, urlencode

from airflow.sdk import DAG, BaseOperator, Connection, Context, Param, XComArg, conf, task, task_group
from airflow.sdk.exceptions import AirflowFailException, AirflowNotFoundException

CONNECTIONS = {"VTE_WAREHOUSE_URL": "vte_warehouse", "VTE_SOURCE_URL": "vte_source"}
# Wrong arguments, bad input, wrong settings, a failed check, a wait for confirmation: another try would end the same.
LASTING_FAULTS = {2, 3, 4, 6, 7}
GPU_QUEUE = conf.get("vte", "gpu_queue", fallback=None) or conf.get("operators", "default_queue")
RETRY_DELAY = timedelta(seconds=conf.getint("vte", "retry_seconds", fallback=120))


class Vte(BaseOperator):
    """Runs `vte` without a shell. `options` turns the DAG run's parameters into further arguments."""

    template_fields = ("arguments", "batches")

    def __init__(
        self,
        *,
        arguments: list[Any],
        batches: Sequence[str] = (),
        options: Callable[[Mapping[str, Any]], list[str]] | None = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        self.arguments, self.batches, self.options = arguments, batches, options
        self.process: subprocess.Popen[str] | None = None

    def execute(self, context: Context) -> Any:
        options = self.options(context["params"]) if self.options else []
        command = [_executable(), *map(str, self.arguments), *self.batches, *options]
        self.process = subprocess.Popen(
            command, env=_environment(), stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
        )
        result, line = None, ""
        try:
            for line in self.process.stdout or ():
                self.log.info("%s", line.rstrip())
                if line.startswith('{"run_id"'):
                    result = json.loads(line)
            code = self.process.wait()
        finally:
            self.on_kill()
        if code:
            fault = AirflowFailException if code in LASTING_FAULTS else RuntimeError
            raise fault(f"vte exited with code {code}. {line.strip()}")
        return result

    def on_kill(self) -> None:
        if self.process:
            self.process.terminate()


def _executable() -> str:
    beside_airflow = shutil.which("vte", path=Path(sys.executable).parent)
    if found := shutil.which(conf.get("vte", "command", fallback=None) or beside_airflow or "vte"):
        return found
    raise AirflowFailException("There is no vte executable on this worker. Set AIRFLOW__VTE__COMMAND to its path.")


def _environment() -> dict[str, str]:
    """The worker's own, less Airflow's secrets and import path. Credentials travel here, never in arguments."""
    environment = {name: value for name, value in os.environ.items() if not name.startswith(("AIRFLOW", "PYTHONPATH"))}
    for variable, connection_id in CONNECTIONS.items():
        try:
            environment[variable] = _url(Connection.get(connection_id))
        except AirflowNotFoundException:
            continue
    return environment | {"VTE_EMBEDDED": "false"}


def _url(connection: Connection) -> str:
    """`Connection.get_uri` would bury options that are not text, and cannot name a SQLAlchemy driver."""
    options = dict(connection.extra_dejson)
    scheme = options.pop("sqlalchemy_scheme", connection.conn_type)
    host = connection.host or "localhost"
    if host.startswith("/"):
        options["host"], host = host, "localhost"
    login, password = (quote(part or "", safe="") for part in (connection.login, connection.password))
    account = f"{login}:{password}@" if password else f"{login}@" if login else ""
    port = f":{connection.port}" if connection.port else ""
    return f"{scheme}://{account}{host}{port}/{connection.schema or ''}?{urlencode(options)}"


def _plan_options(params: Mapping[str, Any]) -> list[str]:
    """Each parameter is named after an option of `vte stage plan`."""
    given = {name.replace("_", "-"): value for name, value in params.items() if value}
    return [f"--{name}" if value is True else f"--{name}={value}" for name, value in given.items()]


def _train_options(params: Mapping[str, Any]) -> list[str]:
    encoders = [f"--encoder={name}" for name in params["encoders"] or ()]
    labels = ["--", params["file"]] if params["file"] else ["--reviewed"]
    return ["--use" if params["use"] else "--no-use", *encoders, *(params["options"] or ()), *labels]


def _dag(name: str, description: str, params: dict[str, Param], schedule: str | None = None) -> DAG:
    return DAG(
        name,
        description=description,
        schedule=schedule,
        start_date=datetime(2025, 1, 1, tzinfo=UTC),
        catchup=False,  # a run reconciles everything, so one run makes up for all missed nights
        max_active_runs=1,
        params=params,
        default_args={"retries": 3, "retry_delay": RETRY_DELAY, "retry_exponential_backoff": 2.0},
        tags=["vte"],
    )


def _run_params() -> dict[str, Param]:
    rules_only = conf.getboolean("vte", "rules_only", fallback=False)
    return {
        "rules_only": Param(rules_only, type="boolean", description="Label without the model."),
        "confirm_withdrawals": Param(False, type="boolean", description="Withdraw what has left the source."),
        "accept_rejects": Param(False, type="boolean", description="Publish in spite of a surge of rejected reports."),
    }


def _job(*scope: str) -> None:
    """plan, then score, check and publish for each batch, so that a run which is stopped keeps what it finished."""
    plan = Vte(task_id="plan", arguments=["stage", "plan", *scope], options=_plan_options, multiple_outputs=True)
    run_id = XComArg(plan, "run_id")

    @task
    def batches(numbers: Any) -> list[list[str]]:
        """One batch to a task, or several where Airflow would refuse to map over so many."""
        size = math.ceil(len(numbers) / conf.getint("core", "max_map_length")) or 1
        return [[f"--batch={number}" for number in numbers[at : at + size]] for at in range(0, len(numbers), size)]

    @task_group
    def batch(which: list[str]) -> None:
        def stage(name: str, **options: Any) -> Vte:
            return Vte(task_id=name, arguments=["stage", name, run_id], batches=which, **options)

        stage("score", queue=GPU_QUEUE, max_active_tis_per_dagrun=1) >> stage("check") >> stage("publish")

    # As a teardown, finish closes the run however its stages ended, and clearing a stage plans afresh.
    finish = Vte(task_id="finish", arguments=["stage", "finish", run_id])
    finish.as_teardown(setups=plan, on_failure_fail_dagrun=True)
    batch.expand(which=batches(XComArg(plan, "batches"))) >> finish


with _dag(
    "vte_nightly",
    "Labels every report that is new or changed, and withdraws those that are gone.",
    _run_params(),
    schedule=conf.get("vte", "schedule", fallback="0 2 * * *"),
) as vte_nightly:
    _job()


with _dag(
    "vte_backfill",
    "Labels a range of exam dates or a cohort, and renews stale labels.",
    {
        "from": Param(None, type=["null", "string"], format="date", description="The first exam date."),
        "to": Param(None, type=["null", "string"], format="date", description="The last exam date."),
        # A path, because Airflow stores and shows its parameters.
        "cohort": Param(None, type=["null", "string"], description="The path, on the worker, of a file of patient_id."),
        **_run_params(),
    },
) as vte_backfill:
    _job("--backfill")


with _dag(
    "vte_train",
    "Trains a model on the site's labels.",
    {
        "file": Param(None, type=["null", "string"], description="A labelled file; empty for the reviewed labels."),
        "encoders": Param(None, type=["null", "array"], items={"type": "string"}, description="Names or folders."),
        "options": Param(None, type=["null", "array"], items={"type": "string"}, description="Such as --epochs=5."),
        "use": Param(False, type="boolean", description="Put the model in use at once, before its card is read."),
    },
) as vte_train:
    Vte(task_id="train", arguments=["train"], options=_train_options, queue=GPU_QUEUE, retries=1)
