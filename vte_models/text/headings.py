"""Says what a label before a colon, or on a line of its own, is a heading for."""

import re
from functools import lru_cache
from pathlib import Path
from typing import Literal

from ahocorasick_rs import BytesAhoCorasick, Implementation, MatchKind
from msgspec import Struct

from vte_models.errors import VteError
from vte_models.labels import Section
from vte_models.wordlists import expand, read_toml, slips

HEADINGS_FILE = "headings.toml"
Opens = Literal[Section, "original"]

_LETTERS = bytes(byte if 97 <= byte <= 122 else 32 for byte in range(256))
_SIDE_WORDS = frozenset("right left rt lt rle lle rue lue bilateral".split())
_SIDE = re.compile(
    rf"(?:on )?(?:the )?(?:{'|'.join(_SIDE_WORDS)})"
    r"(?: (?:side|sided|lower|upper|extremity|limb|leg|arm|neck|deep|superficial|veins?|venous|system|findings|and))*"
)
# Common words that are headings only when they are the whole label.
COMMON_WORDS = frozenset(
    """exam examination study procedure order title contrast dose question problem issue key body answer overall
    evaluation assessment description clinical cc imp original plan context background purpose correction criteria
    previous prior tips differential scale reference references correlation presentation""".split()
)
_BARE_STEMS = """finding result report observation description impression conclusion summary opinion comment
    interpretation history indication clinical reason anamnesis technique method protocol comparison recommendation
    addend amend corrected revised original assessment"""
# "Incidental findings:" is one item in a list, and opens no section.
_ASIDES = frozenset(
    """incidental other additional unexpected ancillary secondary associated nonvascular follow compared since changes
    unchanged answer regarding""".split()
)
_LONGEST_SUBHEADING = 8


class Heading(Struct, frozen=True, gc=False):
    opens: Opens | None  # None for a sub-heading
    name: str
    exact: bool = True  # the whole label is a known heading
    side: str = ""  # the label, where it names a side or a limb
    offset: int = 0  # where in the label the heading begins, if it was run into the text before it


class Headings:
    """The shipped headings, and those in a site's own `headings.toml`."""

    def __init__(self, site_folder: Path | None = None) -> None:
        self._opens: dict[str, Opens] = {}
        self._read(Path(__file__).with_name(HEADINGS_FILE))
        shipped = set(self._opens)
        if site_folder and (site_folder / HEADINGS_FILE).exists():
            self._read(site_folder / HEADINGS_FILE)
        words = {word for phrase in self._opens for word in phrase.split()}
        self._respelt = {slip: word for word in sorted(words) if len(word) > 6 for slip in slips(word) - words}
        self._last_words = {phrase.split()[-1] for phrase in self._opens}
        first_words = {phrase for phrase in self._opens if " " not in phrase}
        self._telling = frozenset({*self._last_words, *first_words, *self._respelt, *_SIDE_WORDS})
        key_slips = [slip for word in ("impression", "findings") for slip in slips(word)]
        words_to_try = [*_BARE_STEMS.split(), *key_slips, *(set(self._opens) - shipped)]
        sides = [f"\n{indent}{side}" for indent in ("", " ", "  ", "    ", "**") for side in ("right", "left")]
        # A word and its colon make one clue, since the colon is the better of the two.
        clues = [":", *sides, *(word + end for word in words_to_try for end in ("", ":", "s:"))]
        self.find_clues = BytesAhoCorasick(
            [clue.encode() for clue in clues], MatchKind.LeftmostLongest, Implementation.DFA
        ).find_matches_as_indexes
        self.classify = lru_cache(maxsize=4096)(self._classify)

    def _read(self, path: Path) -> None:
        for opens, patterns in read_toml(path, dict[Opens, list[str]]).items():
            try:
                self._opens.update((phrase, opens) for pattern in patterns for phrase in expand(pattern))
            except ValueError as error:
                raise VteError(f"{path}, under {opens}: {error}.") from None

    def _classify(self, label: str) -> Heading | None:
        words = label.removesuffix("(s)").encode().translate(_LETTERS).decode().split()
        if not words:
            return None
        if self._telling.isdisjoint(words):  # most labels name an organ
            return Heading(None, " ".join(words), False) if len(words) <= _LONGEST_SUBHEADING else None
        if not self._respelt.keys().isdisjoint(words):
            words = [self._respelt.get(word, word) for word in words]
        name = " ".join(words)
        if name in self._opens:
            return Heading(self._opens[name], name)
        side = name if not _SIDE_WORDS.isdisjoint(words) and _SIDE.fullmatch(name) else ""
        if (words[0] not in _ASIDES and words[:2] != ["in", "comparison"]) or "," in label:
            if words[-1] in self._last_words and (heading := self._at_end(label, words, side)):
                return heading
            if "addendum" in words[:3] or words[0] in ("correction", "amendment"):  # then an author or a date
                return Heading("addendum", "addendum", False)
            opens = self._opens.get(words[0])
            if opens in ("history", "technique", "impression", "findings") and len(words) <= 4:
                if words[0] not in COMMON_WORDS:
                    return Heading(opens, name, False)
        return Heading(None, name, False, side) if len(words) <= _LONGEST_SUBHEADING else None

    def _at_end(self, label: str, words: list[str], side: str) -> Heading | None:
        for first in range(max(1, len(words) - 4), len(words)):
            ending = " ".join(words[first:])
            whole = label.rpartition(",")[2].strip() == ending  # a comma may stand for a lost line break
            if (
                ending in self._opens
                and (whole or ending not in COMMON_WORDS)
                and words[first - 1] not in ("pe", "dvt")
            ):
                offset = max(label.rfind(words[first]), 0) if first > 2 or "," in label else 0
                return Heading(self._opens[ending], ending, False, side, offset)
        return None
