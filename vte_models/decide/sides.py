"""The side of a report's clot: as stated, or else as the words around it imply."""

import re

from vte_models.rules import Analysis, Mention
from vte_models.rules.places import merge_sides, nest, side_of

_SIDE_WORD = re.compile(
    r"\b(left|right)\b(?![\s-]*(?:heart|ventric|atri|card|cav|chamber|sect|sided\s+[hcs]|load|to\b|pleur))"
)
_IN_LUNG = frozenset({"lobe", "lung", "pulmonary_artery"})
_OF_SOMETHING_ELSE = frozenset({"other", "clear", "no", "history", "prior", "query", "resolved"})


def stated_side(clots: list[Mention]) -> str:
    side = ""
    for clot in clots:
        sites = clot.where.sites.get(clot.kind, ())
        for site in sites:
            if not site.caval:
                side = merge_sides(side, site.side or clot.where.side)
        if (not clot.where.region) if clot.kind == "pe" else not sites:
            side = merge_sides(side, clot.where.side)
    return side


def side_nearby(clots: list[Mention]) -> str:
    """The side that the clots' own sentences name, where they name only one."""
    sentences = {id(clot.sentence): clot.sentence for clot in clots}.values()
    sides = {side for each in sentences for side in _SIDE_WORD.findall(each.page.lower, each.low, each.high)}
    return sides.pop() if len(sides) == 1 else ""


def side_before(clot: Mention, analysis: Analysis) -> str:
    """ "The right lower lobe is not perfused. This is embolism." A sentence on any other finding lends no side."""
    page = clot.sentence.page
    low, high = page.sentence_before(clot.sentence.low, clot.sentence.stretch.start)
    terms = analysis.matcher.match(page.lower[low:high])
    roles = {term.role for term in terms if "infarct" not in term.phrase}
    side = ""
    if roles.isdisjoint(_OF_SOMETHING_ELSE) and not roles.isdisjoint(_IN_LUNG):
        for place in nest([term for term in terms if term.kind == "place" or term.role in ("of", "and", "comma")])[0]:
            side = merge_sides(side, side_of(place))
    return side
