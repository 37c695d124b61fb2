"""Analyses a report: picks the sentences that bear on clot, reads each, and relates them to one another."""

import hashlib
import re
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

from msgspec import Struct

from vte_models.labels import ExamType
from vte_models.rules.context import relate
from vte_models.rules.exam import Exam
from vte_models.rules.exam_types import ExamTypes
from vte_models.rules.matcher import Matcher
from vte_models.rules.mentions import Mention
from vte_models.rules.nets import build_nets
from vte_models.rules.parser import read_statements
from vte_models.rules.reader import ReportReader
from vte_models.rules.tables import has_boxes, is_legend, row_in_words, ticked_only
from vte_models.rules.vocabulary import Vocabulary, site_files
from vte_models.text import Document, Headings, Sentence
from vte_models.text.wraps import has_gaps

_REPORTING = frozenset({"findings", "impression", "addendum"})
_MAY_LIMIT = re.compile(r"limit|optimal|degrad|diagnostic|difficult|poor|inadequate|unable|\bnot\b|obscur")
_PACKAGE = Path(__file__).parent.parent
_RULE_SOURCES = (
    "text/*.py",
    "text/*.toml",
    "rules/*.py",
    "rules/*.toml",
    "rules/data/*.toml",
    "decide/*.py",
    "wordlists.py",
)


class Analysis(Struct, gc=False):
    document: Document
    exam: Exam
    matcher: Matcher
    mentions: list[Mention]
    right_heart_strain: bool | None
    limited: bool

    @property
    def exam_type(self) -> ExamType:
        return self.exam.type


class RuleEngine:
    def __init__(self, vocabulary: Path | str | None = None) -> None:
        """`vocabulary` is a site's folder of word lists, read on top of the shipped ones."""
        self._site_folder = Path(vocabulary) if vocabulary else None
        words = Vocabulary(self._site_folder)
        self.headings = Headings(self._site_folder)
        self.matcher = Matcher(words)
        self._exam_types = ExamTypes(words)
        self._narrow_net, self._wide_net = build_nets(words, self.matcher.respellings)

    @cached_property
    def version(self) -> str:
        """A hash of everything that can change a label: the word lists, the site's own, and the code that reads."""
        digest = hashlib.sha256()
        shipped = [path for pattern in _RULE_SOURCES for path in sorted(_PACKAGE.glob(pattern))]
        for path in shipped + site_files(self._site_folder):
            digest.update(path.read_text(encoding="utf-8-sig").encode() + b"\0")
        return digest.hexdigest()[:12]

    def analyse(self, document: Document, exam_name: str | None = None) -> Analysis:
        return self.analyse_each([document], [exam_name])[0]

    def analyse_each(self, documents: Sequence[Document], exam_names: Sequence[str | None]) -> list[Analysis]:
        """Takes each step over all the reports before the next, which keeps that step's tables in the CPU's cache."""
        matcher, narrow, wide = self.matcher, self._narrow_net, self._wide_net
        exams = list(map(self._exam_types.identify, documents, exam_names))
        readers = [ReportReader(document, exam, matcher) for document, exam in zip(documents, exams, strict=True)]
        caught = [reader.document.sentences(narrow if reader.exam.type == "other" else wide) for reader in readers]
        passages = [
            (reader, sentence, text)
            for reader, sentences in zip(readers, caught, strict=True)
            for sentence in sentences
            for text in _to_read(sentence)
        ]
        matched = [(reader, sentence, matcher.match(text)) for reader, sentence, text in passages]
        stated = [
            (reader, sentence, terms, read_statements(terms))
            for reader, sentence, terms in matched
            if sentence.stretch.heading or not matcher.telling.isdisjoint(terms)
        ]
        for reader, sentence, terms, statements in stated:
            reader.read(sentence, terms, statements)
        for reader in readers:
            if reader.mentions:
                relate(reader.mentions, reader.document, reader.exam, matcher)
        return [
            Analysis(each.document, each.exam, matcher, each.mentions, each.right_heart_strain, each.limited)
            for each in readers
        ]


def _to_read(sentence: Sentence) -> Sequence[str]:
    """The sentence's words, unless its section reports nothing; a table's row comes as one text for each side."""
    section, text = sentence.stretch.section, sentence.page.lower[sentence.low : sentence.high]
    if section not in _REPORTING:
        return (text,) if section == "technique" and _MAY_LIMIT.search(text) else ()
    if "]" in text and has_boxes(text):
        return (ticked_only(text),)
    if ("=" in text or ":" in text[:5]) and is_legend(text):
        return ()
    if text[-1] != "." and has_gaps(text) and (rows := row_in_words(sentence)) is not None:
        return rows
    return (text,)
