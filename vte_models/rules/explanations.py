"""What the rest of a sentence says that a mention is: an embolus after all, an artefact, or tumour."""

from itertools import pairwise

from vte_models.rules.mentions import Mention
from vte_models.rules.statement import AGES, Statement


def explain_all(statements: list[Statement], mentions: list[Mention]) -> None:
    own: dict[int, list[Mention]] = {}
    for mention in mentions:
        if mention.affirms:
            own.setdefault(id(mention.statement), []).append(mention)
    for earlier, later in pairwise(statements) if own else ():
        head, joint = later.head, later.joint
        if earlier.head.code == "tumour" and head.code == "defect" and joint == "link":
            for mention in own.get(id(later), ()):  # "sarcoma presenting as a filling defect"
                _set_aside(mention, "tumour")
        joined = joint in ("link", "which", "versus", "") or (joint == "of" and head.code == "foreign_body")
        if not joint and "beside" in earlier.marks:
            continue
        if joined and later.state not in ("absent", "query") and head.role in ("clot", "other", "mimic"):
            for mention in own.get(id(earlier), ()):
                explain(mention, later, next(iter(own.get(id(later), ())), None))


def explain(mention: Mention, by: Statement, named: Mention | None) -> None:
    """Applies "... consistent with embolus", "... due to artefact" or "... representing tumour" to a mention."""
    head, statement = by.head, mention.statement
    if not mention.affirms or (by.joint == "versus" and head.role != "clot"):
        return
    unnamed = statement.head.role == "sign" or statement.head.code == "defect"
    embolus = statement.head.code in ("pe", "embolus")
    if head.role == "clot":
        if unnamed:
            _name(mention, by, named)
    elif head.code == "artifact":
        if unnamed or by.joint in ("link", "which") or "the" in by.marks:
            # "May be artefact" leaves a hedged clot; "is probably artefact" leaves none.
            hedge = by.cue if by.state == "possible" and by.cue is not statement.cue else None
            mention.assertion, mention.rule = "possible" if hedge and hedge.code != "probable" else "absent", "artefact"
    elif unnamed:
        if head.code not in ("finding", "dilated"):
            _set_aside(mention, head.code)
    elif (head.role == "mimic" and by.joint == "link" and head.code != "systemic") or (
        head.code == "foreign_body" and embolus
    ):
        _set_aside(mention, head.code)


def _name(mention: Mention, by: Statement, named: Mention | None) -> None:
    mention.weight = "firm"
    mention.statement.marks |= by.marks & AGES
    if by.state == "possible" or by.state == "not_excluded":
        mention.assertion = "possible"
    if mention.kind == "unplaced" and named:
        mention.kind = named.kind


def _set_aside(mention: Mention, cause: str) -> None:
    mention.kind, mention.rule = "not_vte", f"not_thrombotic_{cause}"
