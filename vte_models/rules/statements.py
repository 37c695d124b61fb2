"""Reads a sentence's terms as statements: each a head (clot, "patent", an effusion) with its places and modifiers."""

from msgspec import Struct

from vte_models.rules.clauses import cut, governs
from vte_models.rules.vocabulary import Term, make_term

_JOINTS = frozenset({"comma", "and", "or", "with", "link", "versus", "which"})
_BETWEEN_PLACES = frozenset({"comma", "and", "or", "in", "of", "extend", "its", "for"})
# The state that a cue puts what follows it in.
_STATES = {
    "no": "absent",
    "not": "absent",
    "absent": "absent",
    "not_seen": "absent",
    "resolved": "resolved",
    "unassessed": "not_assessed",
    "cannot_exclude": "not_excluded",
    "hedge": "possible",
    "query": "query",
    "exclude": "query",
    "history": "historical",
}
_BOUNDARIES = _JOINTS | {"break", "no", "not", "hedge", "colon", "there", "copula", "shows", "resolved"}
_NOTHING = make_term("nothing", "nothing", "")


class Statement(Struct, gc=False):
    head: Term
    places: list[Term]  # in order, with the prepositions and conjunctions between them
    marks: set[str]  # the codes of its modifiers, and grammatical facts such as "verb" and "label"
    joint: str = ""  # what joins it to the statement before
    state: str = ""  # "" until a cue or its neighbours say otherwise, which is to say present
    cue: Term | None = None


def read_statements(terms: list[Term]) -> list[Statement]:
    statements: list[Statement] = []
    earlier: Statement | None = None
    start, follows_clot = 0, False
    for index, term in enumerate(terms):
        if term.kind == "head" or (term.kind == "two_way" and not governs(terms, index, follows_clot)):
            if earlier and start < index:
                run = terms[start:index]
                if (
                    term.code == "finding"
                    and earlier.head.role == "clot"
                    and _BOUNDARIES.isdisjoint([each.role for each in run])
                ):
                    continue  # a noun within the clot's own phrase: "thrombus of a subacute process in ..."
                at = cut(run, term, bool(earlier.places), "verb" in earlier.marks, earlier.head.role == "clear")
                if at:
                    _read_after(earlier, run[:at])
                start += at
            earlier = _read_before(term, terms[start:index])
            statements.append(earlier)
            start, follows_clot = index + 1, follows_clot or term.role == "clot"
    if earlier is None:
        return [_read_before(_NOTHING, terms)]
    if start < len(terms) and (rest := _read_after(earlier, terms[start:])):
        statements.append(_read_before(_NOTHING, rest))
    return statements


def _read_before(head: Term, run: list[Term]) -> Statement:
    places: list[Term] = []
    marks: set[str] = set()
    joint, state, cue, landmark, spent = "", "", None, False, 0
    for term in run:
        kind, role = term.kind, term.role
        if kind == "place":
            if not landmark:
                places.append(term)
        elif kind == "mark":
            marks.add(term.code)
        elif role in _JOINTS and not places and not state:
            joint = role if joint != "break" else joint
            if role == "comma":
                marks.add("comma")
                marks -= {"titled", "prior"}
        elif role == "link":
            if state == "absent" and "comma" in marks:  # "without a signal, in keeping with thrombus"
                state, cue = "", None
        elif role in _BETWEEN_PLACES:
            if places:
                places.append(term)
            elif role == "of" and not joint:
                joint = role
            if role == "for" and not places:
                marks.add("for")
            if role == "comma":
                landmark = False
                marks.add("comma")
                marks -= {"titled", "prior"}
                if (
                    state
                    and (state in ("query", "historical", "not_assessed") or "denied" in marks)
                    and head.role == "clot"
                ):
                    state = "" if "conditional" not in marks else state
        elif role in _STATES:
            if role == "hedge" and not places:
                joint = joint or "link"
            if role == "not" and head.role == "clot" and run[-1] is not term and not _only_marks_after(run, term):
                marks.add("denied")  # "not enlarged", "not thought to be"
            if term.words[0] in ("if", "whether", "should"):
                marks.add("conditional")
            # "No defect suspicious for embolus" stays negative, and "to exclude possible clot" a question.
            if not state or role in ("no", "not_seen", "absent", "cannot_exclude") or state == "historical":
                state, cue = _STATES[role], term
        elif role in ("copula", "shows", "there", "colon", "break"):
            landmark = False
            if role == "break":
                joint, spent = "break", len(places)
                marks = {"except"} if term.code == "except" else set()
            else:
                marks.add(role)
                marks.add("verb")
                marks.discard("titled")
            if role != "copula" and "conditional" not in marks and (role != "shows" or state != "absent"):
                state, cue = "", None
        elif role == "unknown":
            marks.add("unknown")
            if state == "absent" and cue and cue.role == "not":
                marks.add("denied")
        elif role == "prior":
            marks.add("prior_study" if term.code == "study" else term.code)
        elif role == "test":
            marks.add("titled")
        elif role == "landmark":
            landmark = True
        elif role in ("the", "a", "seen", "anaphor", "comparison", "with", "yes"):
            marks.add(role)
        elif role == "aside":
            marks.add(term.code)
    if places:
        marks.add("subject")
        # "The vein is displaced but patent" keeps its subject; a clause with places of its own does not.
        if spent and (
            head.role == "clot" and "shows" not in marks or any(term.kind == "place" for term in places[spent:])
        ):
            del places[:spent]
    return Statement(head, places, marks, joint, state, cue)


def _only_marks_after(run: list[Term], cue: Term) -> bool:
    return all(term.kind != "cue" or term.role == "a" for term in run[run.index(cue) + 1 :])


def _denies(run: list[Term], index: int, marks: set[str]) -> bool:
    """Whether "... was not <a verb that the dictionary lacks>" denies the head, as it does unless that is "the" clot."""
    if run[index].role != "not" or not marks.isdisjoint(("the", "seen", "there", "shows")):
        return False
    after = [term.role for term in run[index + 1 : index + 3]]
    before = {term.role for term in run[:index]}
    bare_verb = after[0] in ("unknown", "copula") and after[1:] in ([], ["comma"], ["break"], ["in"])
    return bare_verb and before.isdisjoint(("which", "and", "comma", "with"))


def _read_after(statement: Statement, run: list[Term]) -> list[Term]:
    """Gives a statement the terms after its head. Returns those past the end of its clause."""
    places, marks = statement.places, statement.marks
    if run[0].role in ("label", "test") and statement.head.role == "clot":
        marks.add("name")  # "PE protocol", "DVT clinic"
    if places:
        places.append(_NOTHING)
    landmark = False
    for index, term in enumerate(run):
        kind, role = term.kind, term.role
        if kind == "place":
            if not landmark:
                places.append(term)
                if "label" in marks:
                    marks.add("answered")
        elif kind == "mark":
            if not landmark or role == "time":
                marks.add(term.code)
            if "label" in marks and term.code != "not_applicable":
                marks.add("answered")
        elif role in _BETWEEN_PLACES:
            if landmark and (
                role == "extend" or role == "in" and "excepted" not in marks and run[index - 1].role != "landmark"
            ):
                landmark = False
            places.append(term)
        elif role == "unknown" or role == "the":
            continue
        elif role == "break":
            if term.code == "except" or any(later.role in ("copula", "not", "no") for later in run[index:]):
                return run[index:]
        elif role == "copula" or role == "shows":
            marks.add("verb")
        elif role == "seen" or role == "yes":
            marks.add("answered" if "label" in marks else "seen")
        elif role == "colon" or (term.words == ("?",) and run[index + 1 :]):
            if "verb" not in marks:
                marks.add("label")
        elif role == "no" or role == "not":
            if (
                index + 1 == len(run)
                or (run[index - 1].role in ("colon", "hedge") and index)
                or _denies(run, index, marks)
            ):
                statement.state, statement.cue = "absent", term
                marks.add("answered")
            elif run[index + 1].kind == "mark":  # "not occlusive", "not acute"
                run[index + 1] = _NOTHING
            else:
                marks.add("excepted")
                landmark = True
        elif role == "landmark":
            landmark = True
            if term.words[0] in ("not", "no", "without", "sparing"):
                marks.add("excepted")
        elif role == "hedge":
            # "Thrombus, probably chronic" doubts the age and not the thrombus.
            if not statement.state and all(
                later.role in ("seen", "comma", "in", "test") for later in run[index + 1 : index + 2]
            ):
                statement.state, statement.cue = "possible", term
        elif role == "exclude" and term.code == "excluded":
            statement.state, statement.cue = "absent", term
        elif role == "partly" and "label" in marks:
            marks.add("partly")
        elif role == "history" and term.words[-1] == "past":
            statement.state, statement.cue = "historical", term
        elif role == "prior":
            marks.add("already" if "seen" in marks and term.code != "dated" else "dated")
        elif role == "aside":
            marks.add(term.code)
    return []
