"""A report as a row of a file or a query: its ids, its text and whichever labels it has."""

from collections.abc import Iterable, Sequence
from typing import Any

Row = dict[str, Any]
Report = tuple[str | None, str | None, Sequence[str]]  # its text, exam name and addenda

KINDS = ("pe", "dvt")


def reports_of(rows: Iterable[Row]) -> list[Report]:
    return [(row["text"], row.get("exam_name"), row.get("addenda") or ()) for row in rows]


def patient_of(row: Row) -> str:
    """Where the patient is unknown, copies of one text at least stay together."""
    patient = row.get("patient_id")
    return f"text {row['text']}" if patient in (None, "") else f"patient {patient}"


def presence(row: Row, kind: str) -> bool | None:
    """Whether the row is labelled as having "pe" or "dvt"; None where it does not say."""
    status = row.get(f"{kind}_status")
    return status == "positive" if status else row.get(f"{kind}_present")
