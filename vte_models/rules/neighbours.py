"""What a statement takes from the others in its sentence: places that it shares, and what it turns out to be."""

from itertools import pairwise

from vte_models.rules.exam import Exam
from vte_models.rules.mentions import Mention
from vte_models.rules.phrases import Statement
from vte_models.rules.places import merge_sides
from vte_models.rules.sites import NOWHERE, Where, locate

_AGES = frozenset({"acute", "subacute", "chronic"})
_REACH = 4


def place(statements: list[Statement], index: int, exam: Exam) -> Where:
    """A statement's own places, else those of the subject or the list that it shares."""
    statement = statements[index]
    head = statement.head
    where = locate(statement.places, head, exam) if statement.places else NOWHERE
    placed = where.sites and not (where.in_vein and where.sites.keys() == {"not_vte"})
    if placed or len(statements) == 1 or (head.code in ("pe", "chronic_pe") and "same" not in statement.marks):
        return where
    for lender in _lenders(statements, index):
        lent = locate(lender.places + statement.places, head, exam)
        if where.in_vein and lent.sites.keys() == {"not_vte"}:
            continue
        if lent.sites:
            # "The trunk is enlarged, with bilateral emboli" does not put them in the trunk.
            return where if where.side and "pe" in lent.sites else lent
    return where


def _lenders(statements: list[Statement], index: int) -> list[Statement]:
    """The neighbours whose places a statement without any may be speaking of, likeliest first."""
    lenders, names_clot = [], statements[index].head.role == "clot"
    for at in range(index, max(index - _REACH, 0), -1):
        statement = statements[at]
        if (
            statement.joint == "break"
            and statement.head.role == "clot"
            and statement.head.phrase != "thrombosed"
            and not (statement.cue and statement.cue.words[0] == "free")
        ):
            if statement.marks.isdisjoint(("shows", "there", "anaphor")):
                break
        earlier = statements[at - 1]
        # "The vein is patent but contains thrombus" shares a subject; a clear vessel is otherwise no place for clot.
        contains = statement.joint in ("with", "which", "link") or not statement.marks.isdisjoint(("shows", "there"))
        if earlier.places and (earlier.head.role != "clear" or contains or statement.state or not names_clot):
            lenders.append(earlier)
    for later in statements[index + 1 : index + _REACH]:
        # "thrombus or stenosis in the femoral vein", "thrombotic occlusion of the artery"
        close = later.joint in ("or", "link", "")
        if (
            later.joint == "break"
            or (names_clot and later.head.role == "clear")
            or (later.cue and not close and later.cue is not statements[index].cue)
        ):
            break
        if later.places and ("subject" not in later.marks or "same" in later.marks):
            lenders.insert(0 if close else len(lenders), later)
            break
    return lenders


def under_heading(where: Where, heading: Where) -> Where:
    """Fills in what a statement leaves unsaid from its sub-heading: "Left leg:", "Pulmonary arteries:"."""
    side = where.side or heading.side
    if not side:
        for sites in heading.sites.values():
            for site in sites:
                side = merge_sides(side, site.side)
    return Where(
        where.sites or heading.sites,
        side,
        where.region or heading.region,
        where.in_vein or heading.in_vein,
        where.in_artery or heading.in_artery,
        where.several,
    )


def explain_all(statements: list[Statement], mentions: list[Mention]) -> None:
    own: dict[int, list[Mention]] = {}
    for mention in mentions:
        if mention.affirms:
            own.setdefault(id(mention.statement), []).append(mention)
    for earlier, later in pairwise(statements) if own else ():
        if earlier.head.code == "tumour" and later.head.code == "defect" and later.joint == "link":
            for mention in own.get(id(later), ()):  # "sarcoma presenting as a filling defect"
                mention.kind, mention.rule = "not_vte", "not_thrombotic_tumour"
        explains = (
            later.joint in ("link", "which", "versus", "") or later.head.code == "foreign_body" and later.joint == "of"
        ) and later.state not in ("absent", "query")
        if explains and later.head.role in ("clot", "other", "mimic"):
            for mention in own.get(id(earlier), ()):
                explain(mention, later, next(iter(own.get(id(later), ())), None))


def explain(mention: Mention, by: Statement, named: Mention | None) -> None:
    """Applies "... consistent with embolus", "... due to artefact" or "... representing tumour" to a mention."""
    head, statement = by.head, mention.statement
    if not mention.affirms:
        return
    unnamed = statement.head.role == "sign" or statement.head.code == "defect"
    if head.role == "clot":
        if unnamed:
            mention.weight = "firm"
            statement.marks |= by.marks & _AGES
            if by.state == "possible" or by.state == "not_excluded":
                mention.assertion = "possible"
            if mention.kind == "unplaced" and named:
                mention.kind = named.kind
    elif by.joint == "versus":
        return
    elif head.code == "artifact":
        if unnamed or by.joint in ("link", "which") or "the" in by.marks:
            # "May be artefact" leaves a hedged clot; "is probably artefact" leaves none.
            doubted = (
                by.state == "possible"
                and by.cue is not None
                and by.cue is not statement.cue
                and by.cue.code != "probable"
            )
            mention.assertion, mention.rule = "possible" if doubted else "absent", "artefact"
    elif (
        (head.role == "mimic" and by.joint == "link")
        or (head.code == "foreign_body" and statement.head.code in ("pe", "embolus"))
        or (unnamed and head.code not in ("finding", "dilated"))
    ):
        mention.kind, mention.rule = "not_vte", f"not_thrombotic_{head.code}"
