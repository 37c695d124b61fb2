"""The detail of a positive report: age, level, side and certainty over all the clot that is there now."""

import re
from typing import cast

from vte_models.decide.status import authority, corrections
from vte_models.labels import Chronicity, DvtClass, DvtLevel, Extremity, Labels, PeLocation, Side
from vte_models.rules import Mention
from vte_models.rules.exam import Exam
from vte_models.rules.places import LEVELS, merge_sides

_SIDE_WORD = re.compile(
    r"\b(left|right)\b(?![ -]*(?:heart|ventric|atri|card|cav|chamber|sect|sided (?:h|c|s)|load|to|pleur))"
)
_CHRONIC_BY_NATURE = frozenset({"chronic_pe", "chronic_change", "scar"})


def age_of(clot: Mention) -> Chronicity:
    head, marks = clot.statement.head, clot.statement.marks
    if "undated" in marks:
        return "unclassified"
    chronic = "chronic" in marks or (
        head.code in _CHRONIC_BY_NATURE and (clot.weight != "detail" or head.words[0] == "chronic")
    )
    if "acute_on_chronic" in marks or (chronic and "acute" in marks):
        return "acute_on_chronic"
    if "subacute" in marks:
        return "acute" if "acute" in marks else "subacute"
    if chronic:
        return "chronic"
    return "acute" if "acute" in marks or "new" in marks else "unclassified"


def overall_age(clots: list[Mention]) -> Chronicity:
    ages = {age_of(clot) for clot in clots}
    if "acute_on_chronic" in ages or {"acute", "chronic"} <= ages:
        return "acute_on_chronic"
    for age in ("acute", "subacute", "chronic"):
        if age in ages:
            return cast(Chronicity, age)
    return "unclassified"


def _dated(clots: list[Mention]) -> list[Mention]:
    return [clot for clot in clots if age_of(clot) != "unclassified"]


def _uncertain(clots: list[Mention]) -> bool:
    """A defect is often described plainly and then named with doubt, so the naming decides, at its last word."""
    named = [clot for clot in clots if clot.statement.head.role == "clot" and clot.statement.head.code != "defect"]
    deciding = named or [clot for clot in clots if clot.weight != "detail"]
    top = max(map(authority, deciding))
    return all(clot.assertion == "possible" for clot in deciding if authority(clot) == top)


def _known(clots: list[Mention], mentions: list[Mention]) -> bool:
    marks = set().union(*(clot.statement.marks for clot in clots))
    if "new" in marks or "grown" in marks:
        return False
    seen_before = [clot for clot in clots if not clot.statement.marks.isdisjoint(("known", "already"))]
    if seen_before and overall_age(clots) == "acute_on_chronic":
        return any(age_of(clot) != "chronic" for clot in seen_before)
    return bool(seen_before) or any(each.assertion == "absent" and "new" in each.statement.marks for each in mentions)


def _side(clots: list[Mention]) -> str:
    side = ""
    for clot in clots:
        sites = clot.where.sites.get(clot.kind, ())
        for site in sites:
            if not site.vessel.endswith("cava"):
                side = merge_sides(side, site.side or clot.where.side)
        if not sites or clot.kind == "pe":
            side = merge_sides(side, clot.where.side)
    return side


def _side_nearby(clots: list[Mention]) -> str:
    """The side that the clots' own sentences name, where they name only one."""
    sides = {side for clot in clots for side in _SIDE_WORD.findall(clot.sentence.text.lower())}
    return sides.pop() if len(sides) == 1 else ""


def describe_pe(labels: Labels, clots: list[Mention], mentions: list[Mention], exam: Exam) -> None:
    sites = [site for clot in clots for site in clot.where.sites.get("pe", ())]
    levels = [site.level for site in sites if site.level] if exam.type != "vq" else []
    corrected = corrections(clots)
    side = _side(corrected) or _side(clots) or _side_nearby(clots)
    labels.pe_chronicity = overall_age(_dated(corrected) or clots)
    labels.pe_uncertain = _uncertain(clots)
    labels.pe_known = _known(clots, mentions)
    labels.pe_location = cast(PeLocation, max(levels, key=LEVELS.index, default="unspecified"))
    labels.pe_side = cast(Side, side or "unspecified")
    labels.pe_multiple = (
        side == "bilateral"
        or len({site.vessel for site in sites} - {""}) > 1
        or any(clot.statement.head.plural or clot.where.several or "multiple" in clot.statement.marks for clot in clots)
    )


def describe_dvt(labels: Labels, clots: list[Mention], mentions: list[Mention], exam: Exam) -> None:
    by_limb: dict[str, list[Mention]] = {}
    levels, caval_only = set(), True
    for clot in clots:
        sites = clot.where.sites.get("dvt", ())
        named = {site.level for site in sites} - {""}
        levels |= named
        caval_only = caval_only and all(site.vessel.endswith("cava") for site in sites)
        for limb in {"upper" if level == "upper" else "lower" for level in named} or {""}:
            by_limb.setdefault(limb, []).append(clot)
    unnamed = by_limb.pop("", [])
    if not by_limb:
        levels = {clot.where.region for clot in clots} - {""}
        limbs = {"upper" if level == "upper" else "lower" for level in levels} or {exam.extremity()}
        by_limb = {limb: [] for limb in limbs}
        caval_only = False
        if any("large" in clot.statement.marks and " proximal" in " " + clot.sentence.text.lower() for clot in clots):
            levels.add("proximal")
        elif any("distal" in clot.statement.marks for clot in clots):
            levels.add("distal")

    corrected = corrections(clots)
    labels.dvt_chronicity = overall_age(_dated(corrected) or clots)
    labels.dvt_uncertain = _uncertain(clots)
    labels.dvt_known = _known(clots, mentions)
    labels.dvt_side = cast(
        Side,
        _side(corrected) or _side(clots) or ("" if caval_only else exam.side() or _side_nearby(clots)) or "unspecified",
    )
    labels.dvt_extremity = cast(Extremity, _limbs(set(by_limb)))
    if labels.dvt_extremity != "upper":
        labels.dvt_level = cast(
            DvtLevel, next((level for level in ("proximal", "distal") if level in levels), "unspecified")
        )
    fresh = {limb for limb, own in by_limb.items() if _age_in_limb(own, unnamed, len(by_limb)) != "chronic"}
    labels.dvt_class = cast(DvtClass, _limbs(fresh) if fresh else "none")


def _age_in_limb(own: list[Mention], unnamed: list[Mention], limbs: int) -> Chronicity:
    return overall_age(own + unnamed if limbs == 1 else own)


def _limbs(limbs: set[str]) -> str:
    return "both" if len(limbs) > 1 else next(iter(limbs)) or "unspecified"
