"""One row of a source, in the same form whatever database it came from."""

import re
from collections.abc import Collection, Sequence
from datetime import datetime
from difflib import get_close_matches
from hashlib import md5
from typing import Literal, NamedTuple, Protocol

RowFault = Literal[
    "missing_report_id", "duplicate_report_id", "missing_patient_id", "unrecognised_status", "unreadable_exam_time"
]

REQUIRED_COLUMNS = ("report_id", "patient_id", "exam_time", "text")
OPTIONAL_COLUMNS = ("encounter_id", "exam_name", "status", "addendum_to", "fingerprint")
LONGEST_ID = 500  # characters; an index cannot hold much more, so a longer id counts as none

# HL7 result statuses, and the words that FHIR and common systems use for them.
_STATUS_WORDS = {
    "preliminary": ("p", "r", "preliminary", "prelim", "preliminary result", "partial", "draft", "unverified"),
    "final": ("f", "final", "final result", "finalized", "finalised", "signed", "verified", "complete", "completed"),
    "corrected": ("c", "corrected", "edited", "edited result - final"),
    "amended": ("a", "amended", "appended", "addended", "addendum"),
}
REPORT_STATUS = {None: "unspecified"} | {word: status for status, words in _STATUS_WORDS.items() for word in words}
RETRACTED = [
    *("d", "w", "x", "deleted", "wrong patient", "wrong_patient", "cancelled", "canceled"),
    *("retracted", "withdrawn", "entered-in-error", "entered in error"),
]

# Passed over, these would leave a cancelled report labelled, or an addendum apart from its report.
_OTHER_NAMES = {
    "status": ("status", "report_status", "result_status"),
    "addendum_to": ("addendum_to", "parent_id", "parent_report_id"),
}
HL7_TIME = r"^(\d{8})(\d{4})"  # 202402011330 is ISO's form but for a T between these


class SourceRow(NamedTuple):
    """A scan reads the first six fields alone. Blank values are None."""

    fingerprint: str  # 32 hex digits, over the text and all the fields below
    exam_time: str | None  # ISO form in UTC, so that it sorts in time order
    report_id: str | None
    patient_id: str | None
    addendum_to: str | None
    status: str | None  # lower case
    encounter_id: str | None
    exam_name: str | None
    unreadable_time: bool  # the source gives an exam_time, but not one that can be read safely
    text: str

    @property
    def problem(self) -> RowFault | None:
        """Why the row must be rejected whatever its text says."""
        if self.report_id is None:
            return "missing_report_id"
        if self.patient_id is None and self.addendum_to is None:
            return "missing_patient_id"
        # Guessing that an unknown status is live could keep a label on a report that was voided.
        if self.status not in REPORT_STATUS and self.status not in RETRACTED:
            return "unrecognised_status"
        return "unreadable_exam_time" if self.unreadable_time else None


SCAN_FIELDS = SourceRow._fields[:6]


def misnamed_column(columns: Collection[str]) -> str | None:
    """Says so, if a column seems meant as an optional one that bears on the labels."""
    for ours, spellings in _OTHER_NAMES.items():
        for theirs in () if ours in columns else columns:
            if theirs not in REQUIRED_COLUMNS + OPTIONAL_COLUMNS and get_close_matches(theirs, spellings, 1, 0.9):
                return f"column {theirs} would be ignored. Name it {ours} if it means that, or else leave it out."
    return None


def read_time(written: str) -> datetime:
    """Raises ValueError unless the year comes first: 01/02/2024 is January in one hospital and February in the next."""
    return datetime.fromisoformat(re.sub(HL7_TIME, r"\1T\2", re.sub(r"^(\d{4})[/.](\d\d)[/.]", r"\1-\2-", written)))


def digest(*values: str | None) -> str:
    joined = "\x1f".join([value or "" for value in values])
    return md5(joined.encode(errors="surrogatepass"), usedforsecurity=False).hexdigest()


def as_text(value: object) -> str:
    """A report body, which some sources store as bytes."""
    if isinstance(value, bytes | bytearray | memoryview):
        return str(value, "utf-8", "replace")
    return "" if value is None else str(value)


def in_reading_order(report: SourceRow, addenda: list[SourceRow]) -> list[SourceRow]:
    """A report, then its addenda by time. Ties go by id, with 9 before 10."""
    return [report, *sorted(addenda, key=lambda row: (row.exam_time or "", len(row.report_id or ""), row.report_id))]


class Part(Protocol):
    """A report, or one of its addenda."""

    @property
    def report_id(self) -> str | None: ...

    @property
    def text(self) -> str: ...


def text_hash(parts: Sequence[Part]) -> str:
    """Identifies the text that a label or a review was made on. For a report with no addenda, the MD5 of its text."""
    return digest(parts[0].text, *[value for addendum in parts[1:] for value in (addendum.report_id, addendum.text)])
