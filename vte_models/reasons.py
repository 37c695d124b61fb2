"""Says in words why a report got each of its labels, citing its findings by number."""

from collections.abc import Callable

from vte_models.labels import LABEL_COLUMNS, Finding, Labels

_STATUS = {
    "positive": "clot is reported now",
    "negative": "the vessels were assessed, and no clot stands",
    "indeterminate": "the exam tried to answer and cleared nothing",
    "not_addressed": "nothing in the findings, impression or addenda speaks of it",
}
_REVIEW = {
    "hedged": "all the clot is hedged",
    "indeterminate": "the exam was indeterminate",
    "contradiction": "the report contradicts itself",
    "unplaced_clot": "a clot could not be placed",
    "model_disagrees": "the network disagrees with the rules",
    "model_overruled": "the network overruled the rules",
    "other_patient": "an addendum names another patient",
}
# For each detail: what it means, and which of the clots are the evidence for a given value.
_DETAILS: dict[str, tuple[str, Callable[[Finding, object], bool]]] = {
    "chronicity": ("the age as stated", lambda clot, _: clot.chronicity != "unclassified"),
    "uncertain": ("whether all the clot is hedged", lambda clot, value: (clot.assertion == "possible") == value),
    "known": ("whether all the clot was seen before", lambda clot, value: clot.known == value),
    "location": ("the most proximal artery named", lambda clot, value: clot.level == value),
    "level": ("the most proximal leg vein named", lambda clot, value: clot.level == value),
    "side": ("the side of the clot, else of the exam", lambda clot, _: clot.side != "unspecified"),
    "multiple": ("more than one embolus or vessel", lambda _, value: bool(value)),
    "extremity": ("from the veins named, else from the exam", lambda clot, _: clot.level is not None),
    "class": ("where there is deep clot that is not chronic alone", lambda clot, _: clot.chronicity != "chronic"),
}
_OTHERS = {
    "exam_type": "from the exam's name, else from the text",
    "superficial_thrombosis": "clot in a superficial vein",
    "catheter_associated": "venous clot on a line, port or lead",
    "right_heart_strain": "as stated in words",
    "limited": "whether quality limits the search for clot",
    "decided_by": "who settled the statuses",
}


def reasons(labels: Labels) -> list[tuple[str, object, str]]:
    """Each label that has a value: its column, its value and the reason."""
    skipped = ("pe_present", "dvt_present", "review_reason")
    values = {column: getattr(labels, column) for column in LABEL_COLUMNS if column not in skipped}
    return [(column, value, _reason(labels, column, value)) for column, value in values.items() if value is not None]


def _reason(labels: Labels, column: str, value: object) -> str:
    kind, _, detail = column.partition("_")
    if column == "needs_review":
        return "; ".join(_REVIEW[code] for code in labels.review_reason.split(",")) if labels.review_reason else ""
    if column == "superficial_thrombosis":
        return _OTHERS[column] + _cite(labels, "superficial", _is_there)
    if column in _OTHERS:
        return _OTHERS[column]
    if detail == "probability":
        return "the network's own probability of clot"
    if detail == "status":
        if labels.decided_by == "model":
            return "from the rules and the network together"
        return _STATUS[str(value)] + _cite(labels, kind, lambda finding: _is_there(finding) == (value == "positive"))
    meaning, shows = _DETAILS[detail]
    return meaning + _cite(labels, kind, lambda finding: _is_there(finding) and shows(finding, value))


def _is_there(finding: Finding) -> bool:
    return finding.assertion in ("present", "possible")


def _cite(labels: Labels, kind: str, counts: Callable[[Finding], bool]) -> str:
    numbers = [str(number) for number, each in enumerate(labels.findings, 1) if each.kind == kind and counts(each)]
    return f" [{', '.join(numbers)}]" if numbers else ""
