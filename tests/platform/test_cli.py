import subprocess
import sys

import pytest

from jobs import errors, progress
from jobs.cli import COMMANDS
from jobs.commands import db

MARKER = "Jane Marker"


def failing(monkeypatch, action):
    monkeypatch.setattr(db, "_server", action)


@pytest.mark.parametrize("command", COMMANDS)
def test_every_command_has_help(vte_here, command):
    shown = vte_here(command, "--help")
    assert (shown.returncode, f"vte {command}" in shown.stdout) == (0, True)


def test_the_frame_imports_nothing_heavy():
    listing = "import sys, jobs.cli; print(*sys.modules)"
    imported = subprocess.run(
        [sys.executable, "-c", listing], capture_output=True, text=True, check=True
    ).stdout.split()
    assert not {"torch", "pyspark", "pandas", "pyarrow", "numpy", "sqlalchemy", "pydantic"} & set(imported)


@pytest.mark.parametrize(
    ("kind", "code"),
    [
        (errors.InputError, 3),
        (errors.SettingsError, 4),
        (errors.UnavailableError, 5),
        (errors.QualityError, 6),
        (errors.ConfirmationError, 7),
    ],
)
def test_each_kind_of_error_has_its_exit_code(vte_here, monkeypatch, kind, code):
    def action():
        raise kind("Cause [x]. Cure.")

    failing(monkeypatch, action)
    ended = vte_here("db", "status")
    assert (ended.returncode, ended.stderr) == (code, "Error: Cause [x]. Cure.\n")


def test_a_wrong_command_line_exits_with_2(vte):
    assert vte("no-such-command").returncode == 2


def test_an_unexpected_fault_shows_where_but_not_what(vte_here, monkeypatch):
    def action():
        try:
            int(MARKER)
        except ValueError as error:
            raise KeyError(MARKER) from error

    failing(monkeypatch, action)
    ended = vte_here("db", "status")
    assert ended.returncode == 1
    assert all(word in ended.stderr for word in ("ValueError", "KeyError", "in action"))
    assert MARKER not in ended.stderr + ended.stdout


def test_a_database_error_that_quotes_a_row_reaches_no_message_or_log(warehouse, postgres, vte_here, monkeypatch):
    failing(monkeypatch, lambda: warehouse.exec_driver_sql("select %s::integer", (MARKER,)))
    ended = vte_here("db", "status")
    assert "InvalidTextRepresentation" in ended.stderr
    assert MARKER not in ended.stderr + (postgres.data / "server.log").read_text()


def test_a_lost_connection_asks_for_another_try(warehouse, vte_here, monkeypatch):
    failing(monkeypatch, lambda: warehouse.exec_driver_sql("select pg_terminate_backend(pg_backend_pid())"))
    assert vte_here("db", "status").returncode == 5


def test_a_log_gets_lines_with_the_time_left(monkeypatch, capsys):
    monkeypatch.setattr(progress, "SECONDS_BETWEEN_LOG_LINES", 0)
    with progress.progress("Scoring", 2000) as advance:
        advance(1000)
    assert capsys.readouterr().err.startswith("Scoring: 1,000 of 2,000, 0:00:0")
