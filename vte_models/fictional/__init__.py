"""Fictional radiology reports whose labels are known by construction. No patient is behind any of them."""

from vte_models.fictional.generator import MIXES, generate

__all__ = ["MIXES", "generate"]
