"""What is known of the exam that a report describes, for the words in it that name no place."""

import re

from vte_models.labels import ExamType
from vte_models.text.page import Page

_LIMB = r"(?:(?:lower|upper|inferior|superior) +(?:extremit|limb)|legs? |arms? |calf|thigh)"
_SIDE_OF_LIMB = re.compile(
    rf" (?:(r)ight +{_LIMB}|(l)eft +{_LIMB}|([rl])[lu]e |(b)(?:ilateral |oth +{_LIMB}))".encode()
)
_ANY_SIDE = re.compile(rb" (?:(r)(?:ight|t|le|ue|)|(l)(?:eft|t|le|ue|)|(b)(?:ilat\w*|oth|le|ue))(?= )")
UPPER_LIMB = re.compile(
    rb" (?:(?:upper|superior) +(?:extremit|limb)|arms? |[rlb]?ue |neck|jugular|subclavian|axillary|brachial)"
)
LOWER_LIMB = re.compile(
    rb" (?:(?:lower|inferior) +(?:extremit|limb)|legs? |[rlb]?le |calf|thigh|femoral|popliteal|tibial)"
)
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
            upper, lower = bool(UPPER_LIMB.search(words)), bool(LOWER_LIMB.search(words))
            if upper != lower:
                return "upper" if upper else "lower"
        return ""
