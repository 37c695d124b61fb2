"""Times the warehouse job as an operator runs it, on generated reports in an embedded PostgreSQL.

    python benchmarks/scale.py 100000 1000000

Every figure is of a whole `vte` command, start-up included. Memory is the peak, over the command, of the summed
proportional set size of the driver, Java, Spark's workers and PostgreSQL.
"""

import csv
import io
import os
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Annotated

import psutil
import typer
from sqlalchemy import Connection

from jobs.connections import connect
from jobs.embedded import EmbeddedServer
from jobs.load import load_reports
from jobs.settings import Settings
from vte_models.batches import batched
from vte_models.fictional import generate

COLUMNS = ("report_id", "patient_id", "encounter_id", "exam_time", "exam_name", "text")
NEW_TONIGHT = 2000


def add_reports(connection: Connection, count: int, seed: int) -> None:
    reports = generate(count, seed, mix="vte")
    for chunk in batched(reports, 10_000):
        lines = io.StringIO()
        csv.writer(lines).writerows([report[column] for column in COLUMNS] for report in chunk)
        lines.seek(0)
        copy = f"COPY vte_source.report ({', '.join(COLUMNS)}) FROM STDIN (FORMAT csv)"
        connection.connection.cursor().copy_expert(copy, lines)


def memory(*roots: psutil.Process) -> int:
    total = 0
    for root in roots:
        with suppress(psutil.NoSuchProcess):
            for process in [root, *root.children(recursive=True)]:
                with suppress(psutil.NoSuchProcess):
                    total += process.memory_full_info().pss
    return total


def time_command(title: str, reports: int, home: Path, postgres: psutil.Process, command: str) -> None:
    environment = {name: value for name, value in os.environ.items() if not name.startswith("VTE_")}
    environment |= {"VTE_HOME": str(home), "VTE_CONFIG": os.devnull}
    started, peak = time.perf_counter(), 0
    with subprocess.Popen([Path(sys.executable).with_name("vte"), command, "--rules-only"], env=environment) as job:
        while job.returncode is None:
            peak = max(peak, memory(psutil.Process(job.pid), postgres))
            with suppress(subprocess.TimeoutExpired):
                job.wait(2)
    seconds = time.perf_counter() - started
    if job.returncode:
        sys.exit(job.returncode)
    rate = f", {reports / seconds:,.0f} reports/s" if reports else ""
    print(f"== {title}: {seconds:.1f} s{rate}, peak memory {peak / 1e9:.2f} GB", flush=True)


def measure(size: int, home: Path, prepare_only: bool) -> None:
    settings = Settings(home=home)
    server = EmbeddedServer(settings)
    try:
        with connect(server.start()).execution_options(isolation_level="AUTOCOMMIT") as connection:
            sql = connection.exec_driver_sql
            load_reports(settings, [])
            if sql("SELECT count(*) FROM vte_source.report").scalar() != size:
                sql("TRUNCATE vte_source.report")
                add_reports(connection, size, seed=1)
            for statement in ("DROP SCHEMA IF EXISTS vte CASCADE", "VACUUM ANALYZE vte_source.report", "CHECKPOINT"):
                sql(statement)
            if prepare_only:
                return
            postgres = psutil.Process(sql("SELECT pg_backend_pid()").scalar()).parent()
            length = sql("SELECT avg(length(text)) FROM vte_source.report").scalar()
            print(f"== {size:,} reports of {length:,.0f} characters on average, {os.cpu_count()} cores", flush=True)

            time_command("backfill", size, home, postgres, "backfill")
            print(f"== {sql('SELECT count(*) FROM vte.finding').scalar():,} findings")
            time_command("a night with nothing new", 0, home, postgres, "run")
            add_reports(connection, NEW_TONIGHT, seed=2)
            time_command(f"a night with {NEW_TONIGHT:,} new", 0, home, postgres, "run")
            tonight = [report["report_id"] for report in generate(NEW_TONIGHT, 2, mix="vte")]
            sql("DELETE FROM vte_source.report WHERE report_id = ANY(%s)", (tonight,))
    finally:
        server.stop()


def main(
    sizes: list[int],
    keep: Annotated[Path | None, typer.Option(help="Keep the generated reports here, for the next time.")] = None,
    prepare_only: Annotated[bool, typer.Option(help="Generate the reports and time nothing.")] = False,
) -> None:
    with ExitStack() as stack:
        folder = keep or Path(stack.enter_context(tempfile.TemporaryDirectory()))
        for size in sizes:
            measure(size, folder.resolve() / f"scale-{size}", prepare_only)


if __name__ == "__main__":
    typer.run(main)
