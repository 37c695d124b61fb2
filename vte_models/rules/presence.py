"""Settles each statement's presence. A cue's state is carried left to right, and a trailing one rewrites the past."""

from vte_models.rules.statements import Statement
from vte_models.rules.vocabulary import make_term

_DESCRIBES = frozenset("a small large new multiple single chronic subacute known already seen".split())
_REPORTS = frozenset({"there", "shows", "colon"})
_STILL_THERE = frozenset({"known", "grown"})
_TRAILING = {
    "absent": "absent",
    "not_seen": "absent",
    "resolved": "resolved",
    "unassessed": "not_assessed",
    "cannot_exclude": "not_excluded",
}
_FAILED = {
    "compressible": make_term("sign", "noncompressible", "compressible"),
    "flow": make_term("sign", "no_flow", "flow"),
    "patent": make_term("sign", "occlusion", "patent"),
}
_UNNAMED_FINDINGS = frozenset({"defect", "density", "material", "occlusion", "no_flow", "mismatch"})


def settle(statements: list[Statement]) -> None:
    earlier: Statement | None = None
    for index, statement in enumerate(statements):
        head, marks = statement.head, statement.marks
        if earlier:
            if head.kind == "two_way":
                _rewrite(statements, index)
                earlier = statement
                continue
            if earlier.state and not statement.cue or statement.state == "possible":
                _carry(statements, index)
            if statement.joint in ("link", "versus") or (not statement.joint and head.role == "clot"):
                _explain(earlier, statement)
            if (
                not statement.state
                and head.role == "clot"
                and ("for" in marks or statement.joint in ("", "of", "link"))
            ):
                _qualify(earlier, statement)
            if "except" in marks:
                _except(statements, index)
        if head.role == "clot" or head.role == "sign":
            _place_in_time(statement)
        elif head.role == "other" and earlier and any(term.role == "extend" for term in statement.places):
            _return_extent(statements, index)
        earlier = statement
    for index, statement in enumerate(statements):
        if "label" in statement.marks:
            _answer(statement, statements[index + 1] if index + 1 < len(statements) else None)


def _qualify(earlier: Statement, statement: Statement) -> None:
    """In "inconclusive for embolism" or "low probability of embolism", the clot is only what was looked for."""
    head = earlier.head
    if head.role == "probability":
        statement.state = "query"
    elif head.role == "absent" and "spent" not in earlier.marks and "comma" not in statement.marks:
        statement.state, statement.cue = "absent", head
    elif statement.joint == "link":
        return
    elif head.role == "limit" and not statement.marks & _REPORTS:
        statement.state, statement.cue = "not_assessed", head
    elif head.code == "normal_study" or head.role == "clear" and "for" in statement.marks:
        statement.state, statement.cue = "absent", head


def _carry(statements: list[Statement], index: int) -> None:
    earlier, statement = statements[index - 1], statements[index]
    joint, marks, state = statement.joint, statement.marks, earlier.state
    if not state or joint in ("break", "which") or earlier.head.kind == "two_way" or "answered" in earlier.marks:
        return
    if not marks.isdisjoint(_REPORTS) and "conditional" not in earlier.marks:
        return
    if statement.state and (joint != "link" or "comma" in marks and earlier.head.role == "other"):
        return
    if joint not in ("or", "link", "versus", "of"):
        if state == "possible" and (joint or earlier.head.role != "clot"):
            return
        if _stands_alone(statement, earlier) and not _list_goes_on(statements, index):
            return
    elif joint == "link" and "comma" in marks and earlier.head.role == "other":
        return
    elif joint == "link" and earlier.head.role in ("other", "strain") and state == "absent" and "the" in marks:
        return  # "no strain due to the emboli"
    statement.state, statement.cue = state, earlier.cue
    if "conditional" in earlier.marks:
        marks.add("conditional")


def _stands_alone(statement: Statement, earlier: Statement) -> bool:
    """Whether an item after "no effusion," is described too fully to be one more thing that is absent."""
    marks = statement.marks
    if statement.head.role in ("clear", "limit") or statement.joint == "with" or "copula" in marks:
        return earlier.state != "query" or statement.head.role != "clot" or "copula" in marks or bool(statement.places)
    if not statement.joint and earlier.head.role in ("clot", "sign"):
        return False
    if "verb" in earlier.marks and "verb" in marks:
        return True
    if statement.joint == "comma" and earlier.head.role != "clot" and any(t.kind == "place" for t in statement.places):
        return True
    return not marks.isdisjoint(_DESCRIBES - {"seen"}) or any(term.side for term in statement.places)


def _list_goes_on(statements: list[Statement], index: int) -> bool:
    for later in statements[index + 1 : index + 8]:
        if later.joint != "comma" or later.cue:
            return later.joint == "or" and not statements[index].marks & {"verb"}
    return False


def _rewrite(statements: list[Statement], index: int) -> None:
    """ "... is not seen", "... has resolved": said of the statements before, unless it has a subject of its own."""
    trailing = statements[index]
    own_subject = trailing.joint and ("subject" in trailing.marks or _has_unknown_subject(trailing))
    if own_subject and not (trailing.joint == "which" or "anaphor" in trailing.marks):
        return
    state, in_list = _TRAILING[trailing.head.role], False
    for statement in reversed(statements[max(index - 6, 0) : index]):
        head = statement.head
        if head.role == "clear":
            if state == "absent" and trailing.head.role != "unassessed" and not trailing.joint and head.code in _FAILED:
                if trailing.head.role == "absent" or head.code == "flow":
                    statement.head = _FAILED[head.code]
                    statement.marks.add("answered")
                    trailing.marks.add("spent")
            return
        if (
            head.kind == "two_way"
            or head.role in ("limit", "probability")
            or (trailing.joint and statement.state == "absent")
        ):
            return
        if state in ("absent", "not_assessed") and trailing.joint and "verb" in statement.marks:
            return  # "Thrombus is seen in the femoral vein, not seen in the popliteal"
        if in_list and "verb" in statement.marks:
            return
        if head.role == "other" and state == "not_assessed" and not in_list:
            return
        statement.state, statement.cue = state, trailing.head
        statement.marks.add("answered")
        if trailing.joint != "which":
            statement.places += trailing.places
        trailing.marks.add("spent")
        joint = statement.joint
        in_list = in_list or joint in ("and", "or")
        if (
            joint in ("break", "which")
            or (joint == "comma" and not in_list)
            or (joint == "with" and state != "resolved")
        ):
            return
        if joint == "and" and ("the" in statement.marks or head.role == "other" and state == "resolved"):
            return


def _has_unknown_subject(trailing: Statement) -> bool:
    return "the" in trailing.marks and "copula" in trailing.marks


def _explain(earlier: Statement, statement: Statement) -> None:
    """ "Filling defect, consistent with embolus": two names for one thing, and the second says what it is."""
    first, second = earlier.head, statement.head
    if first.role not in ("clot", "sign"):
        if statement.joint == "versus" and second.role == "clot" and not statement.state:
            statement.state, statement.cue = "possible", statement.cue
        return
    if statement.joint == "versus":
        for each in (earlier, statement):
            each.state = each.state or "possible"
        statement.marks.add("same")
    elif second.role in ("clot", "sign", "mimic"):
        if statement.state in ("absent", "query") and not earlier.state and first.code not in _UNNAMED_FINDINGS:
            return
        statement.marks.add("same")
        if first.code in _UNNAMED_FINDINGS and not earlier.state and statement.state in ("possible", "absent"):
            earlier.state, earlier.cue = statement.state, statement.cue


def _return_extent(statements: list[Statement], index: int) -> None:
    """In "thrombus causing stenosis and extending into the cava", it is the thrombus that extends."""
    places = statements[index].places
    for earlier in reversed(statements[max(index - 3, 0) : index]):
        if earlier.head.role == "clot" and statements[index].head.code != "tumour" and not statements[index].state:
            start = next(at for at, term in enumerate(places) if term.role == "extend")
            earlier.places += places[start:]
            del places[start:]
            return


def _except(statements: list[Statement], index: int) -> None:
    """ "All compress except the soleal veins", with no reason given, says that those do not."""
    earlier, statement = statements[index - 1], statements[index]
    earlier.marks.add("further")
    if statement.head.role == "nothing" and statement.places:
        if earlier.head.code == "compressible" and not earlier.state:
            statement.head = _FAILED["compressible"]
        elif earlier.head.role == "clot" and earlier.state == "absent":
            statement.head = earlier.head


def _place_in_time(statement: Statement) -> None:
    marks = statement.marks
    if statement.state == "historical":
        if not marks.isdisjoint(_STILL_THERE):
            statement.state = ""
    elif not statement.state:
        if "prior" in marks and marks.isdisjoint(("known", "grown", "comparison", "chronic", "new", "there")):
            if "same" in marks:  # "webs, in keeping with prior embolism"
                marks.add("chronic")
            else:
                statement.state = "historical"
        elif "prior_study" in marks and "shows" in marks and marks.isdisjoint(("comparison", "known", "new")):
            statement.state = "historical"
        elif (
            "titled" in marks
            and "seen" not in marks
            and not any(t.kind == "place" and t.role not in ("side", "region", "lung") for t in statement.places)
        ):
            if marks.isdisjoint(("verb", "with", "acute", "chronic", "yes")) and not statement.joint:
                statement.state = "query"
    if "name" in marks or "not_applicable" in marks:
        statement.state = "query"


def _answer(label: Statement, following: Statement | None) -> None:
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
