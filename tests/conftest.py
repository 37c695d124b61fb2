"""One real PostgreSQL and one real Spark session serve all tests; each test gets a database of its own."""

import itertools
import os
import subprocess
import sys
import time
from pathlib import Path

import pytest

_database_numbers = itertools.count()


def pytest_configure():
    # The developer's own settings must never reach a test, and a zone other than UTC exposes naive times.
    for name in [name for name in os.environ if name.startswith("VTE_")]:
        del os.environ[name]
    os.environ.update(VTE_CONFIG=os.devnull, TZ="America/Chicago")
    time.tzset()


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("VTE_HOME", str(tmp_path / "home"))
    return tmp_path / "home"


@pytest.fixture(scope="session")
def postgres(tmp_path_factory):
    """The running EmbeddedServer. A test that restarts a database may call its stop() and start()."""
    from jobs.databases.embedded import EmbeddedServer
    from jobs.settings import Settings

    server = EmbeddedServer(Settings(home=tmp_path_factory.mktemp("postgres")))
    server.start()
    yield server
    server.stop()


@pytest.fixture(scope="session")
def new_database(postgres):
    """Call it for the URL, as a user would type it, of a new empty database."""
    from jobs.databases.connections import connect

    def create():
        name = f"test_{next(_database_numbers)}"
        with connect(postgres.start()).execution_options(isolation_level="AUTOCOMMIT") as connection:
            connection.exec_driver_sql(f"create database {name}")
        return postgres.url.set(drivername="postgresql", database=name).render_as_string()

    return create


@pytest.fixture
def settings(home, new_database, monkeypatch):
    """Settings for a new empty warehouse. The environment says the same, for commands."""
    from jobs.settings import load_settings

    monkeypatch.setenv("VTE_WAREHOUSE_URL", new_database())
    return load_settings()


@pytest.fixture
def warehouse(settings):
    """A connection to that warehouse, on which each statement commits."""
    from jobs.databases.connections import connect, warehouse_url

    with connect(warehouse_url(settings)).execution_options(isolation_level="AUTOCOMMIT") as connection:
        yield connection


@pytest.fixture(scope="session")
def spark(tmp_path_factory):
    """Once this has started, spark_context() returns it to all code in the tests' process."""
    from jobs.settings import Settings
    from jobs.spark.session import spark_context

    return spark_context(Settings(home=tmp_path_factory.mktemp("spark"), spark_master="local[2,2]"))


@pytest.fixture
def vte():
    """Runs the installed command in a process of its own. Keywords are further environment variables."""

    def run(*arguments, **variables):
        command = [Path(sys.executable).with_name("vte"), *map(str, arguments)]
        environment = os.environ | {name: str(value) for name, value in variables.items()}
        return subprocess.run(command, env=environment, capture_output=True, text=True, timeout=600)

    return run


@pytest.fixture
def vte_here(monkeypatch, capsys):
    """Runs the command in this process, on the shared Spark session. The result has the same attributes as above."""
    from jobs.cli import run

    def call(*arguments, **variables):
        with monkeypatch.context() as patch:
            for name, value in variables.items():
                patch.setenv(name, str(value))
            with pytest.raises(SystemExit) as ended:
                run([str(argument) for argument in arguments])
        return subprocess.CompletedProcess(arguments, ended.value.code or 0, *capsys.readouterr())

    return call
