"""Divides labelled reports into training, validation and test, by patient."""

import random
from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from vte_models.rows import KINDS, Row, patient_of, presence


class Splits(NamedTuple):
    train: list[Row]
    validation: list[Row]
    test: list[Row]


def split_by_patient(rows: Iterable[Row], seed: int, validation: float = 0.08, test: float = 0.2) -> Splits:
    """The default shares are Deng's. Each split gets its share of the patients with PE, and of those with DVT."""
    patients = defaultdict(list)
    for row in rows:
        patients[patient_of(row)].append(row)
    # Sorted first, so that the order of the rows makes no difference.
    groups = [sorted(patients[patient], key=lambda row: str(row["text"])) for patient in sorted(patients)]
    random.Random(seed).shuffle(groups)
    groups.sort(key=lambda group: [any(presence(row, task) for row in group) for task in KINDS])
    splits, shares = Splits([], [], []), (1 - validation - test, validation, test)
    dealt = 0
    for group in groups:
        dealt += len(group)
        neediest = max(range(3), key=lambda index: shares[index] * dealt - len(splits[index]))
        splits[neediest].extend(group)
    return splits
