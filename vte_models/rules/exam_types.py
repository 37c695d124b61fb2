"""Tells the kind of exam from its name, else from its text."""

import re
from functools import lru_cache

from ahocorasick_rs import BytesAhoCorasick, Implementation

from vte_models.labels import ExamType
from vte_models.rules.exam import LOWER_LIMB, UPPER_LIMB, Exam
from vte_models.rules.vocabulary import Vocabulary
from vte_models.text import Document

Clue = tuple[int, int, int]  # a phrase's index, start and end

_NOT_WORDS = re.compile(r"[^a-z0-9]+")
_CHEST = re.compile(rb" (?:pulm|chest|thora|lung|pe )")
_LIMB_SCAN = re.compile(rb" (?:leg|arm|limb|extremity) (?:duplex|doppler)")
_VEINS_IN_NAME = re.compile(rb" (?:vein|venous|dvt|(?:duplex|doppler) (?:leg|arm))")
_CROSS_SECTIONAL = re.compile(rb" (?:ct|cta|mdct|msct|mri?|mra|mrv|xr|x ray|radiograph|pet|ir|tomography|venogra\w+) ")
_OTHER_VESSELS = re.compile(
    rb" (?:arteri\w+|aort\w+|carotids?|coronar\w+|fistula|shunt|dialysis|graft|avf|renal|liver|portal|bronchial) "
)
_LUNG = re.compile(rb" (?:pulm|chest|thora|lung|pe |segment|vent|lobe)")
_OTHER_PERFUSION = re.compile(rb" (?:myocard|bone)")
_BRAIN = re.compile(rb" (?:cerebr|brain|stroke|penumbra|frontal|parietal|temporal|mca )")
_ANOTHER_EXAM = re.compile(
    rb" (?:recommend|suggested|consider|advis|dedicated|formal|discussed|propos|prior |previous |compared|ordered"
    rb"|could be|if )"
)
_NAMED: dict[str, ExamType] = {"vq": "vq", "ctpa": "ctpa", "venous_ultrasound": "venous_ultrasound"}
_NEARBY = 40
_MOST_CLUES = 40


class ExamTypes:
    def __init__(self, vocabulary: Vocabulary) -> None:
        # A wrapped line may leave two spaces in a phrase.
        patterns = {
            f" {spelling} ".encode(): code
            for code, phrases in vocabulary.exams.items()
            for phrase in phrases
            for spelling in (phrase, phrase.replace(" ", "  "))
        }
        self._codes = list(patterns.values())
        self._find = BytesAhoCorasick(list(patterns), implementation=Implementation.DFA).find_matches_as_indexes
        self._from_name = lru_cache(maxsize=4096)(self._type_of_name)

    def identify(self, document: Document, name: str | None) -> Exam:
        page = document.pages[0]
        exam_type, words = self._from_name(name) if name else (None, b"")
        if exam_type or not (clues := self._find(page.spaced, True)):
            return Exam(exam_type or "other", words, page)
        veins = "limb_veins" in [self._codes[clue[0]] for clue in clues]
        return Exam(self._type_of_text(document, words, clues, veins), words, page, veins)

    def _type_of_name(self, name: str) -> tuple[ExamType | None, bytes]:
        """None where a name such as "CT chest" or "US leg" leaves it to the text."""
        words = f" {_NOT_WORDS.sub(' ', name.lower()).strip()} ".encode()
        for index, _, _ in self._find(words, True):
            if exam_type := _type_of(self._codes[index], words):
                return exam_type, words
        if b" ct " in words and (b" pulmonary arter" in words or b" pulmonary embol" in words):
            return "ctpa", words
        if _OTHER_VESSELS.search(words):
            return "other", words
        venous = _VEINS_IN_NAME.search(words) and not _CROSS_SECTIONAL.search(words)
        return "venous_ultrasound" if venous else None, words

    def _type_of_text(self, document: Document, name: bytes, clues: list[Clue], veins: bool) -> ExamType:
        text = document.pages[0].spaced
        veins = veins and not _CROSS_SECTIONAL.search(name + text[: _NEARBY * 2])
        if name and any(self._codes[index] == "ultrasound" for index, _, _ in self._find(name, True)):
            of_a_limb = UPPER_LIMB.search(name) or LOWER_LIMB.search(name) or len(name.split()) == 1
            return "venous_ultrasound" if veins and of_a_limb else "other"
        for index, start, end in clues[:_MOST_CLUES]:
            exam_type: ExamType | None
            if self._codes[index] == "ultrasound":
                titled = start < 3 * _NEARBY and _LIMB_SCAN.search(text, 0, end + _NEARBY) and b" arter" not in text
                exam_type = "venous_ultrasound" if veins or titled else None
            else:
                exam_type = _type_of(self._codes[index], text[max(start - _NEARBY, 0) : end + _NEARBY])
            if exam_type == "vq" and self._codes[index] == "nuclear" and _BRAIN.search(text):
                continue  # a stroke has its perfusion mismatch, its lobes and its segments too
            if exam_type and _is_this_exam(document, start, end):
                return exam_type
        return "other"


def _type_of(code: str, around: bytes) -> ExamType | None:
    if code == "angiography":
        return (
            "ctpa"
            if _CHEST.search(around)
            and b" mr " not in around
            and (b" pulm" in around or not _OTHER_VESSELS.search(around))
            else None
        )
    if code == "nuclear":
        return "vq" if b" perf" in around and _LUNG.search(around) and not _OTHER_PERFUSION.search(around) else None
    return _NAMED.get(code)


def _is_this_exam(document: Document, start: int, end: int) -> bool:
    """A history, a comparison or a piece of advice names other exams."""
    page = document.pages[0]
    low = page.lower.rfind(".", max(start - _NEARBY, 0), start) + 1 or max(start - _NEARBY, 0)
    high = page.lower.find(".", end - 2, end + _NEARBY) + 1 or end + _NEARBY
    if _ANOTHER_EXAM.search(page.spaced, low, high + 1):
        return False
    return document.outline(page).at(start).section not in ("history", "comparison", "recommendation")
