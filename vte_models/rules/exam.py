"""What kind of exam a report describes, and what that implies for words that name no place."""

import re
from collections.abc import Iterable
from functools import lru_cache
from itertools import islice

from ahocorasick_rs import BytesAhoCorasick, Implementation

from vte_models.labels import ExamType
from vte_models.rules.vocabulary import Vocabulary
from vte_models.text import Document
from vte_models.text.page import Page

Clue = tuple[str, tuple[int, int, int]]  # a phrase's code, and its index, start and end

_NOT_WORDS = re.compile(r"[^a-z0-9]+")
_CHEST = re.compile(rb" (?:pulm|chest|thora|lung|pe )")
_LIMB_SCAN = re.compile(rb" (?:leg|arm|limb|extremity) (?:duplex|doppler)")
_VEINS_IN_NAME = re.compile(rb" (?:vein|venous|dvt|(?:duplex|doppler) (?:leg|arm))")
_CROSS_SECTIONAL = re.compile(rb" (?:ct|cta|mdct|msct|mri?|mra|mrv|xr|x ray|radiograph|pet|ir|tomography|venogra\w+) ")
_OTHER_VESSELS = re.compile(
    rb" (?:arteri\w+|aort\w+|carotids?|coronar\w+|fistula|shunt|dialysis|graft|avf|renal|liver|portal|bronchial) "
)
_ANOTHER_EXAM = re.compile(
    rb" (?:recommend|suggested|consider|advis|dedicated|formal|discussed|propos|prior |previous |compared|ordered|could be|if )"
)
_ELSEWHERE = ("history", "comparison", "recommendation")
_NEARBY = 40
_MOST_CLUES = 40

_LIMB = r"(?:(?:lower|upper|inferior|superior) +(?:extremit|limb)|legs? |arms? |calf|thigh)"
_SIDE_OF_LIMB = re.compile(rf" (?:(r)ight +{_LIMB}|(l)eft +{_LIMB}|([rl])[lu]e |(b)(?:ilateral|oth) )".encode())
_ANY_SIDE = re.compile(rb" (?:(r)(?:ight|t|le|ue|)|(l)(?:eft|t|le|ue|)|(b)(?:ilat\w*|oth|le|ue))(?= )")
_UPPER = re.compile(
    rb" (?:(?:upper|superior) +(?:extremit|limb)|arms? |[rlb]?ue |neck|jugular|subclavian|axillary|brachial)"
)
_LOWER = re.compile(rb" (?:(?:lower|inferior) +(?:extremit|limb)|legs? |[rlb]?le |calf|thigh|femoral|popliteal|tibial)")
_SIDES = {b"r": "right", b"l": "left"}
_CHEST_STEMS = ("pulmonary", "lung", "chest", "thorax", "pleura", "heart strain")
_ORGAN_STEMS = "renal kidney hepat liver splen mesenter cerebr brain basilar limb extremit".split()


class Exam:
    """The answers are worked out only when a mention needs them, and few do."""

    __slots__ = ("_name", "_page", "_said", "covers_limb_veins", "type")

    def __init__(self, exam_type: ExamType, name: bytes, page: Page, covers_limb_veins: bool = False) -> None:
        self.type: ExamType = exam_type
        self.covers_limb_veins = covers_limb_veins
        self._name = name
        self._page = page
        self._said: dict[tuple[str, ...], bool] = {}

    def says(self, *stems: str) -> bool:
        if stems not in self._said:
            self._said[stems] = any(map(f"{self._name.decode()} {self._page.lower}".__contains__, stems))
        return self._said[stems]

    def covers_chest(self) -> bool:
        return self.type == "ctpa" or self.type == "vq" or self.says(*_CHEST_STEMS)

    def covers_other_arteries(self) -> bool:
        return self.says(*_ORGAN_STEMS)

    def side(self) -> str:
        """The one side that was examined, if there was only one."""
        text = self._page.spaced
        for pattern, words in ((_ANY_SIDE, self._name), (_SIDE_OF_LIMB, text), (_ANY_SIDE, text)):
            if sides := {b"".join(match) for match in pattern.findall(words)}:
                return _SIDES.get(sides.pop(), "") if len(sides) == 1 else ""
        return ""

    def extremity(self) -> str:
        for words in (self._name, self._page.spaced):
            upper, lower = bool(_UPPER.search(words)), bool(_LOWER.search(words))
            if upper != lower:
                return "upper" if upper else "lower"
        return ""


class ExamNames:
    """Tells the exam from its name, else from its text."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        # A wrapped line may leave two spaces in a phrase; a word's last space is left for the next word to match.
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
        codes = [self._codes[clue[0]] for clue in clues]
        veins = "limb_veins" in codes
        return Exam(self._type_of_text(document, words, zip(codes, clues, strict=True), veins), words, page, veins)

    def _type_of_name(self, name: str) -> tuple[ExamType | None, bytes]:
        words = f" {_NOT_WORDS.sub(' ', name.lower()).strip()} ".encode()
        for index, _, _ in self._find(words, overlapping=True):
            if (exam_type := _type_of(self._codes[index], words)) and exam_type != "venous_ultrasound":
                return exam_type, words
            if self._codes[index] == "venous_ultrasound":
                return exam_type, words
        if b" ct " in words and (b" pulmonary arter" in words or b" pulmonary embol" in words):
            return "ctpa", words
        if _VEINS_IN_NAME.search(words) and not _CROSS_SECTIONAL.search(words) and not _OTHER_VESSELS.search(words):
            return "venous_ultrasound", words
        # A name such as "CT chest" or "US leg" leaves it to the text.
        return ("other" if _OTHER_VESSELS.search(words) else None), words

    def _type_of_text(self, document: Document, name: bytes, clues: Iterable[Clue], veins: bool) -> ExamType:
        page = document.pages[0]
        text = page.spaced
        veins = veins and not _CROSS_SECTIONAL.search(name + text[: _NEARBY * 2])
        if name and any(
            self._codes[index] == "ultrasound" for index, _, _ in self._find(name, True)
        ):  # an ultrasound, by its name, and of a limb or not
            return (
                "venous_ultrasound"
                if veins and (_UPPER.search(name) or _LOWER.search(name) or name.count(b" ") < 3)
                else "other"
            )
        for code, (_, start, end) in islice(clues, _MOST_CLUES):
            of_a_limb = start < 3 * _NEARBY and _LIMB_SCAN.search(text, 0, end + _NEARBY) and b" arter" not in text
            if code != "limb_veins" and (veins or of_a_limb or code != "ultrasound"):
                around = text[start - _NEARBY if start > _NEARBY else 0 : end + _NEARBY]
                exam_type = _type_of(code, around)
                low, high = max(start - _NEARBY, page.lower.rfind(".", 0, start) + 1, 0), end + _NEARBY
                stop = page.lower.find(".", end - 2, high)
                if exam_type and not _ANOTHER_EXAM.search(text, low, stop + 2 if stop >= 0 else high):
                    if document.outline(page).at(start).section not in _ELSEWHERE:
                        return exam_type
        return "other"


def _type_of(code: str, around: bytes) -> ExamType | None:
    if code == "angiography":
        return "ctpa" if _CHEST.search(around) and (b" pulm" in around or not _OTHER_VESSELS.search(around)) else None
    if code == "nuclear":
        return (
            "vq"
            if b" perf" in around and b" myocard" not in around and b" bone" not in around and _is_lung(around)
            else None
        )
    if code == "ultrasound" or code == "venous_ultrasound":
        return "venous_ultrasound"
    return "vq" if code == "vq" else "ctpa" if code == "ctpa" else None


def _is_lung(around: bytes) -> bool:
    return bool(_CHEST.search(around)) or b" segment" in around or b" vent" in around or b" lobe" in around
