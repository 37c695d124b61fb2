"""Turns labelled reports into what the network learns from."""

from collections.abc import Iterable
from typing import NamedTuple

from vte_models.labeller import Report
from vte_models.neural.prediction import HEADS
from vte_models.neural.units import Units
from vte_models.training.splits import Row, presence


class Example(NamedTuple):
    units: Units
    allowed: list[bool]  # for each output, whether the labels allow that value
    parts: tuple["Example", ...] = ()  # some of its units, with labels of their own


def allowed_values(row: Row) -> list[bool]:
    """A label narrows its head to one value, `pe_present = false` to three, and no label not at all."""
    allowed = []
    for head, values in HEADS.items():
        task, _, kind = head.partition("_")
        label = row.get(head)
        if label is None and kind == "status" and (present := presence(row, task)) is not None:
            allowed += [(value == "positive") == present for value in values]
        elif label is None and head == "dvt_class" and presence(row, task) is False:
            allowed += [value == "none" for value in values]
        else:
            allowed += [label in (None, value) for value in values]
    return allowed


def taught_columns(rows: list[Row]) -> tuple[str, ...]:
    """The columns in which the rows show at least two values."""
    seen = {head: {row.get(head) for row in rows} for head in HEADS}
    seen |= {f"{task}_present": {presence(row, task) for row in rows} for task in ("pe", "dvt")}
    return tuple(column for column, values in seen.items() if len(values - {None}) > 1)


def has_label(row: Row) -> bool:
    """Whether the row has any label that the network learns."""
    return not all(allowed_values(row))


def reports_of(rows: list[Row]) -> list[Report]:
    return [(row["text"], row.get("exam_name"), row.get("addenda") or ()) for row in rows]


def examples_of(rows: list[Row], units: Iterable[Units]) -> list[Example]:
    """A report with no unit is left out: the network is never asked about one."""
    return [Example(read, allowed_values(row)) for row, read in zip(rows, units, strict=True) if read.tokens]
