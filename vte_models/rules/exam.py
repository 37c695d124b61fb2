"""What kind of exam a report describes, and what that implies for words that name no place."""

import re
from functools import lru_cache

from ahocorasick_rs import AhoCorasick, BytesAhoCorasick, Implementation

from vte_models.labels import ExamType
from vte_models.rules.vocabulary import Vocabulary
from vte_models.text import Document
from vte_models.text.page import Page

_TYPES: tuple[ExamType, ...] = ("vq", "ctpa", "venous_ultrasound")
_NOT_WORDS = re.compile(r"[^a-z0-9]+")
_ARTERIAL_NAME = re.compile(r" (?:arter\w+|aort\w+|carotids?|fistula|graft|avf|renal|liver|portal|echo) ")
_NAMES_A_MODALITY = re.compile(r" (?:ct|cta|mdct|mri?|mra|mrv|xr|x ray|radiograph|pet|ir|echo\w*|venogra\w+) ")
_LIMB = r"(?:(?:lower|upper|inferior|superior) +(?:extremit|limb)|legs? |arms? |calf|thigh)"
_SIDE_OF_LIMB = re.compile(rf" (?:(right|left) +{_LIMB}|(r|l)[lu]e |(bilateral|both) )".encode())
_SIDE_IN_NAME = re.compile(r" (?:(r)(?:ight|t|le|ue|)|(l)(?:eft|t|le|ue|)|(b)(?:ilat\w*|oth|le|ue))(?= )")
_UPPER = re.compile(
    rb" (?:(?:upper|superior) +(?:extremit|limb)|arms? |[rlb]?ue |neck|jugular|subclavian|axillary|brachial)"
)
_LOWER = re.compile(rb" (?:(?:lower|inferior) +(?:extremit|limb)|legs? |[rlb]?le |calf|thigh|femoral|popliteal|tibial)")
_SIDES = {"r": "right", "l": "left", "b": "bilateral"}
_CHEST = AhoCorasick([" pulmonary arter", " lung", " lobe", " chest", " thora", " pulmonary embol", " pulmonary trunk"])
_OPENING = 160


class ExamNames:
    """Tells the exam from its name, else from its text."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        self._codes = [code for code, phrases in vocabulary.exams.items() for _ in phrases]
        patterns = [f" {phrase} ".encode() for phrases in vocabulary.exams.values() for phrase in phrases]
        self._find = BytesAhoCorasick(patterns, implementation=Implementation.DFA).find_matches_as_indexes
        self._from_name = lru_cache(maxsize=4096)(self._type_of_name)

    def identify(self, document: Document, name: str | None) -> "Exam":
        exam_type, words = self._from_name(name) if name else (None, "")
        return Exam(exam_type or self._type_of_text(document), words, document.pages[0])

    def _type_of_name(self, name: str) -> tuple[ExamType | None, str]:
        words = f" {_NOT_WORDS.sub(' ', name.lower()).strip()} "
        found = {self._codes[index] for index, _, _ in self._find(words.encode(), overlapping=True)}
        for exam_type in _TYPES:
            if exam_type in found:
                return exam_type, words
        if "ultrasound" in found and ("limb_veins" in found or " venous " in words or " veins " in words):
            return "venous_ultrasound", words
        # A name such as "CT chest" or "US leg" leaves it to the text; an arterial study is no venous one.
        return ("other" if _ARTERIAL_NAME.search(words) else None), words

    def _type_of_text(self, document: Document) -> ExamType:
        page = document.pages[0]
        # Spaces are squeezed only if a wrap or punctuation may have split a phrase, which is nearly always.
        hits = self._find(page.spaced.replace(b"  ", b" "), overlapping=True)
        if not hits:
            return "other"
        found = {self._codes[index] for index, _, _ in hits}
        for exam_type in _TYPES:
            if exam_type in found and self._names_this_exam(document, exam_type):
                return exam_type
        venous = "ultrasound" in found and "limb_veins" in found
        if venous and not _NAMES_A_MODALITY.search(page.spaced[:_OPENING].decode()):
            return "venous_ultrasound"
        return "other"

    def _names_this_exam(self, document: Document, exam_type: ExamType) -> bool:
        """A history, a comparison or a recommendation names other exams."""
        page = document.pages[0]
        for stretch in document.outline(page):
            if stretch.section in ("comparison", "recommendation", "history"):
                continue
            words = b" ".join([b"", *page.spaced[stretch.start + 1 : stretch.end + 1].split(), b""])
            for index, start, _ in self._find(words, overlapping=True):
                if self._codes[index] == exam_type and not _ANOTHER_EXAM.search(words, max(start - 45, 0), start + 60):
                    return True
        return False


_ANOTHER_EXAM = re.compile(rb" (?:recommend|suggest |consider|advis|dedicated|formal|prior |previous |compar|ordered)")


class Exam:
    """The answers are worked out only when a mention needs them, and few do."""

    __slots__ = ("_name", "_page", "type")

    def __init__(self, exam_type: ExamType, name: str, page: Page) -> None:
        self.type: ExamType = exam_type
        self._name = name
        self._page = page

    def says(self, *stems: str) -> bool:
        return any(stem in self._page.lower or stem in self._name for stem in stems)

    def covers_chest(self) -> bool:
        return self.type in ("ctpa", "vq") or bool(
            _CHEST.find_matches_as_indexes(self._name + self._page.spaced.decode())
        )

    def side(self) -> str:
        """The one side that was examined, if there was only one."""
        sides = {"".join(match) for match in _SIDE_IN_NAME.findall(self._name)}
        if not sides:
            sides = {b"".join(match)[:1].decode() for match in _SIDE_OF_LIMB.findall(self._page.spaced)}
        return _SIDES[sides.pop()] if len(sides) == 1 and "b" not in sides else ""

    def extremity(self) -> str:
        for words in (self._name.encode(), self._page.spaced):
            upper, lower = bool(_UPPER.search(words)), bool(_LOWER.search(words))
            if upper != lower:
                return "upper" if upper else "lower"
        return ""
