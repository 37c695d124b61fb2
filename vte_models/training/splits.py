"""Divides labelled reports into training, validation and test, by patient."""

import random
from collections import defaultdict
from collections.abc import Iterable
from typing import Any, NamedTuple

Row = dict[str, Any]


class Splits(NamedTuple):
    train: list[Row]
    validation: list[Row]
    test: list[Row]


def patient_of(row: Row) -> str:
    """Where the patient is unknown, copies of one text at least stay together."""
    patient = row.get("patient_id")
    return f"text {row['text']}" if patient in (None, "") else f"patient {patient}"


def presence(row: Row, task: str) -> bool | None:
    """Whether the row is labelled as having "pe" or "dvt"; None where it does not say."""
    status = row.get(f"{task}_status")
    return status == "positive" if status else row.get(f"{task}_present")


def split_by_patient(rows: Iterable[Row], seed: int, validation: float = 0.08, test: float = 0.2) -> Splits:
    """The default shares are Deng's. Each split gets its share of the patients with PE, and of those with DVT."""
    patients = defaultdict(list)
    for row in rows:
        patients[patient_of(row)].append(row)
    # Sorted first, so that the order of the rows makes no difference.
    groups = [sorted(patients[patient], key=lambda row: str(row["text"])) for patient in sorted(patients)]
    random.Random(seed).shuffle(groups)
    groups.sort(key=lambda group: [any(presence(row, task) for row in group) for task in ("pe", "dvt")])
    splits, shares = Splits([], [], []), (1 - validation - test, validation, test)
    dealt = 0
    for group in groups:
        dealt += len(group)
        neediest = max(range(3), key=lambda index: shares[index] * dealt - len(splits[index]))
        splits[neediest].extend(group)
    return splits
