"""Addenda that correct a clot's description, as opposed to adding a clot or taking one back."""

import re

from vte_models.decide.status import authority
from vte_models.rules import Mention
from vte_models.text import Document

_CORRECTS = re.compile(r"should\s|correct|error|erroneous|,\s+not\s|rather\s+than|instead\s+of|wrong|mistak|typo")
_TRUE_SIDE = re.compile(
    r"(?:should\s+(?:have\s+)?\w+|please\s+read|(?:correct\s+side|side|leg|arm|limb)(?:\s+\w+)?\s+(?:is|was)|to)"
    r"\W+(?:the\s+)?(left|right)\b"
)


def correcting(clots: list[Mention]) -> list[Mention]:
    """The mentions in the last addendum that names clot, if it is a correction."""
    last = max(clots, key=authority)
    page, stretch = last.sentence.page, last.sentence.stretch
    if stretch.section != "addendum" or not _CORRECTS.search(page.lower, stretch.opened, stretch.end):
        return []
    return [clot for clot in clots if authority(clot) == authority(last)]


def corrected_side(document: Document) -> str:
    """The side from an addendum that need not name the clot: 'The impression should read "left".'"""
    side = ""
    for page in document.pages:
        for stretch in document.outline(page).addenda():
            if _CORRECTS.search(page.lower, stretch.opened, stretch.end):
                side = next(iter(_TRUE_SIDE.findall(page.lower, stretch.start, stretch.end)), side)
    return side
