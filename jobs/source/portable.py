"""A source in any other database. It is sent only plain SQL, and its rows are tidied and hashed as they stream past."""

import codecs
import csv
from collections.abc import Sequence
from datetime import UTC, date, datetime, time
from decimal import Decimal
from typing import IO, Any
from zoneinfo import ZoneInfo

from jobs.errors import SettingsError
from jobs.source.reader import Source
from jobs.source.rows import LONGEST_ID, SCAN_FIELDS, SourceRow, as_text, digest, read_time

_METADATA = ("exam_time", "report_id", "patient_id", "addendum_to", "status", "encounter_id", "exam_name")


class PortableSource(Source):
    ids_at_once = 1000  # Oracle's limit on a list, and within SQL Server's on parameters

    def write_scan(self, file: IO[bytes]) -> None:
        # A row that has a fingerprint of the site's own need not send its text.
        text = self._column("text")
        if "fingerprint" in self.columns:
            text = f"CASE WHEN {self._column('fingerprint')} IS NULL THEN {text} END"
        with self._reading() as connection:
            rows = map(self._row, self._stream(connection, self._select(text)))
            csv.writer(codecs.getwriter("utf-8")(file, "replace")).writerows(row[: len(SCAN_FIELDS)] for row in rows)

    def _select_rows(self) -> str:
        return self._select(self._column("text"))

    def _select(self, text: str) -> str:
        return self.query.select(", ".join([*map(self._column, (*_METADATA, "fingerprint")), text]))

    def _row(self, values: Sequence[Any]) -> SourceRow:
        when, report_id, patient_id, addendum_to, status, encounter_id, exam_name, own_fingerprint, body = values
        text = as_text(body)
        try:
            exam_time, unreadable = _in_utc(when, self.timezone), False
        except ValueError:
            exam_time, unreadable = None, True
        metadata = (
            _identifier(report_id),
            _identifier(patient_id),
            _identifier(addendum_to),
            _storable(status).strip().lower() or None,
            _identifier(encounter_id),
            _storable(exam_name) or None,
        )
        content = text if own_fingerprint is None else repr(own_fingerprint)
        fingerprint = digest("unreadable" if unreadable else exam_time, *metadata, content)
        return SourceRow(fingerprint, exam_time, *metadata, unreadable, text)


def _storable(value: object) -> str:
    return as_text(value).replace("\0", " ")  # PostgreSQL has no NUL


def _identifier(value: object) -> str | None:
    if isinstance(value, float | Decimal) and value % 1 == 0:
        value = int(value)
    text = as_text(value)
    if "\ufffd" in text and not isinstance(value, str):  # two such ids could come out as one
        raise SettingsError(
            "The source has an id of raw bytes, which cannot be kept as text. "
            "Convert the column in the source query, as with HEX()."
        )
    return text if text.strip() and len(text) <= LONGEST_ID and "\0" not in text else None


def _in_utc(value: object, timezone: str) -> str | None:
    if value is None or isinstance(value, str) and not value.strip("0-:. "):  # blank, or MySQL's zero date
        return None
    try:
        if isinstance(value, datetime):
            moment = value
        elif isinstance(value, date):
            moment = datetime.combine(value, time())
        else:
            moment = read_time(as_text(value).strip())
        if moment.tzinfo is None:
            moment = moment.replace(tzinfo=ZoneInfo(timezone))
        return moment.astimezone(UTC).replace(tzinfo=None).isoformat(" ")
    except OverflowError:  # years 1 and 9999 are placeholders for no date
        return None
