"""Says what kind of clot a statement's places would hold, and at which vessel, level and side."""

from msgspec import Struct

from vte_models.labels import FindingKind
from vte_models.rules.exam import Exam
from vte_models.rules.places import Place, artery_level, bind_levels, merge_sides, nest, side_of
from vte_models.rules.vocabulary import Term

_VEINS: dict[str, tuple[FindingKind, str]] = {
    "proximal_vein": ("dvt", "proximal"),
    "distal_vein": ("dvt", "distal"),
    "upper_vein": ("dvt", "upper"),
    "deep_vein": ("dvt", ""),
    "superficial_vein": ("superficial", ""),
    "other_vein": ("other_vein", ""),
    "elsewhere": ("not_vte", ""),
}
_CAVAL = ("inferior_vena_cava", "superior_vena_cava")


class Site(Struct, gc=False):
    vessel: str = ""
    level: str = ""
    side: str = ""


class Where(Struct, gc=False):
    sites: dict[FindingKind, list[Site]]
    side: str = ""  # said of the clot rather than of a vessel
    region: str = ""  # "upper" or "lower" limb, or "proximal" or "distal" leg
    in_vein: bool = False  # "a vein", unnamed
    in_artery: bool = False  # a pulmonary artery, and not merely a lobe
    several: bool = False


NOWHERE = Where({})


def locate(terms: list[Term], head: Term, exam: Exam) -> Where:
    places, side = nest(terms)
    where = Where({}, side)
    lung: list[Place] = []
    bare: list[Place] = []
    for place in places:
        _sort(place, where, lung, bare)
    if bare and (where.in_vein or head.code in ("dvt", "venous_thrombosis") or _about_veins(head, exam)):
        for place in bare:
            _add_vein(place, where)
    elif bare and head.role in ("clot", "sign") and not lung:
        where.sites.setdefault("not_vte", [])
    if lung:
        _add_lung(lung, _level_modifiers(terms), head, exam, where)
    return where


def _sort(place: Place, where: Where, lung: list[Place], bare: list[Place]) -> None:
    term = place.term
    role = term.role
    if role in _VEINS:
        if term.bare:
            bare.append(place)
        else:
            _add_vein(place, where)
            where.in_vein = where.in_vein or role != "elsewhere"
        for inner in place.within:
            if inner.term.role in _VEINS or inner.term.role == "region":
                inner.side = inner.side or place.side
                _sort(inner, where, lung, bare)
    elif role == "region" or role == "vein":
        where.side = merge_sides(where.side, place.side)
        if role == "vein":
            where.in_vein = True
        elif not where.region or term.code == "proximal" or where.region == "lower" and term.code == "distal":
            where.region = term.code
        for inner in place.within:
            _sort(inner, where, lung, bare)
    elif place.within and (inner := _leads_out(place)):
        inner.side = inner.side or place.side  # "a segment of the femoral vein", "a branch of the renal artery"
        _sort(inner, where, lung, bare)
        for other in place.within[1:]:
            _sort(other, where, lung, bare)
    else:
        lung.append(place)


def _leads_out(place: Place) -> Place | None:
    for inner in place.within:
        if inner.term.role in _VEINS or inner.term.role in ("vein", "region"):
            return inner
        if inner.within and (deeper := _leads_out(inner)):
            return deeper
    return None


def _about_veins(head: Term, exam: Exam) -> bool:
    """Whether "popliteal" or "iliac", with no noun, means the vein."""
    if exam.type == "venous_ultrasound" or head.code in ("noncompressible", "compressible", "chronic_change"):
        return True
    return head.code in ("thrombus", "thrombosis") and exam.says("vein", "venous", "venog", "cava") and not exam.says(
        "aneurysm", "athero", "plaque", "bypass", "ischemi", "ischaemi"
    )  # fmt: skip


def _add_vein(place: Place, where: Where) -> None:
    kind, level = _VEINS[place.term.role]
    side = "" if place.term.code in _CAVAL else place.side or (side_of(place) if place.within else "")
    where.sites.setdefault(kind, []).append(Site(place.term.code, level, side))


def _add_lung(places: list[Place], modifiers: list[str], head: Term, exam: Exam, where: Where) -> None:
    everywhere = list(places)
    for place in everywhere:
        everywhere += place.within
    roles = {
        "level" if place.level and place.term.role != "pulmonary_artery" else place.term.role for place in everywhere
    }
    if head.code != "pe" and head.code != "chronic_pe" and not _in_lung(everywhere, roles, head, exam, where):
        if not where.sites:
            where.side = merge_sides(where.side, places[0].side)
        return
    where.in_artery = not roles.isdisjoint(("pulmonary_artery", "artery", "branch", "level"))
    levels = []
    for place in places:
        central = place.level == "inner" and place.term.role == "level" and head.code in ("pe", "embolus")
        levels.append("central" if central else artery_level(place))
    levels = bind_levels(levels, modifiers)
    where.sites["pe"] = [Site(_lobe(place), level, side_of(place)) for place, level in zip(places, levels, strict=True)]
    lobes = {(place.term.code, place.side) for place in everywhere if place.term.role == "lobe"}
    where.several = len(lobes) > 1 or len(set(levels) - {""}) > 1 or any(place.term.plural for place in places)


def _in_lung(places: list[Place], roles: set[str], head: Term, exam: Exam, where: Where) -> bool:
    """Other organs have lobes, segmental arteries and main branches too."""
    if "pulmonary_artery" in roles:
        if exam.type == "ctpa" or any(word.startswith("pulm") for place in places for word in place.term.words):
            return True
    if where.sites or where.in_vein or exam.type == "venous_ultrasound":
        return False
    if exam.type == "ctpa" or "lobe" in roles or "lung" in roles:
        return True
    if "pulmonary_artery" in roles or "level" in roles:
        return exam.covers_chest() or not exam.covers_other_arteries()
    return False


def _level_modifiers(terms: list[Term]) -> list[str]:
    """The level words that stand before the head and describe the clot itself, as in "segmental emboli in ..."."""
    modifiers = []
    for term in terms:
        if term.role == "level" and term.code != "inner":
            modifiers.append(term.code)
        elif term.role == "nothing":
            return modifiers if all(later.role != "extend" for later in terms) else []
        elif term.role in ("pulmonary_artery", "artery", "branch"):
            break
    return []


def _lobe(place: Place) -> str:
    if place.term.role == "lobe":
        return place.term.code if place.term.code == "lingula" else f"{place.term.code}_lobe"
    return _lobe(place.within[0]) if place.within else ""
