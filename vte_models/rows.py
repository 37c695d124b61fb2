"""A report as a row of a file or a query: its ids, its text and whichever labels it has."""

from typing import Any

Row = dict[str, Any]

KINDS = ("pe", "dvt")


def patient_of(row: Row) -> str:
    """Where the patient is unknown, copies of one text at least stay together."""
    patient = row.get("patient_id")
    return f"text {row['text']}" if patient in (None, "") else f"patient {patient}"


def presence(row: Row, kind: str) -> bool | None:
    """Whether the row is labelled as having "pe" or "dvt"; None where it does not say."""
    status = row.get(f"{kind}_status")
    return status == "positive" if status else row.get(f"{kind}_present")
