"""Finds out whether the source query runs, and what it calls its columns, without reading a row."""

from sqlalchemy import URL
from sqlalchemy.exc import DBAPIError

from jobs.databases.connections import DRIVERS, connect, describe, run_verbatim, source_sql, source_url
from jobs.errors import SettingsError, is_connection_lost
from jobs.settings import Settings
from jobs.source.portable import PortableSource
from jobs.source.postgres import PostgresSource, readable_columns
from jobs.source.query import parse_query
from jobs.source.reader import Source, source_lost
from jobs.source.rows import OPTIONAL_COLUMNS, REQUIRED_COLUMNS, digest, misnamed_column

_ADDRESS_OPTIONS = ("host", "port", "dbname", "database", "service", "unix_socket", "options")


def open_source(settings: Settings) -> Source:
    url = source_url(settings)
    backend = url.get_backend_name()
    query = parse_query(source_sql(settings), backend)
    with connect(url) as connection:
        try:
            description = run_verbatim(connection, f"{query.select('*')} WHERE 1 = 0").cursor.description
        except DBAPIError as error:
            if is_connection_lost(error) or error.connection_invalidated:
                raise source_lost(url, error) from None
            cure = "Mend the query, or check VTE_SOURCE_QUERY and VTE_SOURCE_URL."
            if settings.source_query == "embedded":
                cure = "Put reports there with `vte load FILE`, or set VTE_SOURCE_QUERY to read your own tables."
            cause = str(error.orig).strip().partition("\n")[0]  # no row was read, so it cannot quote one
            raise SettingsError(f"The source query {settings.source_query} failed: {cause}. {cure}") from None
        spelling = _match_columns([column[0] for column in description])
        quote = connection.dialect.identifier_preparer.quote_identifier
        columns = {name: f"site.{quote(theirs)}" for name, theirs in spelling.items()}
        identity = digest(query.prefix, query.body, _address(url) if settings.source_url else None)
        if url.drivername != DRIVERS["postgresql"]:
            return PortableSource(url, query, columns, settings.source_timezone, identity)
        types = {column[0].lower(): column[1] for column in description}
        columns, binary_text = readable_columns(connection, columns, types)
    url = url.update_query_dict({"client_encoding": "utf8"})
    return PostgresSource(url, query, columns, settings.source_timezone, identity, binary_text)


def _address(url: URL) -> str:
    """Which data the URL leads to. A new password or timeout is no new source."""
    return " ".join([describe(url), *(str(url.query.get(option, "")) for option in _ADDRESS_OPTIONS)])


def _match_columns(returned: list[str]) -> dict[str, str]:
    spelling: dict[str, str] = {}
    for theirs in returned:
        name = theirs.lower()
        if name in spelling:
            raise SettingsError(f"The source query returns two columns named {name}. Leave one of them out.")
        if name in REQUIRED_COLUMNS + OPTIONAL_COLUMNS:
            spelling[name] = theirs
    if missing := [name for name in REQUIRED_COLUMNS if name not in spelling]:
        raise SettingsError(
            f"The source query lacks {', '.join(missing)}; it returns {', '.join(returned)}. Name its columns with AS."
        )
    if doubt := misnamed_column([theirs.lower() for theirs in returned]):
        raise SettingsError(f"The source query's {doubt}")
    return spelling
