"""Times every warehouse command as an operator runs it, on generated reports in an embedded PostgreSQL.

    python benchmarks/scale.py 1000 1000000
    python benchmarks/scale.py 200000 --mixed

Every figure is of a whole `vte` command, start-up included. "Busy" is the share of the machine's processor time in use
meanwhile. Memory is the peak of the summed proportional set size of the driver, Java, Spark's workers and PostgreSQL,
sampled every two seconds, so it says nothing of a shorter command.
"""

import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Annotated

import psutil
import typer
from archive import CDM, Archive

NEW_TONIGHT = 2000


def memory(*pids: int) -> int:
    total = 0
    for pid in pids:
        with suppress(psutil.NoSuchProcess):
            root = psutil.Process(pid)
            for process in [root, *root.children(recursive=True)]:
                with suppress(psutil.NoSuchProcess):
                    total += process.memory_full_info().pss
    return total


def time_command(archive: Archive, title: str, *arguments: object, reports: int = 0, **variables: object) -> None:
    postgres = int((archive.server.data / "postmaster.pid").read_text().split()[0])
    psutil.cpu_percent()
    started, peak = time.perf_counter(), 0
    with archive.vte(*arguments, **variables) as command:
        while command.returncode is None:
            peak = max(peak, memory(command.pid, postgres))
            with suppress(subprocess.TimeoutExpired):
                command.wait(2)
    seconds, busy = time.perf_counter() - started, psutil.cpu_percent()
    if command.returncode:
        sys.exit(command.returncode)
    rate = f", {reports / seconds:,.0f} reports/s" if reports else ""
    print(f"== {title}: {seconds:.1f} s{rate}, {busy:.0f}% busy, {peak / 1e9:.2f} GB", flush=True)


def load(archive: Archive) -> None:
    file = archive.file(archive.size)
    archive.psql("DROP SCHEMA IF EXISTS vte_source CASCADE")
    time_command(archive, "load", "load", file, reports=archive.size)
    archive.psql("VACUUM ANALYZE vte_source.report")
    print(f"== {archive.psql('SELECT avg(length(text))::int FROM vte_source.report')[0]} characters a report")


def backfill(archive: Archive, title: str = "backfill", **variables: object) -> None:
    archive.psql("DROP SCHEMA IF EXISTS vte CASCADE")
    archive.psql("CHECKPOINT")
    time_command(archive, title, "backfill", "--rules-only", reports=archive.size, **variables)
    archive.psql("VACUUM vte.report_state, vte.machine_label, vte.finding")  # as autovacuum would before the night


def nights(archive: Archive) -> None:
    def add_tonights(night: int) -> None:
        archive.vte("load", archive.file(NEW_TONIGHT, 1 + night, archive.size + night * NEW_TONIGHT)).wait()

    time_command(archive, "run, nothing new", "run", "--rules-only")
    add_tonights(1)
    time_command(archive, f"run, {NEW_TONIGHT:,} new", "run", "--rules-only")
    add_tonights(2)
    time_command(archive, f"stage plan, {NEW_TONIGHT:,} new", "stage", "plan", "--rules-only")
    [run_id] = archive.psql("SELECT max(run_id) FROM vte.run")
    for stage in ("score", "check", "publish", "finish"):
        time_command(archive, f"stage {stage}", "stage", stage, run_id)
    archive.psql(f"DELETE FROM vte_source.report WHERE report_id::int > {archive.size}")
    archive.vte("run", "--rules-only", "--confirm-withdrawals").wait()


def reading(archive: Archive) -> None:
    words = archive.write("vocabulary/ours.toml", '[clot]\nthrombus = ["plug"]').parent
    time_command(
        archive, "backfill --dry-run, all stale", "backfill", "--rules-only", "--dry-run", VTE_VOCABULARY=words
    )
    month = ("--from", "2024-03-01", "--to", "2024-03-31")
    time_command(
        archive, "backfill --preview, a month", "backfill", "--rules-only", "--preview", *month, VTE_VOCABULARY=words
    )
    time_command(archive, "status", "status")
    time_command(archive, "report", "report", "--out", archive.files / "summary.html")
    time_command(archive, "check", "check", "--rules-only")


def analysts(archive: Archive) -> None:
    archive.psql(CDM)
    time_command(archive, "db stays", "db", "stays", archive.write("stays.sql", "SELECT * FROM cdm.visit"))
    for command in ("analysts", "dictionary", "status"):
        time_command(archive, f"db {command}", "db", command)
    for title in ("export omop, first", "export omop, nothing new"):
        time_command(archive, title, "export", "omop", "--schema", "cdm")


def review(archive: Archive) -> None:
    for title, options in (("queue", ()), ("sample of 200", ("--sample", 200))):
        sheet = archive.files / "review.xlsx"
        sheet.unlink(missing_ok=True)
        time_command(archive, f"review export, {title}", "review", "export", "--out", sheet, *options)
    rows = archive.psql("SELECT DISTINCT review_key || ',negative,negative' FROM vte.review_request")
    answers = archive.write("answers.csv", "\n".join(["review_key,pe_status,dvt_status", *rows]))
    time_command(archive, f"review import of {len(rows):,}", "review", "import", answers, "--reviewer", "benchmark")
    time_command(archive, "evaluate --reviewed", "evaluate", "--reviewed", "--rules-only")


def unindexed(archive: Archive) -> None:
    columns = "patient_id, encounter_id, exam_time, exam_name, status, addendum_to, text"
    query = archive.write("unindexed.sql", f"SELECT report_id || '' AS report_id, {columns} FROM vte_source.report")
    backfill(archive, "backfill, no index on report_id", VTE_SOURCE_QUERY=query)


PARTS = {part.__name__: part for part in (load, backfill, nights, reading, analysts, review, unindexed)}


def main(
    sizes: list[int],
    mixed: Annotated[bool, typer.Option(help="All kinds of exam, addenda, long reports and ids in no order.")] = False,
    keep: Annotated[Path | None, typer.Option(help="Keep the reports and the warehouse here.")] = None,
    part: Annotated[list[str] | None, typer.Option(help=f"With --keep, only these of: {', '.join(PARTS)}.")] = None,
) -> None:
    with ExitStack() as stack:
        folder = keep or Path(stack.enter_context(tempfile.TemporaryDirectory()))
        for size in sizes:
            archive = Archive(folder, size, mixed)
            archive.server.start()
            stack.callback(archive.server.stop)
            print(f"== {size:,} reports, {psutil.cpu_count()} cores", flush=True)
            for name in part or PARTS:
                PARTS[name](archive)


if __name__ == "__main__":
    typer.run(main)
