"""Nests a statement's places as NILE does, and finds each artery's level by Algorithms 1 and 2 of Yu 2014."""

from collections.abc import Iterable, Sequence

from msgspec import Struct

from vte_models.rules.vocabulary import VEINS, Term

LEVELS = ("subsegmental", "segmental", "lobar", "central")  # from distal to proximal

_VESSELS = frozenset({"pulmonary_artery", "artery", "branch"})
_IN_LUNG = frozenset({"lobe", "segment", "lung"})
_DEEPEST = 12
_ONE_BELOW = {"central": "lobar", "lobar": "segmental", "segmental": "subsegmental", "subsegmental": "subsegmental"}


class Place(Struct, gc=False):
    term: Term
    side: str
    within: list["Place"]  # "A of B" puts B here
    level: str = ""  # stated by a word of its own: "segmental"

    def __str__(self) -> str:
        name = self.term.phrase if self.term.side or not self.side else f"{self.side} {self.term.phrase}"
        return f"{name} ({'; '.join(map(str, self.within))})" if self.within else name


def nest(terms: Sequence[Term]) -> tuple[list[Place], str]:
    """The top-level places, and any side that belongs to none of them."""
    top: list[Place] = []
    sideless: list[Place] = []
    siblings, last = top, None
    side = carried = loose = ""
    link, depth, after_comma = "in", 0, False
    for term in terms:
        role = term.role
        if term.kind != "place":
            if role == "of" or role == "for":
                link = "of" if link in ("", "in", "and") and not after_comma else link
            elif role == "in":
                link = "extend" if link in ("and", "extend") else "in"
            else:
                link = "extend" if role in ("extend", "nothing") else "and"
            after_comma = role == "comma"
            if side and role not in ("and", "or"):
                loose, side = _trail(sideless, side, loose), ""
            continue
        if role == "side":
            side = merge_sides(side, term.side)
            continue
        own = merge_sides(side, term.side) if side else term.side
        place = Place(term, own, [], term.code if role == "level" else "")
        if last is None or link == "extend":
            siblings = top
            top.append(place)
        elif not link and depth < _DEEPEST and _compounds(last.term, term):
            # "right upper lobe artery": the last word is the head, and the first says which.
            if last.term.role == "level":
                own_level = role == "pulmonary_artery" and term.code != "any" and last.level == "inner"
                place.level = place.level or ("" if own_level else last.level)
                place.side, place.within = own or last.side, last.within
            else:
                place.within.append(last)
            siblings[-1] = place
        elif depth < _DEEPEST and (link == "of" or (link == "in" and role in ("lobe", "segment", "lung", "region"))):
            siblings = last.within
            siblings.append(place)
        else:
            siblings = siblings if link == "and" and _alike(last, place) else top
            siblings.append(place)
        depth = 0 if siblings is top and not place.within else depth + 1
        if own:
            if link in ("of", "in") and role in ("region", "lung", "lobe"):
                _trail(sideless, own, "")
            carried = own
            sideless.clear()
        elif carried and role not in _VESSELS and role != "level":
            place.side = carried  # prefix sharing: "right upper, middle and lower lobes"
        else:
            sideless.append(place)
        last, link, side, after_comma = place, "", "", False
    return top, _trail(sideless, side, loose) if side else loose


def _trail(sideless: list[Place], side: str, loose: str) -> str:
    """A side after its places, as in "femoral and popliteal veins on the left"."""
    if not sideless:
        return merge_sides(loose, side)
    for place in sideless:
        place.side = side
    sideless.clear()
    return loose


def _compounds(first: Term, second: Term) -> bool:
    if first.role in _IN_LUNG or first.role == "level":
        return (first.role, second.role) != ("level", "level") and (
            second.role in _VESSELS or second.role in _IN_LUNG or second.role in ("level", "elsewhere", "other_vein")
        )
    return first.role in _VESSELS and second.role == "branch"


def _alike(first: Place, second: Place) -> bool:
    return first.term.role == second.term.role and first.term.role not in VEINS and (
        first.term.role not in _VESSELS or first.term.code == second.term.code
    )  # fmt: skip


def merge_sides(first: str, second: str) -> str:
    return first or second if not first or not second or first == second else "bilateral"


def side_of(place: Place) -> str:
    side = place.side
    for inner in place.within:
        side = merge_sides(side, side_of(inner))
    return side


def artery_level(place: Place) -> str:
    """Algorithm 2: an artery takes the level of the site it serves, and a branch lies one below its artery."""
    term = place.term
    if place.level in LEVELS:
        return place.level
    if term.role == "pulmonary_artery" and term.code != "any":
        return term.code
    if place.level == "inner" and term.role in _VESSELS:
        return "central"
    if not place.within:
        return ""
    inner = place.within[0]
    if term.role not in _VESSELS:
        # "a segment of the lower lobe artery", "lower lobe, segmental"
        return "segmental" if term.role == "segment" and inner.term.role in _VESSELS and inner.within else ""
    if inner.term.role == "segment":
        return "segmental"
    if inner.term.role == "lobe":
        return inner.level if inner.level in LEVELS else "lobar" if term.code != "vessel" else ""
    level = artery_level(inner)
    named_artery = inner.term.role in _VESSELS
    # In "lower lobe pulmonary artery branches" the artery is the trunk that they come from.
    return _ONE_BELOW.get(level, "") if term.role == "branch" and named_artery else level


def bind_levels(levels: list[str], modifiers: Sequence[str]) -> list[str]:
    """Algorithm 1: "segmental emboli" binds more strongly than "in the lobar arteries", and a main artery most."""
    if not modifiers:
        return levels
    bound = most_proximal(modifiers)
    return [bound if level and level != "central" and level not in modifiers else level for level in levels]


def most_proximal(levels: Iterable[str]) -> str:
    return max(levels, key=LEVELS.index, default="")
