"""Settles each statement's presence: a cue's state is carried left to right until something ends it."""

from vte_models.rules.statement import Statement
from vte_models.rules.trailing import answer_field, apply_exception, rewrite_earlier, share_absence

_DESCRIBES = frozenset("a small large new multiple single chronic subacute known already".split())
_REPORTS = frozenset({"there", "shows", "colon"})
_NOT_PAST = frozenset({"known", "grown", "comparison", "chronic", "new", "there"})
_OBSERVED = frozenset({"seen", "acute", "chronic", "yes", "a", "large", "small", "multiple"})
_MORE_THAN_A_TITLE = _OBSERVED | {"verb", "with"}
_UNNAMED = frozenset({"defect", "density", "material", "occlusion", "no_flow", "mismatch"})
_OUT_OF_THE_PRESENT = frozenset({"past", "after", "prior", "prior_study", "titled", "name", "not_applicable"})


def settle(statements: list[Statement]) -> None:
    earlier: Statement | None = None
    fields = []
    for index, statement in enumerate(statements):
        role, marks = statement.head.role, statement.marks
        if "label" in marks:
            fields.append(index)
        if earlier is None:
            pass
        elif statement.head.kind == "two_way":
            rewrite_earlier(statements, index)
        else:
            if earlier.state and (not statement.cue or statement.state == "possible"):
                _carry(statements, index)
            if statement.joint in ("link", "versus") or (not statement.joint and role == "clot"):
                _rename(earlier, statement)
            if role == "clot" and not statement.state and ("for" in marks or statement.joint in ("", "of", "link")):
                _qualify(earlier, statement)
            elif (
                role == "clot" and not statement.state and statement.joint == "or" and earlier.head.words[:1] == ("no",)
            ):
                statement.state, statement.cue = "absent", earlier.head  # "no flow or thrombus"
            elif role == "other" and statement.places:
                _return_extent(statements, index)
            elif role == "clear" and earlier.head.role == "sign":
                share_absence(earlier, statement)
            if "except" in marks or (role == "nothing" and "yes" in marks):
                apply_exception(statements[max(index - 2, 0) : index], statement)
        if (role == "clot" or role == "sign") and (statement.state or not marks.isdisjoint(_OUT_OF_THE_PRESENT)):
            _place_in_time(statement)
        earlier = statement
    for index in fields:
        answer_field(statements[index], statements[index + 1] if index + 1 < len(statements) else None)


def _carry(statements: list[Statement], index: int) -> None:
    earlier, statement = statements[index - 1], statements[index]
    joint, marks, state = statement.joint, statement.marks, earlier.state
    if "conditional" in earlier.marks and joint != "break":  # all that follows "if" is a plan
        statement.state, statement.cue = state, earlier.cue
        marks.add("conditional")
        return
    if joint in ("break", "which") or earlier.head.kind == "two_way" or "answered" in earlier.marks:
        return
    if not marks.isdisjoint(_REPORTS):
        return
    if joint == "link":
        if earlier.head.role in ("other", "strain") and ("comma" in marks or "the" in marks):
            return  # "no strain due to the emboli"
    elif statement.state:  # "no effusion, suspicious nodule or embolus"
        if state != "absent" or not (joint == "or" or (joint == "comma" and _list_goes_on(statements, index))):
            return
    elif joint not in ("or", "versus", "of"):
        if state == "possible" and (joint or earlier.head.role != "clot"):
            return
        if _stands_alone(statements, index) and not _list_goes_on(statements, index):
            return
    statement.state, statement.cue = state, earlier.cue


def _stands_alone(statements: list[Statement], index: int) -> bool:
    """Whether an item after "no effusion," is described too fully to be one more thing that is absent."""
    earlier, statement = statements[index - 1], statements[index]
    marks, role = statement.marks, statement.head.role
    if "copula" in marks or role == "clear" or role == "limit":
        return True
    if earlier.state == "historical" and statement.joint == "and" and earlier.head.role == "other" and "the" in marks:
        return False
    if statement.joint == "with":
        return earlier.state != "query" or role != "clot" or bool(statement.places)
    if not statement.joint and earlier.head.role in ("clot", "sign"):
        return False
    if earlier.head.role == "strain" and not statement.joint and "in" in marks:
        return True
    if ("verb" in earlier.marks and "verb" in marks) or (not statement.joint and "in" in marks and "the" in marks):
        return True
    if statement.joint == "comma" and (earlier.head.role != "clot" or earlier.places):
        if role == "other" and ("unknown" in marks or statement.places):
            return True
        renaming = [later for later in statements[index + 1 : index + 2] if later.joint in ("", "link", "of")]
        if any(term.kind == "place" for each in (statement, *renaming) for term in each.places):
            return True
    described = marks & _DESCRIBES
    if statement.joint == "and" and earlier.head.role == role == "clot" and earlier.cued_by("resolution"):
        return bool(described) or "verb" in marks  # "resolution of the atrial thrombus and right lower lobe embolus"
    return bool(described - {"a"} if earlier.state == "historical" else described) or any(
        term.side for term in statement.places
    )


def _list_goes_on(statements: list[Statement], index: int) -> bool:
    for later in statements[index + 1 : index + 8]:
        if later.joint != "comma" or (later.cue and later.state != "possible"):
            return later.joint == "or" and "verb" not in statements[index].marks
    return False


def _rename(earlier: Statement, statement: Statement) -> None:
    """ "Filling defect, consistent with embolus": two names for one thing, and the second says how sure it is."""
    first, second = earlier.head, statement.head
    if statement.joint == "versus":
        for each in (earlier, statement):
            if each.head.role in ("clot", "sign"):
                each.state = each.state or "possible"
        statement.marks.add("same")
    elif first.role in ("clot", "sign") and second.role in ("clot", "sign", "mimic"):
        if first.code == "scar" and not statement.joint:  # "recanalised thrombosis"
            statement.marks.add("chronic")
        if first.code not in _UNNAMED:
            if statement.state in ("absent", "query") and not earlier.state:
                return
        elif not earlier.state and statement.state in ("possible", "absent"):
            earlier.state, earlier.cue = statement.state, statement.cue
        statement.marks.add("same")


def _qualify(earlier: Statement, statement: Statement) -> None:
    """In "inconclusive for embolism" or "low probability of embolism", the clot is only what was looked for."""
    head, marks = earlier.head, statement.marks
    if head.role == "probability":
        statement.state = "query"
        earlier.places += statement.places
    elif head.role == "absent" and "spent" not in earlier.marks and "comma" not in marks:
        statement.state, statement.cue = "absent", head
    elif statement.joint == "link":
        return
    elif head.role == "limit" and marks.isdisjoint(_REPORTS) and "comma" not in marks and "granted" not in marks:
        statement.state, statement.cue = "not_assessed", head
    elif head.code == "normal_study" or (head.role == "clear" and "for" in marks):
        statement.state, statement.cue = "absent", head


def _return_extent(statements: list[Statement], index: int) -> None:
    """In "thrombus causing stenosis and extending into the cava", it is the thrombus that extends."""
    other = statements[index]
    roles = [term.role for term in other.places]
    if "extend" in roles and other.head.code != "tumour" and not other.state:
        for earlier in reversed(statements[max(index - 3, 0) : index]):
            if earlier.head.role == "clot":
                start = roles.index("extend")
                earlier.places += other.places[start:]
                del other.places[start:]
                return


def _of_an_earlier_exam(marks: set[str]) -> bool:
    shown_then = "prior_study" in marks and "shows" in marks and marks.isdisjoint(("comparison", "comma"))
    return "answered" not in marks and (shown_then or ("past" in marks and "dated" in marks))


def _place_in_time(statement: Statement) -> None:
    """Sets aside a clot of the past, and one that is only part of a name: "CT pulmonary embolism", "DVT clinic"."""
    marks = statement.marks
    if ("name" in marks and "yes" not in marks) or "not_applicable" in marks:
        statement.state = "query"
    elif statement.state == "query":
        # "Evaluation for embolism is positive", "treatment is advised for the acute embolus"
        if "conditional" not in marks and ("confirmed" in marks or ("the" in marks and "acute" in marks)):
            statement.state = ""
    elif statement.state == "historical":
        if "known" in marks or "grown" in marks:
            statement.state = ""
    elif statement.state:
        if statement.state == "possible" and "confirmed" in marks and statement.cued_by("suspected", "suspicion of"):
            statement.end_cue()
        elif statement.state == "possible" and "prior_study" in marks and "comparison" not in marks:
            statement.state = "historical"
        elif statement.state == "absent" and _of_an_earlier_exam(marks):
            statement.state = "query"  # what was not there then says nothing of now
    elif ("prior" in marks or "after" in marks) and marks.isdisjoint(_NOT_PAST):
        if "same" in marks:  # "webs, in keeping with prior embolism"
            marks.add("chronic")
        else:
            statement.state = "historical"
    elif (
        "prior_study" in marks
        and not marks.isdisjoint(("shows", "past"))
        and marks.isdisjoint(("comparison", "known", "new"))
    ):
        statement.state = "historical"
    elif "past" in marks and ("dated" in marks or "already" in marks) and marks.isdisjoint(_NOT_PAST):
        statement.state = "historical"  # "was thrombosed on the first scan"
    elif (
        "titled" in marks
        and not statement.joint
        and marks.isdisjoint(_OBSERVED if "for" in marks else _MORE_THAN_A_TITLE)
    ):
        # A scan for DVT has a side and a limb in its name. One for embolism has none.
        in_names = ("region", "lung") if statement.head.code == "pe" else ("side", "region", "lung")
        placed = any(term.kind == "place" and term.role not in in_names for term in statement.places)
        if not placed or ("for" in marks and statement.places[0].role != "in"):
            statement.state = "query"
