"""Algorithm 1 of Deng 2023: more reports of the minority class, by synonym replacement or random swapping."""

import random
import re
from functools import cache
from pathlib import Path

from vte_models.rows import KINDS, Row, presence
from vte_models.training.settings import Augmentation

_TOKEN = re.compile(r"(\w+(?:['’/-]\w+)*)")
_CLAUSE_BREAK = re.compile(r"[^ ]")
# Negations, hedges, sides, levels and ages carry the labels. They stay as and where they are; no word crosses them.
_PROTECTED = re.compile(
    r"""no|not|non.*|nor|neither|never|without|negative|positive|absen.*|free|cannot|.*n['’]t|un(?:likely|able)
    |exclu.*|rule[ds]?|out|resol.*|but|however|although|except|rather|versus|vs|if|possibl[ey]|probabl[ey]|likely|may
    |(?:left|right|bilateral|both).*|[rl]t?|[rl][lum][le]
    |(?:sub-?)?segment.*|.*lob(?:e|es|ar)|lingula.*|main|central|trunk|saddle|proximal.*|distal.*|upper|middle|lower
    |superior|inferior|above.*|below.*|deep|superficial|common|internal|external|anterior|posterior
    |(?:sub-?)?acute.*|chronic.*|old|new|vein.*|venous|arter.*|pulmonary|cava.*
    |.*femor.*|.*iliac|.*poplit.*|.*tibial|.*peroneal|fibular|gastroc.*|sole[au].*|calf|thigh|profunda
    |jugular|subclavian|axillary|brachi.*|innominate|radial|ulnar|saphen.*|cephalic|basilic|[is]vc|[cspd]fv""",
    re.VERBOSE | re.IGNORECASE,
)


def is_protected(word: str) -> bool:
    return _PROTECTED.fullmatch(word) is not None


def augment(rows: list[Row], settings: Augmentation, seed: int) -> list[Row]:
    """The new reports only. Give it the training split alone, or copies of test reports would be trained on."""
    minority = minority_class(rows)
    if settings.method == "none" or not minority:
        return []
    chooser = random.Random(seed)
    sources = chooser.choices(minority, k=settings.reports)
    return [row | {"text": _altered(row["text"], settings, chooser)} for row in sources]


def minority_class(rows: list[Row]) -> list[Row]:
    """For PE and for DVT, the reports on whichever side is rarer."""
    minority = []
    for task in KINDS:
        positive, negative = ([row for row in rows if presence(row, task) is side] for side in (True, False))
        minority += positive if len(positive) <= len(negative) else negative
    return minority


def _altered(text: str, settings: Augmentation, chooser: random.Random) -> str:
    pieces = _TOKEN.split(text)  # words at the odd places, what lies between them at the even
    stretches = _free_stretches(pieces)
    probability = settings.replace_probability if settings.method == "synonyms" else settings.swap_probability
    edits = max(settings.min_edits, round(probability * (len(pieces) // 2)))
    edits = edits if settings.max_edits is None else min(edits, settings.max_edits)
    if settings.method == "synonyms":
        places = [place for stretch in stretches for place in stretch if pieces[place].lower() in _synonyms()]
        for place in chooser.sample(places, min(edits, len(places))):
            if chooser.random() < probability:
                pieces[place] = _cased_like(pieces[place], chooser.choice(_synonyms()[pieces[place].lower()]))
    elif roomy := [stretch for stretch in stretches if len(stretch) > 1]:
        for stretch in chooser.choices(roomy, k=edits):
            if chooser.random() < probability:
                first, second = chooser.sample(stretch, 2)
                pieces[first], pieces[second] = pieces[second], pieces[first]
    return "".join(pieces)


def _free_stretches(pieces: list[str]) -> list[list[int]]:
    """The places of the words that may change, in runs that no punctuation or protected word interrupts."""
    stretches: list[list[int]] = [[]]
    for place in range(1, len(pieces), 2):
        # A word before a colon is part of a heading, which decides the section.
        fixed = is_protected(pieces[place]) or pieces[place + 1].startswith(":")
        if fixed or _CLAUSE_BREAK.search(pieces[place - 1]):
            stretches.append([])
        if not fixed:
            stretches[-1].append(place)
    return stretches


def _cased_like(model: str, word: str) -> str:
    return word.upper() if model.isupper() else word.capitalize() if model.istitle() else word


@cache
def _synonyms() -> dict[str, list[str]]:
    lines = (Path(__file__).with_name("wording") / "synonyms.txt").read_text(encoding="utf-8").splitlines()
    sets = [line.split(", ") for line in lines if not line.startswith("#")]
    return {word: [other for other in words if other != word] for words in sets for word in words}
