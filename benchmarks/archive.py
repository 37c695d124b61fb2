"""A fictional hospital for the warehouse benchmarks: a file of reports, an embedded PostgreSQL and an OMOP CDM."""

import os
import subprocess
import sys
from collections.abc import Iterator
from datetime import timedelta
from pathlib import Path
from random import Random
from typing import Any

from jobs.databases.embedded import EmbeddedServer
from jobs.files import write_rows
from jobs.settings import Settings
from jobs.warehouse.loading import COLUMNS
from vte_models.fictional import generate

ADDENDA = ("ADDENDUM: Discussed with the ward.", "ADDENDUM: On review there is a segmental pulmonary embolus.")
CDM = """
    DROP SCHEMA IF EXISTS cdm CASCADE;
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
        row_number() OVER () AS stay_id, patient_id,
        min(exam_time)::date - abs(hashtext(encounter_id) % 5) AS admitted_at, max(exam_time)::date + 2 AS discharged_at
    FROM vte_source.report GROUP BY patient_id, encounter_id;
    ANALYZE cdm.note, cdm.visit;
"""


def uniform_reports(count: int, seed: int, first_id: int) -> Iterator[dict[str, Any]]:
    """VTE exams alone, with ids in the order of the table."""
    for number, report in enumerate(generate(count, seed, mix="vte"), first_id):
        yield report | {"report_id": number}


def mixed_reports(count: int, seed: int, first_id: int) -> Iterator[dict[str, Any]]:
    """All kinds of exam, with ids in no order. Of 100 rows, 4 are addenda, 1 is a stub and 1 is 20 times as long."""
    chance = Random(seed)
    parent = None
    for number, report in zip(chance.sample(range(count), count), generate(count, seed + 900), strict=True):
        report |= {"report_id": first_id + number, "status": chance.choices("FPCD", (94, 3, 2, 1))[0]}
        kind = chance.randrange(100)
        if kind < 4 and parent:
            later = {"addendum_to": parent["report_id"], "exam_time": parent["exam_time"] + timedelta(hours=3)}
            yield parent | later | {"report_id": report["report_id"], "text": chance.choice(ADDENDA)}
            continue
        if kind >= 98:
            report["text"] = "See scanned report." if kind == 98 else "\n\n".join([report["text"]] * 20)
        yield (parent := report)


class Archive:
    def __init__(self, folder: Path, size: int, mixed: bool) -> None:
        self.size, self.reports = size, mixed_reports if mixed else uniform_reports
        self.settings = Settings(home=folder / f"{'mixed' if mixed else 'scale'}-{size}")
        self.files = self.settings.folder("files")
        self.server = EmbeddedServer(self.settings)

    def file(self, count: int, seed: int = 1, first_id: int = 1) -> Path:
        path = self.files / f"{count}-{seed}.jsonl"
        if not path.exists():
            rows = ([report.get(name) for name in COLUMNS] for report in self.reports(count, seed, first_id))
            texts = ([None if value is None else str(value) for value in row] for row in rows)
            write_rows(path, dict.fromkeys(COLUMNS, str), texts)
        return path

    def write(self, name: str, content: str) -> Path:
        (self.files / name).parent.mkdir(exist_ok=True)
        (self.files / name).write_text(content)
        return self.files / name

    def vte(self, *arguments: object, **variables: object) -> "subprocess.Popen[bytes]":
        environment = {name: value for name, value in os.environ.items() if not name.startswith("VTE_")}
        ours = {"VTE_HOME": self.settings.home, "VTE_CONFIG": os.devnull} | variables
        environment |= {name: str(value) for name, value in ours.items()}
        command = [str(part) for part in (Path(sys.executable).with_name("vte"), *arguments)]
        return subprocess.Popen(command, env=environment, stdout=subprocess.DEVNULL)

    def psql(self, query: str, options: str = "") -> list[str]:
        environment = os.environ | {"PGOPTIONS": f"-c client_min_messages=warning {options}"}
        command = [*self.server.psql_command(), "-XqAtc", query]
        return subprocess.check_output(command, env=environment, text=True).splitlines()
