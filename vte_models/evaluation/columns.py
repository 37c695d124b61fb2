"""The label columns that state a fact about a report, and so can be given in a labelled file and scored."""

from typing import Any, get_args, get_type_hints

from vte_models.labels import LABEL_COLUMNS, Labels

_ABOUT_THE_READER = ("needs_review", "review_reason", "pe_probability", "dvt_probability", "decided_by")

_HINTS = {column: get_args(hint)[0] for column, hint in get_type_hints(Labels).items() if column in LABEL_COLUMNS}

LABEL_TYPES: dict[str, type] = {column: hint if hint in (bool, float) else str for column, hint in _HINTS.items()}

LABEL_VALUES: dict[str, tuple[Any, ...]] = {
    column: (True, False) if hint is bool else get_args(hint)
    for column, hint in _HINTS.items()
    if column not in _ABOUT_THE_READER
}
# Only here is an empty cell itself an answer: the report does not say.
LABEL_VALUES["right_heart_strain"] += (None,)


def spelt(value: object) -> str:
    """A label's value as SQL would show it."""
    return f"{value:.3f}" if isinstance(value, float) else "null" if value is None else str(value).lower()
