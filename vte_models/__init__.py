"""Radiology report text in, PE and DVT labels out."""

from typing import TYPE_CHECKING, Any

from vte_models.labels import Finding, Labels

if TYPE_CHECKING:
    from vte_models.labeller import Labeller

__all__ = ["Finding", "Labeller", "Labels"]


def __getattr__(name: str) -> Any:
    """The rule engine loads at first use, since most commands need only this package's labels and errors."""
    if name != "Labeller":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from vte_models.labeller import Labeller

    return Labeller
