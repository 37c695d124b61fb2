"""Radiology report text in, PE and DVT labels out."""

from vte_models.labeller import Labeller
from vte_models.labels import Finding, Labels

__all__ = ["Finding", "Labeller", "Labels"]
