"""A source in PostgreSQL, which tidies and hashes its rows in place, so that a scan moves no text."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import IO, Any

from sqlalchemy import Connection

from jobs.source.reader import Source
from jobs.source.rows import HL7_TIME, LONGEST_ID, SCAN_FIELDS, SourceRow, as_text
from vte_models.text import MAX_CHARACTERS

# PostgreSQL's numbers for bytea; and for text, char and varchar.
_BYTES, _TEXT_TYPES = 17, (25, 1042, 1043)


def readable_columns(
    connection: Connection, columns: dict[str, str], types: dict[str, Any]
) -> tuple[dict[str, str], bool]:
    """The SQL for each column, so that one odd value neither stops a run nor is misread; and whether text is bytes."""
    columns, binary_text = dict(columns), types["text"] == _BYTES
    # Such a database checks no bytes going in, but refuses to send out a single one that is not UTF-8.
    if not binary_text and connection.exec_driver_sql("SHOW server_encoding").scalar() == "SQL_ASCII":
        columns["text"], binary_text = f"convert_to({columns['text']}::text, 'SQL_ASCII')", True
    if types["exam_time"] in _TEXT_TYPES:
        time = f"regexp_replace(btrim({columns['exam_time']}), $${HL7_TIME}$$, $$\\1T\\2$$)"
        # Unless the year must come first, 01/02/2024 would be taken for January in any country.
        readable = f"{time} ~ '^[0-9]{{4}}' AND {time} !~ '^0000'"
        if (connection.dialect.server_version_info or ()) >= (16,):
            readable += f" AND pg_input_is_valid({time}, 'timestamptz')"
        columns["exam_time"] = f"(CASE WHEN {readable} THEN {time} END)"
        columns["unreadable_time"] = f"(btrim({time}, '0-:. ') <> '' AND NOT ({readable}))"  # zeros are no date
    return columns, binary_text


@dataclass(frozen=True)
class PostgresSource(Source):
    binary_text: bool

    ids_at_once = 25_000

    def write_scan(self, file: IO[bytes]) -> None:
        with self._reading() as connection:
            cursor = connection.connection.cursor()
            # The planner takes hashing for cheap, and would otherwise not share it among the server's workers.
            cursor.execute("SET LOCAL parallel_tuple_cost = 0")
            cursor.copy_expert(f"COPY ({self._select(SCAN_FIELDS)}) TO STDOUT (FORMAT csv)", file)

    def _select_rows(self) -> str:
        return self._select(SourceRow._fields)

    def _row(self, values: Sequence[Any]) -> SourceRow:
        return SourceRow._make((*values[:-1], as_text(values[-1])) if self.binary_text else values)

    def _select(self, fields: Sequence[str]) -> str:
        def text(name: str) -> str:
            return f"{self._column(name)}::text"

        def identifier(name: str) -> str:
            return f"CASE WHEN btrim({text(name)}) <> '' AND length({text(name)}) <= {LONGEST_ID} THEN {text(name)} END"

        moment = f"({self._column('exam_time')}::timestamptz AT TIME ZONE 'UTC')"
        # The years 1 and 9999 are placeholders for no date, and can fall outside what Python can hold.
        exam_time = f"CASE WHEN {moment} BETWEEN '0002-01-01' AND '9999-01-01' THEN {moment}::text END"
        unreadable_time = f"{self._column('unreadable_time')}::boolean IS TRUE"
        hashed = [
            f"CASE WHEN {unreadable_time} THEN 'unreadable' ELSE {exam_time} END",
            *map(text, ("patient_id", "addendum_to", "status", "encounter_id", "exam_name")),
            f"coalesce({text('fingerprint')}, {text('text')})",
        ]
        body = self._column("text") if self.binary_text else f"coalesce({text('text')}, '')"
        expressions = {
            "fingerprint": "md5(concat({}))".format(", '\x1f', ".join(hashed)),
            "exam_time": exam_time,
            "unreadable_time": unreadable_time,
            "status": f"nullif(lower(btrim({text('status')}, ' \t\r\n')), '')",
            "exam_name": f"nullif({text('exam_name')}, '')",
            # A huge text is cut, but to a length that the labeller still refuses, at four bytes a character.
            "text": f"CASE WHEN octet_length({body}) > {4 * MAX_CHARACTERS} "
            f"THEN substr({body}, 1, {4 * MAX_CHARACTERS + 4}) ELSE {body} END",
        }
        return self.query.select(", ".join(expressions.get(field) or identifier(field) for field in fields))

    @contextmanager
    def _reading(self) -> Iterator[Connection]:
        with super()._reading() as connection:
            # Times with no zone are read in the session's zone.
            connection.exec_driver_sql(
                "SET TRANSACTION READ ONLY; SET LOCAL TimeZone = %s; SET LOCAL DateStyle = ISO; SET LOCAL jit = off",
                (self.timezone,),
            )
            yield connection
