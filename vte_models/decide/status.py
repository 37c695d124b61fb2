"""Weighs one kind of clot's mentions: an addendum overrides the report, and the impression the findings."""

import re

from msgspec import Struct

from vte_models.labels import Status
from vte_models.rules import Mention

# A denial with one of these leaves room for clot: "no new embolus", "no other defect", "no large thrombus".
_NARROWING = frozenset({"new", "grown", "further", "large", "distal", "chronic", "subacute", "device", "bland"})
_OLD = frozenset({"chronic", "subacute", "known", "already"})


_CORRECTS = re.compile(r"should\s|correct|error|erroneous|,\s+not\s|rather\s+than|instead\s+of|mistak|typo")


class Verdict(Struct, gc=False):
    status: Status
    clots: list[Mention]  # what is there now
    contradicted: bool = False


NOT_ADDRESSED = Verdict("not_addressed", [])


def weigh(mentions: list[Mention]) -> Verdict:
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
        clots, contradicted = _surviving(clots, denials, unassessed)
        if any(clot.weight != "detail" for clot in clots):
            return Verdict("positive", clots, contradicted)
    if unassessed and (not denials or _overrides(unassessed, denials)):
        return Verdict("indeterminate", [], contradicted)
    return Verdict("negative", [], contradicted) if denials else NOT_ADDRESSED


def authority(mention: Mention) -> tuple[int, int, int]:
    stretch = mention.sentence.stretch
    if stretch.section == "addendum":
        return 2, mention.sentence.part, stretch.opened
    return int(stretch.section == "impression"), 0, 0


def _surviving(clots: list[Mention], denials: list[Mention], unassessed: list[Mention]) -> tuple[list[Mention], bool]:
    rated = [
        mention for mention in denials + unassessed if mention.rule.startswith("vq_") or mention.rule == "nondiagnostic"
    ]
    confirmed = max((authority(clot) for clot in clots if clot.weight == "firm"), default=(-1, 0, 0))
    kept, contradicted = [], False
    for clot in clots:
        rank = authority(clot)
        overruled = False
        for denial in [*denials, *rated][:200]:
            denied = authority(denial)
            if not _covers(denial, clot):
                continue
            if clot.weight != "firm":
                overruled = confirmed[0] < 0 and denied >= rank or denied > max(confirmed, rank)
            elif denied > rank and denied > confirmed:
                overruled = True
                contradicted = contradicted or (denied[0] == 1 and denial.assertion == "absent")
            elif denied == rank == confirmed and denied[0] == 2 and denial.sentence.low > clot.sentence.low:
                overruled = True
            elif (
                denied == rank
                and clot.assertion == "possible"
                and denial.sentence.low > clot.sentence.low
                and denial.rule == "named_clot"
                and not denial.statement.marks & {"acute"}
                and not clot.sentence.stretch.headed
            ):
                overruled = True
            elif (
                denied <= confirmed
                and denial.rule == "named_clot"
                and denial.assertion == "absent"
                and denied[0] < 2 > confirmed[0]
            ):
                contradicted = contradicted or (
                    clot.rule == "named_clot" and not clot.statement.marks & _OLD and not clot.sentence.heading
                )
            if overruled:
                clot.assertion = "retracted"
                break
        else:
            kept.append(clot)
    return kept, contradicted


def corrections(clots: list[Mention]) -> list[Mention]:
    """The clot in an addendum that corrects a description. One that only adds a clot corrects nothing."""
    last = max(clots, key=authority)
    sentence = last.sentence
    if sentence.section != "addendum":
        return []
    addendum = sentence.page.lower[sentence.stretch.opened : sentence.stretch.end]
    return [clot for clot in clots if authority(clot) == authority(last)] if _CORRECTS.search(addendum) else []


def _covers(denial: Mention, clot: Mention) -> bool:
    """Whether a denial speaks of this clot, rather than of some other place, age or size."""
    marks, where = denial.statement.marks, denial.where
    if denial.rule.startswith("vq_"):
        return True
    if denial.rule == "nondiagnostic":
        return clot.weight != "firm"
    if denial.rule == "artefact":
        return denial.sentence.section != "findings" or denial.sentence.low == clot.sentence.low
    vague = clot.weight == "weak" and clot.rule in ("named_clot", "mismatch") and not clot.statement.marks & _OLD
    if vague and denial.statement.head.role in ("clot", "clear") and marks.isdisjoint(("new", "further")):
        return True
    if not marks.isdisjoint(_NARROWING) and not {"acute", "chronic"} <= marks and "known" not in marks:
        return False
    if (
        "acute" in marks
        and "chronic" not in marks
        and (
            not clot.statement.marks.isdisjoint(_OLD)
            or clot.rule in ("scar", "chronic_change")
            or clot.statement.head.code == "chronic_pe"
        )
    ):
        return False
    if (
        denial.statement.head.role == "clear"
        and denial.statement.head.code != "normal_study"
        and denial.sentence.section != "addendum"
    ):
        return False
    if denial.statement.head.role == "sign" and clot.statement.head.role != "sign":
        return False
    sites = where.sites.get(denial.kind, ())
    sides = {side for side in (where.side, *(site.side for site in sites)) if side}
    if sides and "bilateral" not in sides:
        own = {side for side in (clot.where.side, *(site.side for site in clot.where.sites.get(clot.kind, ()))) if side}
        if not own and denial.sentence.section != "addendum" or not own <= sides:
            return False
    if where.region in ("proximal", "distal"):
        return False
    if denial.sentence.section == "addendum" and denial.kind == "pe":
        return not any(site.level == "central" for site in sites)
    named = {site.vessel or site.level for site in sites} - {"", "deep"}
    own = {site.vessel or site.level for site in clot.where.sites.get(clot.kind, ())}
    return not named or (denial.sentence.section == "addendum" and own <= named | {"", "deep"})


def _overrides(unassessed: list[Mention], denials: list[Mention]) -> bool:
    """Whether the exam cleared nothing after all, though some sentence sounds as if it had."""
    if any(mention.rule == "vq_intermediate_probability" for mention in unassessed):
        latest = max(authority(mention) for mention in unassessed if mention.rule == "vq_intermediate_probability")
        return not any(mention.rule.startswith("vq_") and authority(mention) > latest for mention in denials)
    return all(mention.statement.head.code in ("normal_study", "mismatch") for mention in denials) and any(
        mention.rule == "nondiagnostic" for mention in unassessed
    )
