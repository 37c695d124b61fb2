"""Creates schema `vte`, and brings it up to this release through the numbered files of `sql/migrations`."""

from collections.abc import Iterator
from contextlib import contextmanager
from importlib.resources import files

from sqlalchemy import Connection, text
from sqlalchemy.exc import DBAPIError, ProgrammingError

from jobs.databases.connections import run_verbatim, warehouse_url
from jobs.errors import SettingsError, database_cause, is_connection_lost
from jobs.progress import say
from jobs.settings import Settings
from jobs.warehouse.database import execute, open_warehouse, take_write_lock
from jobs.warehouse.grants import renew_grants


@contextmanager
def current_warehouse(settings: Settings) -> Iterator[Connection]:
    """For a command that writes: the schema is brought up to this release, and no transaction is open."""
    with open_warehouse(warehouse_url(settings)) as connection:
        migrate(connection)
        yield connection


@contextmanager
def warehouse_snapshot(settings: Settings) -> Iterator[Connection]:
    """For a command that only reads: one transaction, which is rolled back.

    Migrations that are due are applied inside it, so it sees this release's schema and leaves the old one behind.
    """
    with open_warehouse(warehouse_url(settings)) as connection:
        with connection.begin():
            found, known = schema_version(connection)
        if found < known:
            _apply(connection, known)  # its lock keeps the labels still
        else:
            connection.execute(text("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ"))
        connection.execute(text("SET LOCAL max_parallel_workers_per_gather TO DEFAULT"))  # no Spark competes for cores
        yield connection


def migrations() -> list[tuple[str, str]]:
    """Each migration's name and SQL. The nth brings the schema to version n."""
    folder = files("vte_sql") / "migrations"
    return sorted((file.name, file.read_text("utf-8")) for file in folder.iterdir() if file.name.endswith(".sql"))


def schema_version(connection: Connection) -> tuple[int, int]:
    """The warehouse's version (0 for none) and this release's. Refuses a warehouse that a later release has changed."""
    found, known = 0, len(migrations())
    # A query of the catalogue sees a table that was created while this transaction waited for a lock.
    if connection.scalar(text("SELECT count(*) FROM pg_tables WHERE schemaname = 'vte' AND tablename = 'migration'")):
        try:
            found = connection.scalar(text("SELECT coalesce(max(version), 0) FROM vte.migration"))
        except ProgrammingError as error:
            raise SettingsError(
                f"Cannot read schema vte: {database_cause(error)}. Use the account that owns it, "
                "or have its owner add yours with `vte db analysts`."
            ) from None
    if found > known:
        raise SettingsError(
            f"The warehouse has schema version {found}, and this release knows up to {known}. Upgrade vte-labeller."
        )
    return found, known


def migrate(connection: Connection, up_to: int | None = None, upgrade: bool = True) -> None:
    """All that is due is applied in one transaction. Without `upgrade`, only a schema that is missing is made."""
    with connection.begin():
        found, known = schema_version(connection)
        if found == known or (found and not upgrade):
            return
        _apply(connection, up_to or known)
    if found:
        say(f"Upgraded schema vte from version {found} to {up_to or known}. Earlier releases can no longer use it.")


def _apply(connection: Connection, up_to: int) -> None:
    take_write_lock(connection)
    found, _ = schema_version(connection)  # another run may have done it meanwhile
    try:
        if found == 0:
            # IF NOT EXISTS would still demand the right to create schemas, which a site may withhold.
            if not connection.scalar(text("SELECT count(*) FROM pg_namespace WHERE nspname = 'vte'")):
                connection.execute(text("CREATE SCHEMA vte"))
            execute(connection, "ledger/create_migration")
        record = text("INSERT INTO vte.migration VALUES (:version, :name)")
        for version, (name, sql) in enumerate(migrations()[found:up_to], start=found + 1):
            run_verbatim(connection, sql)
            connection.execute(record, {"version": version, "name": name})
        renew_grants(connection, migrations())
    except DBAPIError as error:
        if is_connection_lost(error):
            raise
        raise SettingsError(
            f"Cannot create or upgrade schema vte: {database_cause(error)}. "
            "Run `vte run` with an account that owns that schema, or has the right to create it."
        ) from None
