"""Draws a clot as a set of facts, and writes it into the findings."""

from vte_models.fictional.draft import Draft
from vte_models.fictional.grammar import Facts
from vte_models.fictional.truth import DISTAL_VEINS, LOBES, PE_LEVELS, PROXIMAL_VEINS, UPPER_VEINS

SIDES = frozenset({"left", "right", "bilateral"})
LEG_VEINS = (*PROXIMAL_VEINS[1:], "common_femoral", "femoral", "popliteal", *DISTAL_VEINS)
ARM_VEINS = (*UPPER_VEINS[1:], "jugular", "subclavian")


def _course(draft: Draft) -> set[str]:
    """A clot's age, whether it was seen before, and how sure the radiologist is."""
    age = draft.pick(acute=52, ageless=28, chronic=12, acute_on_chronic=5, subacute=3)
    if age != "acute_on_chronic" and draft.chance(0.03 if age == "acute" else 0.25):
        return {age, "known", "sure"}
    return {age, "first", "hedged" if age in ("acute", "ageless") and draft.chance(0.11) else "sure"}


def draw_pe(draft: Draft) -> Facts:
    course = _course(draft)
    if "hedged" in course:
        level = draft.pick(segmental=1, subsegmental=2)
    else:
        level = draft.pick(central=24, lobar=23, segmental=40, subsegmental=13)
    side = draft.pick(right=4, left=3, bilateral=0 if "hedged" in course else 5)
    lobe = "no_lobe" if level == "central" else draft.random.choice(LOBES if side == "right" else LOBES[::2])
    return frozenset({*course, level, side, lobe, "many" if side == "bilateral" or draft.chance(0.5) else "one"})


def draw_dvt(draft: Draft, veins: tuple[str, ...], side: str) -> Facts:
    vein = draft.random.choice(veins)
    facts = {*_course(draft), vein}
    if vein in UPPER_VEINS:
        facts |= {"arm", "catheter"} if draft.chance(0.4) else {"arm"}
    else:
        facts |= {"leg", "distal" if vein in DISTAL_VEINS else "proximal"}
    # A caval clot has no side, and is in no limb to speak of.
    return frozenset(facts - {"leg", "arm", "proximal"} if vein in ("ivc", "svc") else facts | {side, "limb"})


def any_artery(draft: Draft) -> Facts:
    """Lends a sentence that reports no clot the places of one that does, so that a place alone predicts nothing."""
    return draw_pe(draft) - {"known", "hedged", "one"}


def any_vein(draft: Draft, veins: tuple[str, ...], side: str | None = None) -> Facts:
    return draw_dvt(draft, veins, side or draft.pick(left=1, right=1)) - {"known", "hedged", "catheter"}


def describe(draft: Draft, kind: str, clot: Facts, stating: Facts = frozenset()) -> None:
    """The first sentence about a clot."""
    if "hedged" in clot:
        rule = "hedged"
    elif "known" in clot and draft.chance(0.7):
        rule = "seen_again"
    else:
        rule = "old" if "chronic" in clot and draft.chance(0.6) else "finding"
    draft.say(f"{kind}.{rule}", clot, stating=stating)


def conclude(draft: Draft, kind: str, clot: Facts) -> None:
    draft.say(f"{kind}.hedged_summary" if "hedged" in clot else f"{kind}.summary", clot)


def describe_pe(draft: Draft) -> Facts:
    clot = draw_pe(draft)
    describe(draft, "pe", clot)
    if clot >= {"many", "first", "sure"} and draft.chance(0.5):
        level = next(index for index, level in enumerate(PE_LEVELS) if level in clot)
        draft.say("pe.further", clot - set(PE_LEVELS) | {PE_LEVELS[min(level + 1, 3)]})
    if clot >= {"first", "sure"}:
        draft.say("beside.pe", clot, chance=0.35)
    return clot
