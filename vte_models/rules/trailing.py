"""Words that rewrite what came before them: "is not seen", "has resolved", a field's value, "except"."""

from vte_models.rules.statement import Statement
from vte_models.rules.vocabulary import make_term

_STATES = {
    "absent": "absent",
    "not_seen": "absent",
    "resolved": "resolved",
    "unassessed": "not_assessed",
    "cannot_exclude": "not_excluded",
}
# What a normal property turns into when it is said to be absent.
_FAILED = {
    "compressible": make_term("sign", "noncompressible", "compressible"),
    "flow": make_term("sign", "no_flow", "flow"),
    "patent": make_term("sign", "occlusion", "patent"),
}
_LONGEST_LIST = 6


def rewrite_earlier(statements: list[Statement], index: int) -> None:
    """Applies a trailing predicate to the list before it, unless it has a subject of its own. Marks it "spent"."""
    trailing = statements[index]
    marks = trailing.marks
    own_subject = "subject" in marks or "calibre" in marks or ("the" in marks and "copula" in marks)
    earlier = statements[index - 1]
    if trailing.joint in ("and", "or") and "the" not in marks and not earlier.places and "verb" not in earlier.marks:
        own_subject = False  # "embolism and aortic dissection are excluded"
        trailing.places.clear()
    # "It is not seen" denies the clot, and "the upper extent is not seen" does not.
    refers_back = "anaphor" in marks and ("the" not in marks or trailing.head.role == "resolved")
    if trailing.joint and own_subject and trailing.joint != "which" and not refers_back:
        return
    state = "resolved" if trailing.head.phrase.startswith("no longer") else _STATES[trailing.head.role]
    in_list = False
    for statement in reversed(statements[max(index - _LONGEST_LIST, 0) : index]):
        head = statement.head
        if head.role == "clear":
            denied = trailing.head.role == "absent" or (trailing.head.role == "not_seen" and head.code == "flow")
            if denied and not trailing.joint and head.code in _FAILED:
                statement.head = _FAILED[head.code]
                statement.marks.add("answered")
                marks.add("spent")
            return
        if not _is_reached(statement, trailing, state, in_list):
            return
        if state == "resolved" and ("known" in marks or "most" in statement.marks):
            statement.marks.add("known")  # "... have resolved, those on the right persist"
            statement.places[:] = [term for term in statement.places if not term.side]
        else:
            statement.state, statement.cue = state, trailing.head
        statement.marks.add("answered")
        if trailing.joint != "which":
            statement.places += trailing.places
        marks.add("spent")
        in_list = in_list or statement.joint in ("and", "or")
        if _begins_the_list(statement, state, in_list):
            return


def _is_reached(statement: Statement, trailing: Statement, state: str, in_list: bool) -> bool:
    head, has_verb = statement.head, "verb" in statement.marks
    if head.kind == "two_way" or head.role in ("limit", "probability") or (in_list and has_verb):
        return False
    contrasted = (
        trailing.joint in ("break", "with")
        or (trailing.joint != "which" and "unknown" in trailing.marks)  # "..., troponin negative"
        or any(term.kind == "place" for term in trailing.places)
    )
    described = (
        has_verb
        or "confirmed" in statement.marks
        or (bool(statement.places) and (contrasted or state == "not_assessed"))
    )
    if state == "resolved" and has_verb and trailing.joint == "and" and "unknown" in trailing.marks:
        return "past" in statement.marks  # "Thrombus is present and the symptoms have resolved"
    if trailing.joint and (statement.state == "absent" or (described and state in ("absent", "not_assessed"))):
        return False  # "Thrombus is seen in the femoral vein, not seen in the popliteal"
    return head.role != "other" or state != "not_assessed" or in_list


def _begins_the_list(statement: Statement, state: str, in_list: bool) -> bool:
    joint = statement.joint
    if joint == "and":
        return "the" in statement.marks or (statement.head.role == "other" and state == "resolved")
    return (
        joint in ("break", "which") or (joint == "comma" and not in_list) or (joint == "with" and state != "resolved")
    )


def share_absence(earlier: Statement, statement: Statement) -> None:
    """In "absence of flow and compressibility", both are absent."""
    listed = statement.joint in ("and", "or", "of") and statement.marks.isdisjoint(("subject", "copula", "comma"))
    if listed and earlier.head.words[0] in ("no", "absence", "loss", "lack") and statement.head.code in _FAILED:
        if statement.head.phrase.endswith(("ity", "flow", "ency")):
            statement.head = _FAILED[statement.head.code]


def apply_exception(before: list[Statement], statement: Statement) -> None:
    """ "All compress except the soleal veins" says that those do not; so does "..., positive on the left"."""
    for earlier in before:
        earlier.marks.add("further")
    if statement.head.role == "nothing" and statement.places:
        if earlier.head.code == "compressible" and not earlier.state:
            statement.head = _FAILED["compressible"]
        elif earlier.head.role == "clot" and earlier.state == "absent":
            statement.head, statement.state = earlier.head, ""


def answer_field(label: Statement, following: Statement | None) -> None:
    """A field's label, "Pulmonary embolism:", asserts nothing until its value does."""
    head, marks = label.head, label.marks
    if head.role == "clear":
        if head.code in _FAILED and (label.state == "absent" or "partly" in marks):
            label.head, label.state = _FAILED[head.code], ""
        return
    if "answered" in marks or label.state in ("absent", "possible"):
        return
    label.state = "query"
    if following is None or head.role != "clot":
        return
    role = following.head.role
    if role in ("clot", "sign"):
        following.marks.add("same")
    elif role == "clear" or following.state == "absent":
        label.state, label.cue = "absent", following.cue or following.head
    elif following.head.code == "nondiagnostic":
        label.state, label.cue = "not_assessed", following.head
