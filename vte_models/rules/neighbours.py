"""The places that a statement shares with its neighbours in the sentence, or takes from its sub-heading."""

from vte_models.rules.exam import Exam
from vte_models.rules.places import merge_sides
from vte_models.rules.sites import NOWHERE, Where, locate
from vte_models.rules.statement import Statement

_REACH = 4


def place(statements: list[Statement], index: int, exam: Exam) -> Where:
    """A statement's own places, else those of the subject or the list that it shares."""
    statement = statements[index]
    head = statement.head
    where = locate(statement.places, head, exam) if statement.places else NOWHERE
    placed = where.sites and not (where.in_vein and where.sites.keys() == {"not_vte"})
    if placed or len(statements) == 1 or (head.code in ("pe", "chronic_pe") and "same" not in statement.marks):
        return where
    other_side = _names_only_a_side(statement)
    for lender in _lenders(statements, index):
        borrowed = [
            term for term in lender.places if term.code != "inner" and not (other_side and term.role == "side")
        ]  # "central" is no level in a defect
        lent = locate(borrowed + statement.places, head, exam)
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
        if statement.joint == "break" and _has_own_subject(statement):
            break
        earlier = statements[at - 1]
        # "The vein is patent but contains thrombus" shares a subject; a clear vessel is otherwise no place for clot.
        contains = statement.joint in ("with", "which", "link") or not statement.marks.isdisjoint(("shows", "there"))
        contains = contains or _names_only_a_side(statement)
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


def _names_only_a_side(statement: Statement) -> bool:
    """ "The right femoral vein is patent, the left is thrombosed." """
    return "subject" in statement.marks and [term.role for term in statement.places if term.kind == "place"] == ["side"]


def _has_own_subject(statement: Statement) -> bool:
    refers_back = statement.needs_earlier_subject() or "there" in statement.marks or "anaphor" in statement.marks
    return statement.head.role == "clot" and not refers_back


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
