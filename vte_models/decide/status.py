"""Weighs one kind of clot's mentions: an addendum overrides the report, and the impression the findings."""

from msgspec import Struct

from vte_models.decide.denials import covers, gist, is_vague
from vte_models.labels import Status
from vte_models.rules import Mention

Authority = tuple[int, int, int]  # the tier, then which addendum

FINDINGS, IMPRESSION, ADDENDUM = 0, 1, 2
_MANY = 60
_NO_AUTHORITY: Authority = (-1, 0, 0)


class Verdict(Struct, gc=False):
    status: Status
    clots: list[Mention]  # what is there now
    contradicted: bool = False


NOT_ADDRESSED = Verdict("not_addressed", [])
_NEGATIVE = Verdict("negative", [])


def weigh(mentions: list[Mention]) -> Verdict:
    """Marks as retracted the clot that a later word takes back."""
    clots, denials, unassessed = [], [], []
    for mention in mentions:
        assertion = mention.assertion
        if assertion == "absent" or assertion == "resolved":
            denials.append(mention)
        elif assertion == "not_assessed":
            unassessed.append(mention)
        elif assertion != "historical":
            clots.append(mention)

    contradicted = False
    if clots:
        if against := denials + unassessed:
            contradicted = _retract(clots, against)
            clots = [clot for clot in clots if clot.assertion != "retracted"]
        if any(clot.weight != "detail" for clot in clots):
            return Verdict("positive", clots, contradicted)
    if unassessed and (not denials or _cleared_nothing(unassessed, denials)):
        return Verdict("indeterminate", [], contradicted)
    if not denials:
        return NOT_ADDRESSED
    return Verdict("negative", [], True) if contradicted else _NEGATIVE


def authority(mention: Mention) -> Authority:
    stretch = mention.sentence.stretch
    if stretch.section == "addendum":
        return ADDENDUM, mention.sentence.part, stretch.opened
    return IMPRESSION if stretch.section == "impression" else FINDINGS, 0, 0


def _retract(clots: list[Mention], denials: list[Mention]) -> bool:
    """Returns whether the report contradicts itself, as opposed to correcting itself."""
    confirmed = max([authority(clot) for clot in clots if clot.weight == "firm"], default=_NO_AUTHORITY)
    if len(denials) > _MANY:  # time must stay linear, and of denials that say the same the last is enough
        denials = list({gist(denial): denial for denial in sorted(denials, key=authority)}.values())
    contradicted = False
    for clot in clots:
        for denial in denials:
            outranks = _outranks(denial, clot, confirmed)
            if not (outranks or (denial.rule == "named_clot" and not contradicted)) or not covers(denial, clot):
                continue
            if outranks and is_vague(denial) and clot.weight == "firm":
                contradicted = True
                if authority(denial)[0] == IMPRESSION and clot.rule == "named_clot" and clot.assertion == "present":
                    continue
            if outranks:
                clot.assertion = "retracted"
                by_impression = authority(denial)[0] == IMPRESSION and denial.assertion == "absent"
                contradicted = contradicted or (by_impression and clot.weight == "firm")
                break
            if denial.rule == clot.rule == "named_clot" and denial.assertion == "absent" and clot.weight == "firm":
                contradicted = contradicted or (confirmed[0] != ADDENDUM and not denial.sentence.heading)
    return contradicted


def _outranks(denial: Mention, clot: Mention, confirmed: Authority) -> bool:
    denied, stated = authority(denial), authority(clot)
    if clot.weight != "firm":
        return denied > max(confirmed, stated) or (confirmed == _NO_AUTHORITY and denied >= stated)
    if denied > confirmed:
        return True
    if denied != stated or denial.sentence.low <= clot.sentence.low:
        return False
    # Within one addendum the later word stands, and so does a flat denial after a doubt in a report without sections.
    second_thoughts = clot.assertion == "possible" and denial.rule == "named_clot" and not clot.sentence.stretch.headed
    return (denied == confirmed and denied[0] == ADDENDUM) or (
        second_thoughts and "acute" not in denial.statement.marks
    )


def _cleared_nothing(unassessed: list[Mention], denials: list[Mention]) -> bool:
    """Whether the exam settled nothing after all, though some sentence sounds as if it had."""
    if rated := [authority(each) for each in unassessed if each.rule == "vq_intermediate_probability"]:
        return not any(each.rule.startswith("vq_") and authority(each) > max(rated) for each in denials)
    overruled = [authority(each) for each in unassessed if each.rule == "nondiagnostic" and not each.where.sites]
    if overruled and max(overruled)[0] == ADDENDUM and max(overruled) > max(map(authority, denials)):
        return True
    generic = all(each.statement.head.code in ("normal_study", "mismatch") for each in denials)
    return generic and any(each.rule == "nondiagnostic" for each in unassessed)
