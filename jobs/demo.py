"""`make demo`: the whole job on fictional reports, in the clone's own home and embedded database."""

import os
import shlex
import subprocess
import sys
from pathlib import Path

from rich.console import Console
from rich.table import Table
from sqlalchemy import Connection, CursorResult, text

from jobs.analysts.stays import define_stays
from jobs.databases.connections import connect
from jobs.databases.embedded import EmbeddedServer
from jobs.files import write_rows
from jobs.models import model_in_use
from jobs.progress import say, warn
from jobs.settings import Settings
from jobs.warehouse.database import execute, read_sql
from jobs.warehouse.loading import COLUMNS
from vte_models.fictional import generate

REPORTS = 300
SEED = 2014  # not one that the starter model is trained on
TITLES = {
    "counts": "Label counts, from vte.report_label",
    "examples": "Examples, from vte.report_label",
    "episodes": "Episodes of new clot, from vte.vte_episode",
    "yield": "CTPA yield, from vte.ctpa_yield",
    "hospital_associated": "Hospital-associated candidates, from vte.hospital_associated_vte",
}
VTE = Path(sys.executable).with_name("vte")


def main(settings: Settings, rules_only: bool = False) -> None:
    ours = {name: value for name, value in os.environ.items() if not name.startswith("VTE_")}
    ours |= {"VTE_CONFIG": os.devnull, "VTE_HOME": str(settings.home)}

    def vte(title: str, *arguments: str) -> None:
        say(f"\n== {title}: vte {shlex.join(arguments)}")
        if code := subprocess.run([VTE, *arguments], env=ours).returncode:
            sys.exit(code)

    reports = list(generate(REPORTS, seed=SEED, mix="hospital", prevalence=0.25))
    sample = settings.folder("demo") / "reports.jsonl"
    write_rows(sample, dict.fromkeys(COLUMNS, str), ([report.get(name) for name in COLUMNS] for report in reports))
    vte(f"Loading {REPORTS} fictional reports into the embedded PostgreSQL", "load", os.path.relpath(sample))
    if not rules_only and not model_in_use(settings):
        vte("Training the starter model, which takes some minutes", "train")
    vte("Running the nightly job", "run", *["--rules-only"] * rules_only)

    show_results(EmbeddedServer(settings), [report["report_id"] for report in reports])
    if Path("vte.toml").exists() or any(f"VTE_{name.upper()}" in os.environ for name in Settings.model_fields):
        warn("The demo ignored your vte.toml and VTE_* variables. Other commands follow them, so may look elsewhere.")


def show_results(server: EmbeddedServer, report_ids: list[str]) -> None:
    """Only the demo's own reports are shown: the user may have loaded real ones beside them."""
    console = Console(markup=False, highlight=False, width=None if sys.stdout.isatty() else 120)
    with connect(server.start()) as connection:
        for name in _answers(connection):
            console.print()
            console.print(_table(TITLES[name], execute(connection, f"demo/{name}", ids=report_ids)))
    print(f"\nExplore the labels:  {shlex.join(server.psql_command())}")
    print("                     select * from vte.report_label where pe_present limit 5;")
    print("More questions:      docs/queries.md")
    print(f"Label your own:      {os.path.relpath(VTE)} load FILE && {os.path.relpath(VTE)} run")
    print("Stop the database:   make stop")


def _answers(connection: Connection) -> list[str]:
    """Defines the demo's stays, unless the user has their own, and says which answers would be the demo's alone."""
    with connection.begin():
        # Only the empty view and the demo's call require_stays.
        our_stays = connection.scalar(text("SELECT pg_get_viewdef(to_regclass('vte.stay')) LIKE '%require_stays%'"))
        alone = not connection.scalar(text(f"SELECT count(*) FROM vte.machine_label WHERE patient_id !~ '^P{SEED}-'"))
    if alone and our_stays:
        define_stays(connection, read_sql("demo/stays"), "UTC")
    return ["counts", "examples", "episodes", *["yield"] * alone, *["hospital_associated"] * bool(alone and our_stays)]


def _table(title: str, result: CursorResult) -> Table:
    table = Table(*result.keys(), title=title, title_justify="left")
    for row in result:
        table.add_row(*("" if value is None else str(value) for value in row))
    return table


if __name__ == "__main__":
    main(Settings())  # the defaults alone, so that no configured warehouse is touched
