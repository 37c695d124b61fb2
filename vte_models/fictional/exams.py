"""What each kind of exam says, in which order and how often. The words themselves are in `wording/`."""

from vte_models.fictional.clots import (
    ARM_VEINS,
    LEG_VEINS,
    SIDES,
    any_artery,
    any_vein,
    conclude,
    describe,
    describe_pe,
    draw_dvt,
    draw_pe,
)
from vte_models.fictional.draft import Draft

_CHEST = {
    "Lungs": (("lungs", 1.0), ("lung_finding", 0.85), ("nodule", 0.4), ("airways", 0.7), ("change", 0.6)),
    "Pleura": (("pleura", 1.0),),
    "Mediastinum": (("nodes", 0.95), ("mediastinum", 0.55), ("aorta", 0.8), ("devices", 0.5)),
    "Upper abdomen": (("abdomen", 0.8),),
    "Bones and soft tissues": (("bones", 0.9), ("wall", 0.4)),
}
_UNRELATED = (
    "head", "neck_angiogram", "brain_mri", "chest_film", "chest_ct", "abdomen_ct", "abdomen_ultrasound", "aortogram",
    "leg_arteries", "echo", "spine", "knee", "pelvis", "breast", "thyroid", "embolisation", "line", "pet", "scrotum",
)  # fmt: skip
_CT_VEINS = ("ivc", "iliac", "iliac", "common_femoral", "femoral")
_CHEST_VEINS = ("svc", "brachiocephalic", "jugular", "subclavian")
_LIMITED = frozenset({"limited"})


def _chest_survey(draft: Draft) -> None:
    for heading, rules in _CHEST.items():
        draft.under("findings", heading)
        for rule, chance in rules:
            draft.routine(f"chest.{rule}", chance)


def _earlier_clot(draft: Draft, veins: tuple[str, ...] = LEG_VEINS) -> None:
    if draft.tempted(0.04):
        draft.under("history")
        draft.say(
            *(("referral.pe", any_artery(draft)) if draft.chance(0.5) else ("referral.dvt", any_vein(draft, veins)))
        )


def _close(draft: Draft, positive: bool) -> None:
    draft.under("closing")
    draft.say("closing.phoned" if positive else "closing.advice", chance=0.4 if positive else 0.15)
    draft.routine("closing.signed", 0.3)


def ctpa(draft: Draft, prevalence: float) -> None:
    draft.open("ctpa", "ctpa", "ct")
    _earlier_clot(draft)
    draft.under("findings", "Pulmonary arteries")
    outcome = "positive" if draft.chance(prevalence) else draft.pick(clear=83, limited=11, resolved=3, unclear=3)
    if outcome == "positive":
        draft.say("ctpa.quality", chance=0.35)
        clot = describe_pe(draft)
    elif outcome == "clear":
        draft.say("ctpa.quality", chance=0.45)
        draft.say("pe_clear.finding")
        if draft.tempted(0.15):
            draft.say("pe_clear.named", any_artery(draft))
    elif outcome == "limited":
        draft.say("ctpa.poor", _LIMITED, chance=0.7)
        draft.say("pe_clear.partly", _LIMITED)
    else:
        draft.say("pe_clear.resolved" if outcome == "resolved" else "pe_unclear.finding", any_artery(draft))
    if draft.tempted(0.04):
        draft.say("decoy.artery", any_artery(draft))
    draft.routine("chest.trunk", 0.6)
    draft.under("findings", "Heart")
    draft.routine("chest.heart")
    strain = frozenset({"strain" if outcome == "positive" and draft.chance(0.35) else "no_strain"})
    draft.say("ctpa.strain", strain, chance=0.75 if outcome == "positive" else 0.3)
    if draft.tempted(0.1):
        draft.say("decoy.chest")
    if draft.chance(prevalence / 12):
        describe(draft, "dvt", draw_dvt(draft, _CHEST_VEINS, draft.pick(left=1, right=1)))
    _chest_survey(draft)
    draft.under("impression")
    if outcome == "positive":
        conclude(draft, "pe", clot)
        draft.say("ctpa.strain_summary", strain, chance=0.4)
    elif outcome == "limited":
        draft.say("pe_clear.partly", _LIMITED)
    else:
        draft.say("pe_unclear.summary" if outcome == "unclear" else "pe_clear.summary")
    draft.routine("chest.summary", 0.9)
    _close(draft, outcome == "positive")
    if outcome == "clear" and draft.chance(prevalence / 25):
        draft.under("addendum")
        draft.say("pe.addendum", frozenset({"one", "subsegmental", "lower_lobe", draft.pick(left=1, right=1)}))
    elif outcome == "positive" and "hedged" in clot and draft.chance(0.08):
        draft.retract("pe")
        draft.under("addendum")
        draft.say("pe_clear.addendum")


def _duplex(draft: Draft, prevalence: float, limb: str, veins: tuple[str, ...]) -> None:
    examined = draft.pick(left=4, right=4, bilateral=3)
    draft.open("venous_ultrasound", "duplex", "sono", f"{limb}_exam", f"{examined}_exam")
    _earlier_clot(draft, veins)
    sides = ("right", "left") if examined == "bilateral" else (examined,)
    outcome = "positive" if draft.chance(prevalence) else draft.pick(clear=86, limited=10, resolved=2, unclear=2)
    affected = draft.pick(left=4, right=4, bilateral=1) if examined == "bilateral" else examined
    clot = draw_dvt(draft, veins, affected)
    if outcome == "unclear":
        draft.say("dvt_unclear.finding")
    for side in sides if outcome != "unclear" else ():
        draft.under("findings", side.capitalize() if len(sides) > 1 else "")
        here = frozenset({side})
        if outcome == "positive" and affected in (side, "bilateral"):
            describe(draft, "dvt", clot - SIDES | here, stating=here)
            if clot >= {"first", "sure"}:
                draft.say("dvt.further", clot, chance=0.3)
            draft.say("beside.dvt", clot, chance=0.6)
        elif outcome == "limited":
            draft.say("dvt_clear.partly", here | _LIMITED)
        else:
            draft.say("dvt_clear.resolved" if outcome == "resolved" and affected == side else "dvt_clear.finding", here)
            if draft.tempted(0.15):
                draft.say("dvt_clear.named", any_vein(draft, veins, side))
            draft.say("dvt_clear.flow", here, chance=0.85 * draft.filler)
            draft.say("dvt_clear.lesser_veins", here, chance=0.7 * draft.filler / len(sides))
    draft.under("findings")
    superficial = frozenset({draft.random.choice(sides)}) if draft.chance(0.04 + prevalence / 5) else None
    if superficial:
        draft.say("superficial.finding", superficial)
    else:
        draft.routine("duplex.superficial_veins", 0.5)
    if draft.tempted(0.06):
        draft.say("decoy.limb")
    draft.routine("duplex.other", 0.65)
    draft.under("impression")
    if outcome == "positive":
        conclude(draft, "dvt", clot)
    elif outcome == "limited":
        draft.say("dvt_clear.partly_summary", _LIMITED)
    else:
        draft.say("dvt_unclear.summary" if outcome == "unclear" else "dvt_clear.summary")
    if superficial:
        draft.say("superficial.summary", superficial)
    _close(draft, outcome == "positive")


def leg_duplex(draft: Draft, prevalence: float) -> None:
    _duplex(draft, prevalence, "leg", LEG_VEINS)


def arm_duplex(draft: Draft, prevalence: float) -> None:
    _duplex(draft, prevalence, "arm", ARM_VEINS)


def vq(draft: Draft, prevalence: float) -> None:
    draft.open("vq", "vq")
    kind = "pe" if draft.chance(prevalence) else draft.pick(pe_clear=8, pe_unclear=1)
    defects = frozenset({draft.pick(left=1, right=1, bilateral=2), "lower_lobe", "many"})
    draft.routine("vq.ventilation")
    draft.say(f"{kind}.perfusion", defects)
    draft.say(f"{kind}.probability", chance=0.2)
    draft.routine("vq.film", 0.7)
    draft.under("impression")
    draft.say(f"{kind}.probability")
    _close(draft, kind == "pe")


def other_ct(draft: Draft, prevalence: float) -> None:
    """A staging or emergency CT, on which clot is an incidental finding."""
    draft.open("other", "body_ct", "ct")
    pe = dvt = None
    if draft.chance(prevalence * 0.55):
        pe = describe_pe(draft)
    else:
        draft.say("pe_clear.finding", chance=0.25)
    _chest_survey(draft)
    draft.under("findings", "Abdomen and pelvis")
    for rule in ("liver", "kidneys", "bowel"):
        draft.routine(f"body_ct.{rule}")
    draft.say("decoy.abdomen", chance=0.3)
    if draft.chance(prevalence * 0.7):
        dvt = draw_dvt(draft, _CT_VEINS + _CHEST_VEINS, draft.pick(left=5, right=4, bilateral=1))
        describe(draft, "dvt", dvt)
        if dvt >= {"acute", "first", "sure", "leg"} and draft.chance(0.3):
            describe(draft, "dvt", dvt & SIDES | {"acute", "first", "sure", "arm", "limb", "subclavian"})
    else:
        draft.say("dvt_clear.on_ct", chance=0.15)
        if draft.tempted(0.1):
            draft.say(draft.random.choice(("dvt_clear.named", "decoy.vein")), any_vein(draft, _CT_VEINS + _CHEST_VEINS))
    draft.under("impression")
    draft.routine("body_ct.summary")
    for kind, clot in (("pe", pe), ("dvt", dvt)):
        if clot and draft.chance(0.7):
            conclude(draft, kind, clot)


def unrelated(draft: Draft, prevalence: float) -> None:
    """An exam with nothing to say of PE or DVT, in words that tempt a reader to think otherwise."""
    draft.open("other", "unrelated", draft.random.choice(_UNRELATED))
    draft.routine("unrelated.first")
    draft.say("unrelated.tempting", chance=0.85)
    draft.routine("unrelated.second")
    draft.under("impression")
    draft.say("unrelated.summary")
    draft.under("closing")
    draft.say("closing.suggestion", chance=0.06)


def caption(draft: Draft, prevalence: float) -> None:
    """The legend of a figure: a sentence or two, with no exam name."""
    topic = draft.pick(pe=1, dvt=1)
    draft.assume("ct" if topic == "pe" or draft.chance(0.45) else "sono")
    veins = LEG_VEINS + ARM_VEINS[:4] + (("ivc", "ivc", "iliac", "svc") if draft.holds("ct") else ())
    if not draft.chance(prevalence):
        place, vessel = (any_artery(draft), "artery") if topic == "pe" else (any_vein(draft, veins), "vein")
        rules = ("decoy.caption", f"decoy.{vessel}_caption", f"{topic}_clear.caption")
        draft.say(draft.random.choices(rules, (6, 2, 2))[0], place)
    elif topic == "pe":
        draft.say("pe.caption", draw_pe(draft) - {"hedged", "known"})
    else:
        draft.say("dvt.caption", draw_dvt(draft, veins, draft.pick(left=5, right=4, bilateral=1)) - {"hedged", "known"})
    draft.say("caption_tail", chance=0.3)
