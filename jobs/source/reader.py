"""What the job asks of any source: a scan of ids and fingerprints, and the text of chosen reports."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import islice
from typing import IO, Any, ClassVar

import psycopg2
from sqlalchemy import URL, Connection
from sqlalchemy.exc import DBAPIError

from jobs.databases.connections import connect, describe, run_verbatim
from jobs.errors import SettingsError, UnavailableError, database_cause, is_connection_lost
from jobs.source.query import SiteQuery
from jobs.source.rows import SourceRow

_PLACEHOLDERS = {"qmark": "?", "format": "%s", "pyformat": "%s", "named": ":{}", "numeric": ":{}"}


def source_lost(url: URL, error: Exception) -> UnavailableError:
    return UnavailableError(f"Lost the source {describe(url)}: {database_cause(error)}. Run again later.")


@dataclass(frozen=True)
class Source(ABC):
    """Holds no connection, so that it can be sent to Spark's workers."""

    url: URL
    query: SiteQuery
    columns: dict[str, str]  # our name for a column -> the SQL that reads it
    timezone: str
    identity: str  # changes with the query, or the database that it reads

    ids_at_once: ClassVar[int]

    @abstractmethod
    def write_scan(self, file: IO[bytes]) -> None:
        """Writes SCAN_FIELDS for every row of the source, as CSV in UTF-8."""

    @abstractmethod
    def _select_rows(self) -> str:
        """A query whose results `_row` takes."""

    @abstractmethod
    def _row(self, values: Sequence[Any]) -> SourceRow: ...

    def fetch(self, report_ids: Sequence[str]) -> list[SourceRow]:
        """The rows that now have exactly these ids, though the database may ignore case in finding them."""
        rows: list[SourceRow] = []
        with self._reading() as connection:
            mark = _PLACEHOLDERS[connection.dialect.paramstyle]
            select = self._select_rows().replace("%", "%%") if mark == "%s" else self._select_rows()
            for start in range(0, len(report_ids), self.ids_at_once):
                ids = tuple(report_ids[start : start + self.ids_at_once])
                marks = ", ".join(map(mark.format, range(1, len(ids) + 1)))
                found = connection.exec_driver_sql(f"{select} WHERE {self._column('report_id')} IN ({marks})", ids)
                asked = set(ids)
                rows += [row for row in map(self._row, found.all()) if row.report_id in asked]
        return rows

    def sample(self, count: int) -> list[SourceRow]:
        with self._reading() as connection:
            return [self._row(values) for values in islice(self._stream(connection, self._select_rows()), count)]

    def _column(self, name: str) -> str:
        return self.columns.get(name, "NULL")

    def _stream(self, connection: Connection, select: str) -> Iterator[Sequence[Any]]:
        with run_verbatim(connection, select, stream_results=True) as result:
            yield from result

    @contextmanager
    def _reading(self) -> Iterator[Connection]:
        """A transaction that is never committed. A driver's own message is withheld, since it may quote a row."""
        try:
            with connect(self.url) as connection:
                yield connection
        except (DBAPIError, psycopg2.Error) as error:
            if is_connection_lost(error) or getattr(error, "connection_invalidated", False):
                raise source_lost(self.url, error) from None
            raise SettingsError(
                f"The source query failed while reading rows: {database_cause(error)}. Run it by hand to see the full "
                "message. Check its casts, and that exam_time is a date, a time or text such as 2024-03-01 14:30."
            ) from None
