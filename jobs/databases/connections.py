"""Where the warehouse and the source are, and the query that reads the source."""

from importlib.resources import files
from pathlib import Path
from typing import Any

from sqlalchemy import URL, Connection, CursorResult, Engine, NullPool, create_engine, make_url
from sqlalchemy.exc import ArgumentError, DBAPIError, ProgrammingError

from jobs.databases.embedded import EmbeddedServer
from jobs.errors import SettingsError, UnavailableError, database_cause
from jobs.settings import Settings

# Schemes as people type them, and the driver that each then means.
DRIVERS = {
    "postgres": "postgresql+psycopg2",
    "postgresql": "postgresql+psycopg2",
    "mysql": "mysql+pymysql",
    "mariadb": "mariadb+pymysql",
}
# Without these, a server that vanishes leaves a run waiting for hours.
POSTGRES_TIMEOUTS = {"connect_timeout": "20", "keepalives_idle": "60", "keepalives_interval": "10"}


def warehouse_url(settings: Settings) -> URL:
    """Starts the embedded server when no warehouse is named. A URL hides its password when printed."""
    if settings.warehouse_url:
        return _postgres(settings.warehouse_url, "VTE_WAREHOUSE_URL", "warehouse")
    if not settings.embedded:
        raise SettingsError("No warehouse is named, and the embedded one is switched off. Set VTE_WAREHOUSE_URL.")
    return EmbeddedServer(settings).start()


def source_url(settings: Settings) -> URL:
    return _parse(settings.source_url, "VTE_SOURCE_URL") if settings.source_url else warehouse_url(settings)


def omop_url(settings: Settings) -> URL:
    return _postgres(settings.omop_url, "VTE_OMOP_URL", "CDM") if settings.omop_url else warehouse_url(settings)


def make_engine(url: URL) -> Engine:
    """Keeps no idle connections, which a restart of the database would break, and no parameters in its errors."""
    try:
        return create_engine(url, poolclass=NullPool, hide_parameters=True)
    except ImportError as error:
        raise SettingsError(f"The driver for {url.drivername} is missing. Run `pip install {error.name}`.") from None
    except ArgumentError:
        raise SettingsError(f"SQLAlchemy has no dialect {url.drivername}. Mend the URL or install it.") from None


def connect(url: URL) -> Connection:
    try:
        return make_engine(url).connect()
    except (ProgrammingError, TypeError):  # the driver's own message may quote a password
        raise SettingsError(
            f"The URL of {describe(url)} has an option that its driver does not take. Check what follows the ?."
        ) from None
    except DBAPIError as error:
        raise UnavailableError(
            f"Cannot connect to {describe(url)}: {database_cause(error)}. "
            "Check that the server is up, and VTE_WAREHOUSE_URL, VTE_SOURCE_URL or VTE_OMOP_URL."
        ) from None


def run_verbatim(connection: Connection, sql: str, **options: Any) -> CursorResult[Any]:
    """For SQL in which no % or : is a placeholder, such as a site's own."""
    return connection.exec_driver_sql(sql, execution_options={"no_parameters": True, **options})


def describe(url: URL) -> str:
    """A URL for messages. Its options are left out too, since a password can be given there."""
    return URL.create(url.get_backend_name(), url.username, None, url.host, url.port, url.database).render_as_string()


def warehouse_name(settings: Settings) -> str:
    """The embedded server's URL would suggest a TCP port, which it lacks."""
    return describe(warehouse_url(settings)) if settings.warehouse_url else "embedded"


def source_sql(settings: Settings) -> str:
    return site_sql(settings.source_query, "sources", "source query", "Set VTE_SOURCE_QUERY to")


def site_sql(name: str, folder: str, what: str, cure: str) -> str:
    """A query as written: one shipped in `sql/<folder>` by name, or the site's own file."""
    shipped = {file.name: file for file in (files("vte_sql") / folder).iterdir() if file.name.endswith(".sql")}
    if f"{name}.sql" in shipped:
        return shipped[f"{name}.sql"].read_text(encoding="utf-8")
    try:
        return Path(name).expanduser().read_text(encoding="utf-8-sig")
    except OSError as error:
        names = ", ".join(sorted(file.removesuffix(".sql") for file in shipped))
        raise SettingsError(
            f"Cannot read the {what} {name}: {error.strerror}. {cure} the path of a .sql file, or one of: {names}."
        ) from None
    except UnicodeDecodeError:
        raise SettingsError(f"The {what} {name} is not UTF-8 text. Save it as UTF-8.") from None


def _postgres(text: str, variable: str, what: str) -> URL:
    url = _parse(text, variable)
    if url.get_backend_name() != "postgresql":
        raise SettingsError(f"The {what} must be PostgreSQL. Start {variable} with postgresql://.")
    return url.set(drivername=DRIVERS["postgresql"])


def _parse(text: str, variable: str) -> URL:
    fault = SettingsError(
        f"{variable} is not a database URL. Write it as postgresql://user:password@host:5432/database, "
        "with %40 for any @ in the password."
    )
    try:
        url = make_url(text.strip())
    except (ArgumentError, ValueError):
        raise fault from None
    # After a bare @ in a password, its tail would be taken for the host and printed in errors.
    if url.password and "@" in "".join([url.host or "", url.database or "", *url.query]):
        raise fault
    url = url.set(drivername=DRIVERS.get(url.drivername, url.drivername))
    if url.get_backend_name() == "postgresql":
        return url.set(query=POSTGRES_TIMEOUTS | dict(url.query))
    return url
