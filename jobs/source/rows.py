"""One row of a source, in the same form whatever database it came from."""

from collections.abc import Sequence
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
