"""Turns labelled reports into what the network learns from."""

from typing import NamedTuple

from vte_models.labeller import Prepared
from vte_models.labels import Labels
from vte_models.neural.prediction import HEADS
from vte_models.neural.units import SECTIONS, UnitCutter, Units
from vte_models.rows import KINDS, Row, presence
from vte_models.text import Sentence, read_document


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
    seen |= {f"{task}_present": {presence(row, task) for row in rows} for task in KINDS}
    return tuple(column for column, values in seen.items() if len(values - {None}) > 1)


def has_label(row: Row) -> bool:
    """Whether the row has any label that the network learns."""
    return not all(allowed_values(row))


def example_of(row: Row, report: Prepared, cutter: UnitCutter) -> Example:
    """The report, and those of its sentences whose own labels follow from the report's."""
    parts = []
    if len(report.units.tokens) > 1 and SECTIONS["addendum"] not in report.units.sections:
        for sentence, unit in cutter.sentence_units(read_document(row["text"])):
            labels = {f"{task}_present": _asserts(sentence, task, row, report.labels) for task in KINDS}
            if unit in report.units.tokens and has_label(labels):
                parts.append(Example(Units([unit], bytes([SECTIONS[sentence.section]])), allowed_values(labels)))
    return Example(report.units, allowed_values(row), tuple(parts))


def _asserts(sentence: Sentence, task: str, row: Row, by_rules: Labels) -> bool | None:
    """No sentence of a negative report asserts clot. In a positive one the rules tell which, if they got it right."""
    present = presence(row, task)
    if not present:
        return present
    if not getattr(by_rules, f"{task}_present"):
        return None
    start, end = sentence.span()
    said = {f.assertion for f in by_rules.findings if f.kind == task and start < f.end and f.start < end}
    return bool(said & {"present", "possible"}) if said or sentence.section == "history" else None
