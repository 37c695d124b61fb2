"""`vte db`: the embedded PostgreSQL, and what analysts need in any warehouse."""

import os
import shlex
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from jobs.databases.embedded import EmbeddedServer

app = typer.Typer(help="Set up the warehouse for analysts, or run the embedded PostgreSQL.", no_args_is_help=True)
EMBEDDED, ANALYSTS = "The embedded PostgreSQL", "Any warehouse"


def _server() -> "EmbeddedServer":
    from jobs.databases.embedded import EmbeddedServer
    from jobs.settings import load_settings

    return EmbeddedServer(load_settings())


@app.command(rich_help_panel=EMBEDDED)
def start() -> None:
    """Start it. Any command that needs it does this too."""
    _server().start()
    status()


@app.command(rich_help_panel=EMBEDDED)
def stop() -> None:
    """Stop it. Its data stay in VTE_HOME."""
    print("The embedded PostgreSQL has stopped." if _server().stop() else "The embedded PostgreSQL was not running.")


@app.command(rich_help_panel=EMBEDDED)
def status() -> None:
    """Say whether it runs, where its data are and how to connect."""
    server = _server()
    running = server.is_running()
    print(f"The embedded PostgreSQL is {'running' if running else 'not running'}. Its data folder is {server.data}.")
    if running:
        print(f"Connect with: {shlex.join(server.psql_command())}")


@app.command(rich_help_panel=EMBEDDED)
def url() -> None:
    """Start it and print its URL, for a notebook or an Airflow connection."""
    print(_server().start().set(drivername="postgresql").render_as_string())


@app.command(context_settings={"allow_extra_args": True, "ignore_unknown_options": True}, rich_help_panel=EMBEDDED)
def psql(context: typer.Context) -> None:
    """Start it and open psql on it. Further arguments go to psql."""
    server = _server()
    server.start()
    *options, database = server.psql_command()
    os.execvp(options[0], [*options, "-d", database, *context.args])


@app.command(rich_help_panel=ANALYSTS)
def stays(
    query: Annotated[
        str,
        typer.Argument(help="omop, or a .sql file that selects stay_id, patient_id, admitted_at and discharged_at."),
    ],
) -> None:
    """Define the view vte.stay, through which hospital-associated VTE reads your stays."""
    from jobs.analysts.stays import define_stays
    from jobs.databases.connections import site_sql
    from jobs.progress import counted, warn
    from jobs.settings import load_settings
    from jobs.warehouse.migrate import current_warehouse

    settings, sql = load_settings(), site_sql(query, "stays", "stay query", "Give")
    with current_warehouse(settings) as connection:
        found = define_stays(connection, sql, settings.source_timezone)
    print(
        f"vte.stay has {counted(found.stays, 'stay')}: {found.still_open:,} still open, and {found.with_reports:,} of "
        f"patients with a labelled report. Times without a zone are read as {settings.source_timezone}."
    )
    if found.unusable:
        warn(f"{counted(found.unusable, 'stay')} will not count: the admission has no time, or follows the discharge.")
    if not found.with_reports:
        warn("No stay matches a labelled patient yet. Check that patient_id is the id that vte.report_label has.")


@app.command(rich_help_panel=ANALYSTS)
def analysts(
    members: Annotated[list[str] | None, typer.Argument(help="Database accounts to add to the role.")] = None,
    role: Annotated[str, typer.Option(help="The name of the role.")] = "vte_analyst",
) -> None:
    """Set up a read-only role that sees labels and definitions, but no report text."""
    from jobs.analysts.role import set_up_role
    from jobs.settings import load_settings
    from jobs.warehouse.migrate import current_warehouse

    with current_warehouse(load_settings()) as connection:
        set_up_role(connection, role, members or [])
    joined = f"Members added: {', '.join(members)}." if members else "Name accounts after the command to add them."
    print(f"Role {role} can read the labels, and no report text. {joined}")


@app.command(rich_help_panel=ANALYSTS)
def dictionary() -> None:
    """Print every table, view and column with its meaning, as Markdown."""
    from jobs.analysts.dictionary import data_dictionary
    from jobs.settings import load_settings
    from jobs.warehouse.migrate import warehouse_snapshot

    with warehouse_snapshot(load_settings()) as connection:
        print(data_dictionary(connection))
