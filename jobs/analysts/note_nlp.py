"""Makes rows for NOTE_NLP from the warehouse's terms and the CDM's texts.

The words are cut here because PostgreSQL's substr walks a text from its start for every term.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from sqlalchemy import Connection

from jobs.source.rows import text_hash
from jobs.warehouse.database import execute

SYSTEM = "vte-labeller "  # nlp_system starts with this in our rows, and only in ours
COLUMNS = (
    'note_nlp_id, note_id, snippet, "offset", lexical_variant, note_nlp_concept_id, term_exists, term_temporal, '
    "term_modifiers, nlp_system, nlp_date, nlp_datetime"
)
WIDTH = 250  # characters, of snippet and lexical_variant
LEAD = 100  # of a sentence that is too long, the snippet starts this far before the term


class Note(NamedTuple):
    note_id: str
    report_id: str  # the report that it is, or is an addendum to
    stamp: str


class _Part(NamedTuple):
    report_id: str
    text: str


@dataclass(frozen=True)
class Terms:
    """What the warehouse says of some notes."""

    notes: Sequence[Note]
    reports: Sequence[Any]  # rows of omop/reports.sql
    terms: Sequence[Any]  # rows of omop/terms.sql

    @classmethod
    def read(cls, warehouse: Connection, notes: Sequence[Note], zone: str) -> "Terms":
        ids = list({note.report_id for note in notes})
        reports = execute(warehouse, "omop/reports", reports=ids, zone=zone).all()
        return cls(notes, reports, execute(warehouse, "omop/terms", reports=ids).all())

    def ids_to_verify(self) -> list[str]:
        """A label rests on all the notes of its report, even those with no terms."""
        return [note_id for report in self.reports for note_id in (report.report_id, *report.addenda)]

    def rows(self, texts: Mapping[str, str], new_ids: Iterator[int]) -> Iterator[tuple[Any, ...]]:
        """Passes over a report unless NOTE holds the very text that was labelled: offsets mean nothing in another."""
        sources = {}
        for report_id, addenda, labelled_hash, version, day, moment in self.reports:
            parts = [_Part(note_id, texts[note_id]) for note_id in (report_id, *addenda) if note_id in texts]
            if len(parts) > len(addenda) and text_hash(parts) == labelled_hash:
                sources[report_id] = (SYSTEM + version, day, moment)
        verified = {
            note_id: (texts[note_id], f",stamp={stamp}", sources[report_id])
            for note_id, report_id, stamp in self.notes
            if report_id in sources
        }
        for note_id, start, end, sentence_start, sentence_end, name, concept, exists, temporal, modifiers in self.terms:
            if note_id not in verified:
                continue
            text, stamp, source = verified[note_id]
            snippet, words = None, name
            if start is not None:
                first = max(sentence_start, min(start - LEAD, sentence_end - WIDTH))
                snippet, words = text[first:sentence_end][:WIDTH], text[start:end][:WIDTH]
            yield next(new_ids), note_id, snippet, start, words, concept, exists, temporal, modifiers + stamp, *source
