"""Creates schema `vte`, and brings it up to this release through the numbered files of `sql/migrations`."""

from collections.abc import Iterator
from contextlib import contextmanager
from importlib.resources import files

from sqlalchemy import Connection, text
from sqlalchemy.exc import ProgrammingError

from jobs.databases.connections import warehouse_url
from jobs.errors import SettingsError, database_cause
from jobs.settings import Settings
from jobs.warehouse.database import execute, open_warehouse, take_write_lock
from jobs.warehouse.grants import renew_grants


@contextmanager
def current_warehouse(settings: Settings) -> Iterator[Connection]:
    """A connection to the warehouse, with its schema brought up to this release and no transaction open."""
    with open_warehouse(warehouse_url(settings)) as connection:
        migrate(connection)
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
        found = connection.scalar(text("SELECT coalesce(max(version), 0) FROM vte.migration"))
    if found > known:
        raise SettingsError(
            f"The warehouse has schema version {found}, and this release knows up to {known}. Upgrade vte-labeller."
        )
    return found, known


def migrate(connection: Connection, up_to: int | None = None) -> None:
    """All that is due is applied in one transaction, so that a failure leaves the schema as it was."""
    try:
        with connection.begin():
            found, known = schema_version(connection)
            if found < known:
                take_write_lock(connection)
                _apply(connection, up_to or known)
    except ProgrammingError as error:
        raise SettingsError(
            f"Cannot create or upgrade schema vte: {database_cause(error)}. "
            "The warehouse account must own that schema, or have the right to create it."
        ) from None


def _apply(connection: Connection, up_to: int) -> None:
    found, _ = schema_version(connection)  # another run may have done it meanwhile
    if found == 0:
        # IF NOT EXISTS would still demand the right to create schemas, which a site may withhold.
        if not connection.scalar(text("SELECT count(*) FROM pg_namespace WHERE nspname = 'vte'")):
            connection.execute(text("CREATE SCHEMA vte"))
        execute(connection, "ledger/create_migration")
    for version, (name, sql) in enumerate(migrations()[found:up_to], start=found + 1):
        connection.exec_driver_sql(sql, execution_options={"no_parameters": True})
        connection.execute(
            text("INSERT INTO vte.migration VALUES (:version, :name)"), {"version": version, "name": name}
        )
    renew_grants(connection, migrations())
