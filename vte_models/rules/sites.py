"""Says what kind of clot a statement's places would hold, and at which vessel, level and side."""

from msgspec import Struct

from vte_models.labels import FindingKind
from vte_models.rules.exam import Exam
from vte_models.rules.places import LEVELS, Place, artery_level, merge_sides, most_proximal, nest, side_of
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
        _add_lung(lung, head, exam, where)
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


def _add_lung(places: list[Place], head: Term, exam: Exam, where: Where) -> None:
    roles = {role for place in places for role in _roles(place)}
    named = "pulmonary_artery" in roles
    if head.code not in ("pe", "chronic_pe"):
        if named:
            # Other organs have segmental arteries and main branches too.
            named = exam.type == "ctpa" or any("pulm" in str(place) for place in places) or (
                "not_vte" not in where.sites and "other_vein" not in where.sites and exam.covers_chest()
            )  # fmt: skip
            if not named:
                return
        elif where.sites or where.in_vein or exam.type == "venous_ultrasound":
            where.side = merge_sides(where.side, places[0].side) if not where.sites else where.side
            return
        elif roles.isdisjoint(("lobe", "lung")) and exam.type != "ctpa":
            if "level" not in roles or not exam.covers_chest():
                return
    where.in_artery = named or not roles.isdisjoint(("artery", "branch", "level"))
    if head.code in ("pe", "embolus"):
        for place in places:
            if place.level == "inner" and place.term.role == "level" and head.code != "defect":
                place.level = "central"
    modifiers = [place.level for place in places if place.term.role == "level" and place.level in LEVELS]
    level = most_proximal(
        places,
        modifiers
        if all(p.term.role != "level" for p in places[len(modifiers) :]) and _only_describes(places, modifiers)
        else [],
    )
    sites = where.sites.setdefault("pe", [])
    for place in places:
        own = artery_level(place)
        own = level if own and LEVELS.index(own) > LEVELS.index(level) else own
        sites.append(Site(_lobe(place), own, side_of(place)))
    where.several = len({site.vessel for site in sites} - {""}) > 1 or len({site.level for site in sites} - {""}) > 1 or any(
        _plural(place) for place in places
    )  # fmt: skip


def _only_describes(places: list[Place], modifiers: list[str]) -> bool:
    """Level words that stand before the head describe the clot; later ones are items in a list of arteries."""
    return bool(modifiers) and all(place.term.role == "level" for place in places[: len(modifiers)])


def _roles(place: Place) -> list[str]:
    own = ["level", place.term.role] if place.level else [place.term.role]
    return own + [role for inner in place.within for role in _roles(inner)]


def _plural(place: Place) -> bool:
    return place.term.plural or len(place.within) > 1 or any(inner.term.code == "all" for inner in place.within)


def _lobe(place: Place) -> str:
    if place.term.role == "lobe":
        return place.term.code if place.term.code == "lingula" else f"{place.term.code}_lobe"
    return _lobe(place.within[0]) if place.within else ""
