"""The `vte` command: its subcommands, and what a failure prints and returns."""

import atexit
import gc
import os
import signal
import sys
from importlib import import_module
from importlib.metadata import version as installed_version
from typing import Annotated, NoReturn

import typer

from jobs import errors
from vte_models.errors import VteError

# name: ("module:function or Typer group" under jobs.commands, its heading in the help)
COMMANDS = {
    "run": ("run:run", "The warehouse job"),
    "backfill": ("backfill:backfill", "The warehouse job"),
    "status": ("status:status", "The warehouse job"),
    "report": ("report:report", "The warehouse job"),
    "stage": ("stage:app", "The warehouse job"),
    "load": ("load:load", "The warehouse job"),
    "export": ("export:app", "The warehouse job"),
    "label": ("label:label", "Files and evidence"),
    "evaluate": ("evaluate:evaluate", "Files and evidence"),
    "explain": ("explain:explain", "Files and evidence"),
    "review": ("review:app", "Files and evidence"),
    "train": ("train:train", "Models"),
    "model": ("model:app", "Models"),
    "check": ("check:check", "Setting up"),
    "db": ("db:app", "Setting up"),
}

EXIT_CODES = (
    "Exit codes: 0 done, 1 unexpected fault, 2 wrong command line, 3 bad input, 4 wrong settings or something missing, "
    "5 database or Spark unavailable (try again), 6 quality check failed, 7 waiting for your confirmation."
)

app = typer.Typer(
    help="Finds pulmonary embolism (PE) and deep vein thrombosis (DVT) in radiology reports.",
    epilog=EXIT_CODES,
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)


def _print_version(asked: bool) -> None:
    if asked:
        print(installed_version("vte-labeller"))
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", help="Print the version.", callback=_print_version, is_eager=True)
    ] = False,
) -> None:
    pass


for _name, (_target, _heading) in COMMANDS.items():
    _module, _attribute = _target.split(":")
    _command = getattr(import_module(f"jobs.commands.{_module}"), _attribute)
    if isinstance(_command, typer.Typer):
        app.add_typer(_command, name=_name, rich_help_panel=_heading)
    else:
        app.command(_name, rich_help_panel=_heading)(_command)


def main() -> None:
    os.umask(0o077)  # whatever the program or Spark writes may hold patient data
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))  # so that clean-up runs
    # Importing torch or scikit-learn makes objects that the collector would walk over and over, even at exit.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    run(sys.argv[1:])


def run(arguments: list[str]) -> None:
    try:
        app(arguments, prog_name="vte")
    except VteError as error:
        _fail(str(error), errors.exit_code(error))
    except Exception as error:
        if errors.is_connection_lost(error):
            cause = errors.database_cause(error)
            _fail(
                f"The database failed: {cause}. Run the command again once it is back; `vte check` tries it.",
                errors.EXIT_CODES[errors.UnavailableError],
            )
        print(errors.safe_traceback(error), file=sys.stderr)
        _fail(
            "An unexpected fault. Its message is withheld, since it could quote a report. "
            "Run `vte check`; if that finds nothing, report the lines above, which hold no patient data.",
            errors.UNEXPECTED,
        )


def _fail(message: str, code: int) -> NoReturn:
    print(f"Error: {message}", file=sys.stderr)
    sys.exit(code)
