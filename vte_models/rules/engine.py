"""Analyses a report: picks the sentences that bear on clot, reads each, and relates them to one another."""

import hashlib
from functools import cached_property
from pathlib import Path

from msgspec import Struct

from vte_models.labels import ExamType
from vte_models.rules.context import relate
from vte_models.rules.exam import Exam, ExamNames
from vte_models.rules.matcher import Matcher
from vte_models.rules.mentions import Mention
from vte_models.rules.nets import build_nets
from vte_models.rules.reader import ReportReader
from vte_models.rules.vocabulary import Vocabulary, site_files
from vte_models.text import Document, Headings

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
        self._exam_names = ExamNames(words)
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
        exam = self._exam_names.identify(document, exam_name)
        reader = ReportReader(document, exam, self.matcher)
        for sentence in document.sentences(self._narrow_net if exam.type == "other" else self._wide_net):
            reader.read(sentence)
        if reader.mentions:
            relate(reader.mentions, exam, self.matcher)
        return Analysis(document, exam, self.matcher, reader.mentions, reader.right_heart_strain, reader.limited)
