"""`vte db`: the embedded PostgreSQL."""

import os
import shlex
from typing import TYPE_CHECKING

import typer

if TYPE_CHECKING:
    from jobs.embedded import EmbeddedServer

app = typer.Typer(help="Start, stop or open the embedded PostgreSQL.", no_args_is_help=True)


def _server() -> "EmbeddedServer":
    from jobs.embedded import EmbeddedServer
    from jobs.settings import load_settings

    return EmbeddedServer(load_settings())


@app.command()
def start() -> None:
    """Start it. Any command that needs it does this too."""
    _server().start()
    status()


@app.command()
def stop() -> None:
    """Stop it. Its data stay in VTE_HOME."""
    print("The embedded PostgreSQL has stopped." if _server().stop() else "The embedded PostgreSQL was not running.")


@app.command()
def status() -> None:
    """Say whether it runs, where its data are and how to connect."""
    server = _server()
    running = server.is_running()
    print(f"The embedded PostgreSQL is {'running' if running else 'not running'}. Its data folder is {server.data}.")
    if running:
        print(f"Connect with: {shlex.join(server.psql_command())}")


@app.command()
def url() -> None:
    """Start it and print its URL, for a notebook or an Airflow connection."""
    print(_server().start().set(drivername="postgresql").render_as_string())


@app.command(context_settings={"allow_extra_args": True, "ignore_unknown_options": True})
def psql(context: typer.Context) -> None:
    """Start it and open psql on it. Further arguments go to psql."""
    server = _server()
    server.start()
    *options, database = server.psql_command()
    os.execvp(options[0], [*options, "-d", database, *context.args])
