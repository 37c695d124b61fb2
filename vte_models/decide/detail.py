"""The detail of a positive report: age, level, side and certainty over all the clot that is there now."""

from typing import cast

from vte_models.decide.corrections import corrected_side, correcting
from vte_models.decide.denials import CHRONIC_BY_NATURE
from vte_models.decide.sides import side_before, side_nearby, stated_side
from vte_models.decide.status import authority
from vte_models.labels import Chronicity, DvtClass, DvtLevel, Extremity, Labels, PeLocation, Side
from vte_models.rules import Analysis, Mention
from vte_models.rules.exam import Exam
from vte_models.rules.places import most_proximal

_AGE_MARKS = frozenset({"acute", "subacute", "chronic", "acute_on_chronic", "new"})
_SEEN_BEFORE = frozenset({"known", "already"})


def age_of(clot: Mention) -> Chronicity:
    head, marks = clot.statement.head, clot.statement.marks
    by_nature = head.code in CHRONIC_BY_NATURE and (clot.weight != "detail" or head.words[0] == "chronic")
    if (not by_nature and marks.isdisjoint(_AGE_MARKS)) or "undated" in marks:
        return "unclassified"
    chronic = by_nature or "chronic" in marks
    if "acute_on_chronic" in marks or (chronic and "acute" in marks):
        return "acute_on_chronic"
    if "subacute" in marks and "acute" not in marks:
        return "subacute"
    return "chronic" if chronic else "acute"


def seen_before(clot: Mention) -> bool:
    return not clot.statement.marks.isdisjoint(_SEEN_BEFORE)


def describe_pe(labels: Labels, clots: list[Mention], mentions: list[Mention], analysis: Analysis) -> None:
    corrections = correcting(clots)
    sites = [site for clot in clots for site in clot.where.sites.get("pe", ())]
    level = most_proximal([site.level for site in sites if site.level]) if analysis.exam.type != "vq" else ""
    side = stated_side(corrections) or corrected_side(analysis.document) or stated_side(clots)
    side = side or side_nearby(clots) or side_before(clots[0], analysis)
    labels.pe_chronicity = age = _age(corrections, clots)
    labels.pe_uncertain = _uncertain(clots)
    labels.pe_known = _known(clots, mentions, age)
    labels.pe_location = cast(PeLocation, level or "unspecified")
    labels.pe_side = cast(Side, side or "unspecified")
    labels.pe_multiple = side == "bilateral" or len({site.vessel for site in sites} - {""}) > 1 or _several(clots)


def describe_dvt(labels: Labels, clots: list[Mention], mentions: list[Mention], analysis: Analysis) -> None:
    corrections, exam = correcting(clots), analysis.exam
    sites = [site for clot in clots for site in clot.where.sites.get("dvt", ())]
    side = stated_side(corrections) or corrected_side(analysis.document) or stated_side(clots)
    if not side and not (
        sites and all(site.caval or site.vessel == "deep" for site in sites) and any(site.caval for site in sites)
    ):
        side = exam.side() or side_nearby(clots)
    by_limb, levels = _by_limb(clots, exam)
    labels.dvt_chronicity = age = _age(corrections, clots)
    labels.dvt_uncertain = _uncertain(clots)
    labels.dvt_known = _known(clots, mentions, age)
    labels.dvt_side = cast(Side, side or "unspecified")
    labels.dvt_extremity = cast(Extremity, _limbs(set(by_limb)))
    if labels.dvt_extremity != "upper":
        level = "proximal" if "proximal" in levels else "distal" if "distal" in levels else "unspecified"
        labels.dvt_level = cast(DvtLevel, level)
    fresh = {limb for limb, own in by_limb.items() if (age if len(by_limb) == 1 else _age([], own)) != "chronic"}
    labels.dvt_class = cast(DvtClass, _limbs(fresh) if fresh else "none")


def _by_limb(clots: list[Mention], exam: Exam) -> tuple[dict[str, list[Mention]], set[str]]:
    """The clots of each limb, and all their levels: from the veins named, else the region, else the exam."""
    by_limb: dict[str, list[Mention]] = {}
    levels = set()
    for clot in clots:
        for site in clot.where.sites.get("dvt", ()):
            if site.level:
                levels.add(site.level)
                by_limb.setdefault("upper" if site.level == "upper" else "lower", []).append(clot)
    if by_limb:
        return by_limb, levels
    levels = {clot.where.region for clot in clots} - {""}
    limbs = {"upper" if level == "upper" else "lower" for level in levels} or {exam.extremity()}
    levels.update(level for clot in clots for level in ("proximal", "distal") if level in clot.statement.marks)
    return dict.fromkeys(limbs, clots), levels


def _limbs(limbs: set[str]) -> str:
    return "both" if len(limbs) > 1 else next(iter(limbs)) or "unspecified"


def _age(corrections: list[Mention], clots: list[Mention]) -> Chronicity:
    ages = set(map(age_of, corrections)) - {"unclassified"} or set(map(age_of, clots))
    if "acute_on_chronic" in ages or ("acute" in ages and "chronic" in ages):
        return "acute_on_chronic"
    if "acute" in ages:
        return "acute"
    return "subacute" if "subacute" in ages else "chronic" if "chronic" in ages else "unclassified"


def _several(clots: list[Mention]) -> bool:
    if any(clot.statement.head.plural for clot in clots):
        return True
    marks = set().union(*(clot.statement.marks for clot in clots))
    return "single" not in marks and ("multiple" in marks or any(clot.where.several for clot in clots))


def _uncertain(clots: list[Mention]) -> bool:
    """A defect is often described plainly and then named with doubt, so the naming decides, at its last word."""
    if all(clot.assertion == "present" for clot in clots):
        return False
    named = [clot for clot in clots if clot.rule == "named_clot"]
    deciding = named or [clot for clot in clots if clot.weight != "detail"]
    top = max(map(authority, deciding))
    return all(clot.assertion == "possible" for clot in deciding if authority(clot) == top)


def _known(clots: list[Mention], mentions: list[Mention], age: Chronicity) -> bool:
    if any("new" in clot.statement.marks or "grown" in clot.statement.marks for clot in clots):
        return False
    if known := list(filter(seen_before, clots)):
        return age != "acute_on_chronic" or any(age_of(clot) not in ("chronic", "unclassified") for clot in known)
    return any(each.assertion == "absent" and "new" in each.statement.marks for each in mentions)
