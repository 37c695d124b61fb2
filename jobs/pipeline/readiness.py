"""The probes of `vte check`. Each returns what it found, or raises a VteError that names the cure."""

import shutil
import tempfile
from collections import Counter
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from sqlalchemy import URL

from jobs.databases.connections import connect, warehouse_name, warehouse_url
from jobs.errors import SettingsError
from jobs.models import require_model
from jobs.progress import counted
from jobs.settings import Settings
from jobs.source import SourceRow, open_source
from jobs.source.rows import OPTIONAL_COLUMNS, REQUIRED_COLUMNS
from jobs.spark.java import find_java
from jobs.spark.readers import LabellerSpec, ship_labeller, worker_labeller
from jobs.spark.session import spark_context
from jobs.spark.task import task_failure
from jobs.warehouse.database import execute
from jobs.warehouse.migrate import schema_version
from vte_models import Labeller
from vte_models.errors import VteError
from vte_models.neural.card import read_card

SAMPLE_ROWS = 200
OLDEST_POSTGRES = 14
MADE_UP_REPORT = "IMPRESSION: Acute pulmonary embolism in the right lower lobe."


@dataclass
class Readiness:
    settings: Settings
    rules_only: bool
    # What has passed its own probe, for a Spark worker to try again.
    databases: list[URL] = field(default_factory=list)
    model_folder: Path | None = None

    def home(self) -> str:
        scratch = self.settings.folder("scratch")
        try:
            tempfile.TemporaryFile(dir=scratch).close()
        except OSError as error:
            raise SettingsError(f"Cannot write in {scratch}: {error.strerror}. Set VTE_HOME elsewhere.") from None
        return f"{self.settings.home}, {shutil.disk_usage(scratch).free / 1e9:.0f} GB free"

    def warehouse(self) -> str:
        url = warehouse_url(self.settings)
        name = warehouse_name(self.settings)
        with connect(url) as connection:
            release = (connection.dialect.server_version_info or (0,))[0]
            if release < OLDEST_POSTGRES:
                raise SettingsError(f"{name} is PostgreSQL {release}. Use {OLDEST_POSTGRES} or later.")
            if not execute(connection, "check/may_write").scalar():
                raise SettingsError(
                    f"{name} may not write labels. The account needs temporary tables, and to own schema vte "
                    "or have the right to create it."
                )
            found, known = schema_version(connection)
        self.databases.append(url)
        schema = f"schema version {found}" if found == known else "the next run creates or upgrades schema vte"
        return f"{name}, PostgreSQL {release}, {schema}"

    def source(self) -> str:
        source = open_source(self.settings)
        rows = source.sample(SAMPLE_ROWS)
        if not rows:
            raise SettingsError("The source query returns no rows. Check its filter, and that its tables are loaded.")
        named = {row for row in rows if row.report_id}
        again = source.fetch(list({row.report_id for row in rows if row.report_id}))
        if 2 * len(named - set(again)) > len(named):
            raise SettingsError(
                "Most sample rows differ, or are not found, when asked for by report_id, so a run would label none. "
                "Make the query give the same rows each time: no now(), no row numbers, no unordered aggregate."
            )
        copies = Counter(row.report_id for row in again)
        problems = Counter(_problem(row, copies[row.report_id]) for row in rows)
        usable = problems.pop(None, 0)
        rejects = ", ".join(f"{count} {problem}" for problem, count in problems.most_common())
        if usable * 2 < len(rows):
            raise SettingsError(f"Most sample rows would be rejected ({rejects}). Mend the query.")
        self.databases.append(source.url)
        sample = counted(len(rows), "sample row") + (f", of which a run would reject {rejects}" if rejects else "")
        columns = [name for name in REQUIRED_COLUMNS + OPTIONAL_COLUMNS if name in source.columns]
        return f"{self.settings.source_query} gives {', '.join(columns)}; {sample}"

    def rules(self) -> str:
        return f"version {Labeller(self.settings.vocabulary).rules_version}"

    def model(self) -> str:
        if self.rules_only:
            return "not needed"
        folder = require_model(self.settings).folder
        card = read_card(folder)
        self.model_folder = folder
        return f"version {card.version}, {'the starter' if card.is_starter else 'trained here'}, on {card.encoder}"

    def java(self) -> str:
        java = find_java()
        return f"version {java.version}, {'installed with vte' if java.packaged else java.program}"

    def spark(self) -> str:
        """Does on a worker what scoring does: loads the rules and the model, and reaches both databases."""
        context = spark_context(self.settings)
        vocabulary = self.settings.vocabulary
        labeller = ship_labeller(context, Labeller(vocabulary).rules_version, vocabulary, self.model_folder)
        try:
            [fault] = context.parallelize([self.databases], 1).map(partial(_on_worker, labeller)).collect()
        except Exception as error:  # py4j has no common base for what the JVM raises
            raise task_failure(error) from None
        if fault:
            raise type(fault)(f"On a Spark worker: {fault}")
        return f"{self.settings.spark_master}, version {context.version}; a worker labelled a made-up report"


def _problem(row: SourceRow, copies: int) -> str | None:
    if copies > 1:
        return "duplicate_report_id"
    return row.problem or (None if row.text.strip() else "empty_text")


def _on_worker(labeller: LabellerSpec, databases: list[URL]) -> VteError | None:
    try:
        for url in databases:
            connect(url).close()
        if reason := worker_labeller(labeller).label([MADE_UP_REPORT])[0].reject_reason:
            return SettingsError(f"A made-up report was rejected ({reason}). Check the model and the vocabulary.")
    except VteError as error:
        return error
    return None
