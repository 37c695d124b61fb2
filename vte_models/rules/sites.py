"""Says what kind of clot a statement's places would hold, and at which vessel, level and side."""

from itertools import pairwise

from msgspec import Struct

from vte_models.labels import FindingKind
from vte_models.rules.exam import Exam
from vte_models.rules.places import LEVELS, Place, artery_level, bind_levels, merge_sides, nest, side_of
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
_VENOUS_HEADS = frozenset({"dvt", "venous_thrombosis", "noncompressible", "compressible", "chronic_change"})
_ARTERIAL_DISEASE = ("aneurysm", "athero", "plaque", "bypass", "ischemi", "ischaemi")


class Site(Struct, frozen=True, gc=False):
    vessel: str = ""
    level: str = ""
    side: str = ""

    @property
    def caval(self) -> bool:
        return self.vessel.endswith("vena_cava")


class Where(Struct, gc=False):
    """Shared between statements, so never changed once `locate` has returned it."""

    sites: dict[FindingKind, list[Site]]
    side: str = ""  # said of the clot rather than of a vessel
    region: str = ""  # "upper" or "lower" limb, or "proximal" or "distal" leg
    in_vein: bool = False
    in_artery: bool = False  # a pulmonary artery, and not merely a lobe
    several: bool = False


NOWHERE = Where({})


class _Anatomy(Struct, gc=False):
    """What the words alone say. Whether the doubtful places count is for the head and the exam to settle."""

    sure: Where
    bare: list[Place]  # "popliteal", with no noun
    lung: list[Place]
    lung_words: str = ""  # the strongest sign that those lie in the lung: "pulmonary", "lobe", "level" or "artery"
    modifiers: tuple[str, ...] = ()
    readings: dict[tuple[bool, bool, bool], Where] = {}


_known: dict[str, _Anatomy] = {}
_MOST_KNOWN = 20_000


def locate(terms: list[Term], head: Term, exam: Exam) -> Where:
    # Synonyms and stray prepositions aside, reports name the same few places over and over.
    key = "".join([term.sense for term in terms]).lstrip(",&</>").rstrip(",&</>")
    if (anatomy := _known.get(key)) is None:
        if len(_known) > _MOST_KNOWN:
            _known.clear()
        anatomy = _known[key] = _anatomy(terms)
    if not anatomy.bare and not anatomy.lung:
        return anatomy.sure
    veins = bool(anatomy.bare) and (anatomy.sure.in_vein or _about_veins(head, exam))
    lung = bool(anatomy.lung) and (head.code in ("pe", "chronic_pe") or _in_lung(anatomy, veins, exam))
    reading = veins, lung, head.code == "pe" or head.code == "embolus"
    if reading not in anatomy.readings:
        anatomy.readings[reading] = _read(anatomy, *reading)
    return anatomy.readings[reading]


def _anatomy(terms: list[Term]) -> _Anatomy:
    places, side = nest(terms)
    anatomy = _Anatomy(Where({}, side), [], [])
    for place in places:
        _sort(place, anatomy)
    sites = anatomy.sure.sites
    if "other_vein" in sites and [site.vessel for site in sites.get("dvt", ())] == ["deep"]:
        del sites["dvt"]  # the brain has a deep venous system too
    if anatomy.lung:
        anatomy.lung_words, anatomy.modifiers = _lung_words(anatomy.lung), _level_modifiers(terms)
    return anatomy


def _sort(place: Place, anatomy: _Anatomy) -> None:
    term, where = place.term, anatomy.sure
    role = term.role
    if role in _VEINS:
        if term.bare:
            anatomy.bare.append(place)
        else:
            _add_vein(place, where.sites)
            where.in_vein = where.in_vein or role not in ("elsewhere", "superficial_vein")
        inner_places = [
            inner
            for inner in place.within
            if inner.term.role in _VEINS or inner.term.role == "region" or inner.term.pulmonary and role == "elsewhere"
        ]
    elif role == "region" or role == "vein":
        where.side = merge_sides(where.side, place.side)
        if role == "vein":
            where.in_vein = True
        elif not where.region or term.code == "proximal" or (where.region == "lower" and term.code == "distal"):
            where.region = term.code
        inner_places = place.within
    elif (
        place.within and role != "lung" and not term.pulmonary and (outside := _leads_out(place))
    ):  # "a segment of the femoral vein"
        inner_places = [outside, *(other for other in place.within[1:] if other is not outside)]
    else:
        anatomy.lung.append(place)
        return
    for inner in inner_places:
        inner.side = inner.side or place.side
        _sort(inner, anatomy)


def _leads_out(place: Place) -> Place | None:
    for inner in place.within:
        if inner.term.role in _VEINS or inner.term.role in ("vein", "region"):
            return inner
        if inner.within and (deeper := _leads_out(inner)):
            return deeper
    return None


def _add_vein(place: Place, sites: dict[FindingKind, list[Site]]) -> None:
    kind, level = _VEINS[place.term.role]
    side = "" if place.term.code.endswith("vena_cava") else place.side or side_of(place)
    sites.setdefault(kind, []).append(Site(place.term.code, level, side))


def _with_inner(places: list[Place]) -> list[Place]:
    everywhere = list(places)
    for place in everywhere:
        everywhere += place.within
    return everywhere


def _lung_words(places: list[Place]) -> str:
    found = ""
    for place in _with_inner(places):
        term = place.term
        if term.pulmonary:
            return "pulmonary"
        if term.role == "lobe" or term.role == "lung":
            found = "lobe"
        elif found != "lobe" and (
            term.role == "pulmonary_artery" or place.level in LEVELS or (term.role == "artery" and artery_level(place))
        ):
            found = "level"
        elif not found and term.code != "inner":
            found = "artery"
    return found


def _level_modifiers(terms: list[Term]) -> tuple[str, ...]:
    """The level words that stand before the head and describe the clot itself, as in "segmental emboli in ..."."""
    modifiers: tuple[str, ...] = ()
    for term in terms:
        if term.role == "level" and term.code != "inner":
            modifiers += (term.code,)
        elif term.role == "nothing":
            extends = any(later.role == "extend" and after.kind == "place" for later, after in pairwise(terms))
            return () if extends else modifiers
        elif term.role in ("pulmonary_artery", "artery", "branch"):
            break
    return ()


def _about_veins(head: Term, exam: Exam) -> bool:
    """Whether "popliteal" or "iliac", with no noun, means the vein."""
    if exam.type == "venous_ultrasound" or head.code in _VENOUS_HEADS:
        return True
    if head.code != "thrombus" and head.code != "thrombosis":
        return False
    venous = exam.says("vein", "venous", "venog", "cava") or not exam.says("arter", "aort", "angio", "stent", "graft")
    return venous and not exam.says(*_ARTERIAL_DISEASE)


def _in_lung(anatomy: _Anatomy, veins: bool, exam: Exam) -> bool:
    """Other organs have lobes, segmental arteries and main branches too."""
    words, sure = anatomy.lung_words, anatomy.sure
    if words == "pulmonary":
        return True
    if sure.sites or sure.in_vein or veins or exam.type == "venous_ultrasound":
        artery = any(
            place.term.role == "pulmonary_artery" or (place.term.role == "artery" and _lobe(place))
            for place in anatomy.lung
        )
        # The heart and a leg's veins have no lobes or segmental arteries to be confused with the lung's.
        others = {site.vessel for kind in ("not_vte", "other_vein") for site in sure.sites.get(kind, ())} - {"heart"}
        lobe = words == "lobe"
        return (artery and exam.type == "ctpa") or (not others and (artery or lobe if sure.sites else artery and lobe))
    if words == "level":
        return exam.covers_chest() or not exam.covers_other_arteries()
    return words == "lobe" or (words == "artery" and exam.type == "ctpa")


def _read(anatomy: _Anatomy, veins: bool, lung: bool, embolus: bool) -> Where:
    sure = anatomy.sure
    sites = {kind: list(group) for kind, group in sure.sites.items()}
    where = Where(sites, sure.side, sure.region, sure.in_vein)
    if veins:
        for place in anatomy.bare:
            _add_vein(place, sites)
    elif anatomy.bare and not lung:
        sites.setdefault("not_vte", [])
    if lung:
        _add_lung(anatomy, embolus, where)
    elif anatomy.lung and not sites:
        where.side = merge_sides(where.side, anatomy.lung[0].side)
    return where


def _add_lung(anatomy: _Anatomy, embolus: bool, where: Where) -> None:
    places = anatomy.lung
    # "Central" is a level when said of an embolus, and a place in the lumen when said of a defect.
    levels = ["central" if embolus and place.term.code == "inner" else artery_level(place) for place in places]
    levels = bind_levels(levels, anatomy.modifiers)
    where.sites["pe"] = [Site(_lobe(place), level, side_of(place)) for place, level in zip(places, levels, strict=True)]
    lobes = set()
    for place in _with_inner(places):
        role = place.term.role
        if role == "lobe":
            lobes.add((place.term.code, place.side))
        elif role != "lung" and role != "segment" and place.term.code != "inner":
            where.in_artery = True
    where.several = len(lobes) > 1 or len(set(levels) - {""}) > 1 or any(place.term.plural for place in places)


def _lobe(place: Place) -> str:
    if place.term.role == "lobe":
        return place.term.code if place.term.code == "lingula" else f"{place.term.code}_lobe"
    return _lobe(place.within[0]) if place.within else ""
