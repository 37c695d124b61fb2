"""Loads and validates the word lists, shipped and the site's own, into the dictionary that the reader matches."""

import re
import sys
from pathlib import Path

from msgspec import Struct

from vte_models.errors import VteError
from vte_models.text.headings import HEADINGS_FILE
from vte_models.wordlists import expand, read_toml

DATA = Path(__file__).with_name("data")

HEADS = frozenset("clot sign mimic clear other strain limit probability".split())
TWO_WAY = frozenset("absent resolved not_seen unassessed cannot_exclude".split())
MARKS = frozenset("age time description".split())
VEINS = frozenset("proximal_vein distal_vein upper_vein deep_vein superficial_vein other_vein".split())
PLACES = VEINS | frozenset("side pulmonary_artery level lobe segment lung artery branch vein region elsewhere".split())
_KINDS = {
    role: kind
    for kind, roles in {"head": HEADS, "two_way": TWO_WAY, "mark": MARKS, "place": PLACES}.items()
    for role in roles
}
# A site may name new veins and places; every other code means something to the rules, so the list is closed.
_OPEN_CODES = VEINS | {"elsewhere"}

VEIN_WORDS = ("vein", "veins", "venous", "v", "vv")
LATIN_VEIN_WORDS = ("v", "vv", "vena", "venae")
_LINKS = {"comma": ",", "and": "&", "or": "&", "in": "<", "of": "/", "for": "/", "extend": ">", "nothing": "^"}
_SHARED_NAME = " <vein>"
_SIDE_WORDS = {
    **dict.fromkeys("right rt rpa rul rml rll rle rue rij middle".split(), "right"),
    **dict.fromkeys("left lt lpa lul lll lle lue lij lingula lingular culmen".split(), "left"),
    **dict.fromkeys("both two each either saddle all ble bue".split(), "bilateral"),
}
# The kidney has lobar and segmental arteries too, but no upper or lower ones.
_ONLY_IN_LUNG = re.compile(r"pulm|(?:upper|middle|lower|superior|inferior) lobar")
_PLURALS = frozenset("emboli embolisms pes thrombi clots defects webs arteries branches vessels lobes segments".split())


class Term(Struct, frozen=True, eq=False, gc=False):
    """A dictionary entry: a phrase, its semantic role, and the concept it shares with its synonyms."""

    role: str
    code: str
    words: tuple[str, ...]
    kind: str  # "head", "two_way", "mark", "place" or "cue": how a statement takes it
    phrase: str
    ends: tuple[bytes, bytes]  # its first and last word between spaces, for finding it again in a page
    sense: str  # the same for all terms that mean the same in a list of places
    side: str = ""
    plural: bool = False
    bare: bool = False  # a vessel's name without "vein" or "artery"
    pulmonary: bool = False  # an artery that can only be the lung's


def make_term(role: str, code: str, phrase: str, bare: bool = False) -> Term:
    words = tuple(phrase.split())
    kind = _KINDS.get(role, "cue")
    side = code if role == "side" else ""
    if role in ("pulmonary_artery", "lobe", "lung", "region", "upper_vein", "proximal_vein"):
        sides = {_SIDE_WORDS[word] for word in words if word in _SIDE_WORDS}
        side = "bilateral" if len(sides) > 1 else next(iter(sides), "")
    ends = (f" {phrase.partition(' ')[0]} ".encode(), f" {phrase.rpartition(' ')[2]} ".encode())
    plural = not _PLURALS.isdisjoint(words)
    pulmonary = role == "pulmonary_artery" and bool(_ONLY_IN_LUNG.search(phrase))
    sense = f"{role} {code} {side} {plural} {bare} {pulmonary};" if kind == "place" else _LINKS.get(role, "")
    role, code = sys.intern(role), sys.intern(code)
    return Term(role, code, words, kind, phrase, ends, sense, side, plural, bare, pulmonary)


class Vocabulary:
    def __init__(self, site_folder: Path | None = None) -> None:
        self.terms: dict[tuple[str, ...], Term] = {}
        self.exams: dict[str, list[str]] = {}
        self._codes: dict[str, set[str]] = {}
        for path in sorted(DATA.glob("*.toml")):
            self._read(path, shipped=True)
        for path in site_files(site_folder):
            if path.name != HEADINGS_FILE:
                self._read(path, shipped=False)

    def _read(self, path: Path, shipped: bool) -> None:
        for role, concepts in read_toml(path, dict[str, dict[str, list[str]]]).items():
            for code, patterns in concepts.items():
                try:
                    if shipped:
                        self._codes.setdefault(role, set()).add(code)
                    else:
                        self._check(role, code)
                    for pattern in patterns:
                        self._add(role, code, pattern, shipped)
                except ValueError as error:
                    raise VteError(f"{path}, under [{role}] {code}: {error}.") from None

    def _check(self, role: str, code: str) -> None:
        if role not in self._codes:
            raise ValueError(f"there is no such role; use one of {', '.join(sorted(self._codes))}")
        if code not in self._codes[role] and role not in _OPEN_CODES:
            raise ValueError(f"there is no such code; use one of {', '.join(sorted(self._codes[role]))}")

    def _add(self, role: str, code: str, pattern: str, shipped: bool) -> None:
        shared = pattern.endswith(_SHARED_NAME)
        for phrase in expand(pattern.removesuffix(_SHARED_NAME)):
            if role in ("exam", "exam_word"):
                self.exams.setdefault(code, []).append(phrase)
                continue
            entries = [make_term(role, code, phrase, bare=shared)]
            if shared:
                entries += [make_term(role, code, f"{phrase} {end}") for end in VEIN_WORDS]
                entries += [make_term(role, code, f"{latin} {phrase}") for latin in LATIN_VEIN_WORDS]
                for end in ("artery", "arteries", "arterial"):
                    entries.append(make_term("elsewhere", "systemic_artery", f"{phrase} {end}"))
            for term in entries:
                earlier = self.terms.get(term.words, term)
                if shipped and (earlier.role, earlier.code) != (term.role, term.code):
                    raise ValueError(f"{term.phrase!r} is already under [{earlier.role}] {earlier.code}")
                self.terms[term.words] = term


def site_files(folder: Path | None) -> list[Path]:
    if folder is None:
        return []
    files = sorted(folder.glob("*.toml"))
    if not files:
        raise VteError(f"The vocabulary folder {folder} holds no .toml file. Correct the `vocabulary` setting.")
    return files
