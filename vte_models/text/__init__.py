"""Cleaning, sections and sentences. Every span keeps its offset in the source text."""

from vte_models.text.cleaning import MAX_CHARACTERS, Rejected
from vte_models.text.document import Document, Sentence, read_document
from vte_models.text.headings import Headings
from vte_models.text.net import Net

__all__ = ["MAX_CHARACTERS", "Document", "Headings", "Net", "Rejected", "Sentence", "read_document"]
