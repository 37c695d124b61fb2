"""Times the analysts' definitions in psql, and the OMOP export, on generated reports in an embedded PostgreSQL.

    python benchmarks/definitions.py 1000000 --keep FOLDER

Each query has a psql process of its own, with PostgreSQL's stock planner settings, and returns all its rows. One
report in a hundred is reviewed. Every visit is a stay, and no index serves the stays' patient id.
"""

import os
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path
from statistics import median
from typing import Annotated

import typer
from scale import measure

from jobs.analysts.stays import define_stays
from jobs.embedded import EmbeddedServer
from jobs.settings import Settings
from jobs.warehouse.migrate import current_warehouse

STOCK_SETTINGS = "-c work_mem=4MB -c random_page_cost=4 -c jit=on -c TimeZone=America/Chicago"
TIME_COLUMNS = {
    "vte_episode": "started_at",
    "hospital_associated_vte": "started_at",
    "ctpa_yield": "month",
    "isolated_subsegmental_pe": "exam_time",
    "review_queue": "exam_time",
}
CDM = """
    CREATE SCHEMA cdm;
    CREATE TABLE cdm.note AS SELECT report_id::int AS note_id, text AS note_text FROM vte_source.report;
    ALTER TABLE cdm.note ADD PRIMARY KEY (note_id);
    CREATE TABLE cdm.concept (concept_id int PRIMARY KEY);
    INSERT INTO cdm.concept VALUES (440417), (44782732), (4133004), (36712971), (4085025);
    CREATE TABLE cdm.note_nlp (
        note_nlp_id int PRIMARY KEY, note_id int NOT NULL, section_concept_id int REFERENCES cdm.concept,
        snippet varchar(250), "offset" varchar(50), lexical_variant varchar(250) NOT NULL,
        note_nlp_concept_id int REFERENCES cdm.concept, note_nlp_source_concept_id int REFERENCES cdm.concept,
        nlp_system varchar(250), nlp_date date NOT NULL, nlp_datetime timestamp, term_exists varchar(1),
        term_temporal varchar(50), term_modifiers varchar(2000)
    );
    CREATE INDEX ON cdm.note_nlp (note_id);
    CREATE INDEX ON cdm.note_nlp (note_nlp_concept_id);
    CREATE TABLE cdm.visit AS
    SELECT
        row_number() OVER () AS stay_id, substr(patient_id, 4)::int AS person_id,
        min(exam_time)::date - abs(hashtext(encounter_id) % 5) AS admitted_at, max(exam_time)::date + 2 AS discharged_at
    FROM vte_source.report GROUP BY patient_id, encounter_id;
    INSERT INTO vte.review (report_id, text_hash, reviewer, pe_status)
    SELECT report_id, text_hash, 'benchmark', pe_status FROM vte.machine_label WHERE report_id LIKE '%00'
    ON CONFLICT DO NOTHING;
    ANALYZE cdm.note, cdm.visit, vte.review;
"""
STAYS = "SELECT *, 'P1-' || lpad(person_id::text, 7, '0') AS patient_id FROM cdm.visit"


def vte(home: Path, *arguments: str) -> float:
    environment = {name: value for name, value in os.environ.items() if not name.startswith("VTE_")}
    environment |= {"VTE_HOME": str(home), "VTE_CONFIG": os.devnull}
    started = time.perf_counter()
    subprocess.run([Path(sys.executable).with_name("vte"), *arguments], env=environment, check=True)
    return time.perf_counter() - started


def psql(server: EmbeddedServer, query: str) -> tuple[float, list[str]]:
    started = time.perf_counter()
    command = [*server.psql_command(), "-XAtc", query]
    output = subprocess.check_output(command, env=os.environ | {"PGOPTIONS": STOCK_SETTINGS}, text=True)
    return time.perf_counter() - started, output.splitlines()


def prepare(size: int, settings: Settings, server: EmbeddedServer) -> None:
    if not server.data.exists():
        measure(size, settings.home, prepare_only=True)
        server.start()
        psql(server, "UPDATE vte_source.report SET report_id = substr(report_id, 4)::int")  # as OMOP has them
        vte(settings.home, "backfill", "--rules-only")
    with current_warehouse(settings) as connection:
        if psql(server, "SELECT to_regnamespace('cdm') IS NULL")[1] == ["t"]:
            psql(server, CDM)
            define_stays(connection, STAYS, "America/Chicago")


def time_definitions(server: EmbeddedServer) -> None:
    for view, column in TIME_COLUMNS.items():
        filters = {"one month": f"{column} >= '2024-03-01' AND {column} < '2024-04-01'"}
        if view != "ctpa_yield":
            [patient] = psql(server, f"SELECT min(patient_id) FROM vte.{view} WHERE {filters['one month']}")[1]
            filters["one patient"] = f"patient_id = '{patient}'"
        if view == "hospital_associated_vte":
            filters["one month's admissions"] = filters["one month"].replace(column, "admitted_at")
        for title, condition in filters.items():
            runs = [psql(server, f"SELECT * FROM vte.{view} WHERE {condition}") for _ in range(3)]
            print(f"== {view}, {title}: {median(run[0] for run in runs):.2f} s, {len(runs[0][1]):,} rows", flush=True)


def main(
    size: int,
    keep: Annotated[Path | None, typer.Option(help="Keep the warehouse here, for the next time.")] = None,
    export: Annotated[bool, typer.Option(help="Time the OMOP export too, which takes minutes.")] = True,
) -> None:
    with ExitStack() as stack:
        folder = keep or Path(stack.enter_context(tempfile.TemporaryDirectory()))
        settings = Settings(home=folder / f"definitions-{size}")
        server = EmbeddedServer(settings)
        if not server.is_running():
            stack.callback(server.stop)
        prepare(size, settings, server)
        time_definitions(server)
        if export:
            psql(server, "TRUNCATE cdm.note_nlp")
            for title in ("first export", "export with nothing new"):
                print(f"== {title}: {vte(settings.home, 'export', 'omop', '--schema', 'cdm'):.1f} s", flush=True)


if __name__ == "__main__":
    typer.run(main)
