"""Reads the terms on either side of a head: its places, its modifiers, and the cues that bear on its presence."""

from msgspec import Struct

from vte_models.rules.vocabulary import VEINS, Term, make_term

# The head of a statement that has none, and the mark of the head's position in a list of places.
NOTHING = make_term("nothing", "nothing", "")

_JOINTS = frozenset({"comma", "and", "or", "with", "link", "versus", "which"})
_BETWEEN_PLACES = frozenset({"comma", "and", "or", "in", "of", "extend", "for"})
_VERBS = frozenset({"copula", "shows", "there", "colon"})
_NOTED = frozenset({"the", "a", "seen", "anaphor", "comparison", "with", "yes"})
_AGES = frozenset({"acute", "subacute", "chronic"})
_VESSELS = VEINS | {"pulmonary_artery", "elsewhere"}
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
# "No defect suspicious for embolus" stays negative and "to exclude possible clot" a question: only these take over.
_OVERRIDING = frozenset({"no", "not_seen", "absent", "cannot_exclude"})
_ENDED_BY_COMMA = frozenset({"query", "historical", "not_assessed"})


class Statement(Struct, gc=False):
    """A head with all that is said of it.

    `marks` holds its modifiers' codes ("acute", "known", "further") and these facts of grammar:
    the roles of `_NOTED` and `_VERBS`; "verb" (any verb) and "past" (its tense); "subject" (its places came first); "unknown" (words were not
    understood); "titled" (it follows an exam's name); "conditional"; "for"; "label" (it is a field's name) and
    "answered" (the field has a value); "name" ("PE protocol"); "confirmed" (a "yes" follows); "sited" (it is in some unknown place); "same" (it renames the statement before).
    """

    head: Term
    places: list[Term]  # in order, with the prepositions and conjunctions between them
    marks: set[str]
    joint: str = ""  # what joins it to the statement before
    state: str = ""  # "" until a cue or its neighbours say otherwise, which is to say present
    cue: Term | None = None


def read_before(head: Term, run: list[Term]) -> Statement:
    statement = Statement(head, [], set())
    places, marks = statement.places, statement.marks
    landmark, before_break, previous = False, 0, NOTHING
    for term in run:
        kind, role = term.kind, term.role
        if kind == "place":
            if not landmark:
                places.append(term)
        elif role == "unknown":
            marks.add(role)
            marks.discard("after")  # "after embolism" looks back; "after contrast, embolism" does not
            if places and places[-1].code == "inner":  # "central clearing" names no level
                places.pop()
        elif kind == "mark":
            if (
                role == "age"
                and previous.phrase in ("rather than", "not", "as opposed to")
                and not marks.isdisjoint(_AGES)
            ):
                statement.state, statement.cue = "", None  # "chronic rather than acute" denies only the age
            elif term.code != "calibre" or not _drop_measured(statement):
                marks.add(term.code)
        elif role in _JOINTS or role in _BETWEEN_PLACES:
            if statement.state and _ends_cue(statement, previous, term):
                statement.state, statement.cue = "", None
            _join(statement, term)
            if role == "comma":
                landmark, before_break = False, len(places) if "copula" in marks else before_break
        elif role in _NOTED:
            # In "below the node the vein is ...", the second "the" ends the landmark.
            landmark = landmark and not (role == "the" and previous.role != "landmark")
            if role == "the" and previous.role == "unknown" and statement.cue and statement.cue.phrase == "without":
                statement.state, statement.cue = "", None
            marks.add(role)
        elif role in _STATES:
            _take_cue(statement, term)
        elif role in _VERBS:
            landmark = False
            marks.update((role, "verb", term.code))
            marks.difference_update(("titled", "after"))
            if role != "copula" and "conditional" not in marks and not _none_shows(statement, role):
                statement.state, statement.cue = "", None
        elif role == "test":
            marks.add("titled")
            marks.discard("after")
            if previous.role == "elsewhere" and places:  # "endobronchial ultrasound" is no place
                places.pop()
        elif role == "break":
            statement.joint, statement.state, statement.cue = "break", "", None
            landmark, before_break = False, len(places)
            marks.clear()
            marks.add(term.code)
        elif role == "prior" or role == "aside":
            marks.add(term.code)
        elif role == "landmark" and term.code != "length":
            landmark = True
            if term.words[0] in ("no", "not", "without"):  # "no occluding thrombus", "no extension of thrombus"
                statement.state, statement.cue = "absent", term
        previous = term
    if places:
        marks.add("subject")
        if before_break:
            _drop_places_before_break(statement, before_break)
    return statement


def _ends_cue(statement: Statement, previous: Term, joint: Term) -> bool:
    """ "The vein does not, and ...", "no reaction was seen and ...", "without risk factors, presenting with ..." """
    if previous.role == "not" or (previous.role == "seen" and joint.role in ("and", "comma")):
        return statement.state == "absent"
    by_for = statement.cue is not None and statement.cue.role == "for"
    return joint.role == "with" and previous.role == "unknown" and (statement.state == "absent" or by_for)


def _none_shows(statement: Statement, role: str) -> bool:
    """ "No vein shows thrombus" is negative, and "CT without contrast shows thrombus" is not."""
    return (
        role == "shows"
        and statement.cue is not None
        and statement.state == "absent"
        and statement.cue.phrase != "without"
    )


def _join(statement: Statement, term: Term) -> None:
    role, marks, state = term.role, statement.marks, statement.state
    if "performed" in marks and (role == "for" or role == "link") and "shows" not in marks and not state:
        statement.state, statement.cue = "query", term
    if statement.places:
        if role in _BETWEEN_PLACES:
            statement.places.append(term)
        if role == "or" and statement.joint == "comma":
            statement.joint = role
    elif role == "for":
        marks.add(role)
    elif not state and statement.joint != "break" and (role in _JOINTS or (role == "of" and not statement.joint)):
        statement.joint = role
    if role == "comma":
        marks.add(role)
        marks.difference_update(("titled", "prior", "after"))
        if state and "conditional" not in marks and statement.head.role == "clot" and _ends_at_comma(statement):
            statement.state, statement.cue = "", None
    elif (
        role == "link" and "comma" in marks and statement.cue and statement.cue.phrase == "without"
    ):  # "without a signal, in keeping with thrombus"
        statement.state, statement.cue = "", None


def _ends_at_comma(statement: Statement) -> bool:
    """ "No" runs on through a list. "Not enlarged," and "absence of the cava," have had their say."""
    cue, marks = statement.cue, statement.marks
    if statement.state in _ENDED_BY_COMMA or cue is None:
        return True
    return (cue.role == "not" and "unknown" in marks) or (cue.words[0] == "absence" and "the" in marks)


def _take_cue(statement: Statement, cue: Term) -> None:
    if cue.role == "hedge" and not statement.places:
        statement.joint = statement.joint or "link"
    elif cue.code == "conditional":
        statement.marks.add(cue.code)
    if not statement.state or cue.role in _OVERRIDING or (statement.state == "historical" and cue.role != "hedge"):
        statement.state, statement.cue = _STATES[cue.role], cue
        if cue.role == "no" or cue.role == "not":
            statement.marks.difference_update(("comma", "unknown"))


def _drop_places_before_break(statement: Statement, count: int) -> None:
    """ "The vein is displaced but patent" keeps its subject; a clause about other places or a new clot does not."""
    places = statement.places
    new_clot = (
        statement.joint == "break"
        and statement.head.role == "clot"
        and "shows" not in statement.marks
        and statement.head.phrase != "thrombosed"
    )
    if new_clot or any(term.kind == "place" for term in places[count:]):
        del places[: count - 1 if places[count - 1].role == "side" else count]  # "on the right, however, ..."


def read_after(statement: Statement, run: list[Term]) -> list[Term]:
    """Gives a statement the terms after its head. Returns those past the end of its clause."""
    places, marks = statement.places, statement.marks
    if statement.head.role == "clot":
        if run[0].role == "label" or run[0].role == "test":
            marks.add("name")
        if places and places[-1].role == "comma":
            _drop_earlier_clause(places, run)
    if places:
        places.append(NOTHING)
    passed_over = ""  # "landmark" or "spared", while the places named hold no clot
    for index, term in enumerate(run):
        kind, role = term.kind, term.role
        if role == "the":
            continue
        if role == "unknown" or kind == "head":
            if places and places[-1].role == "in":
                marks.add("sited")
            continue
        if kind == "place" or kind == "mark":
            if "label" in marks:
                marks.add("answered")
            if kind == "mark":
                if term.code == "known" or term.code == "smaller":  # before the head, "smaller" only gives a size
                    marks.add("known")
                elif not passed_over and (term.code != "calibre" or not _drop_measured(statement)):
                    marks.add(term.code)
            elif not passed_over:
                places.append(term)
        elif role in _BETWEEN_PLACES:
            if role == "extend" or (passed_over == "landmark" and role == "in" and run[index - 1].role != "landmark"):
                passed_over = ""
            elif term.phrase == "at the level of" and any(place.role == "elsewhere" for place in places[-4:]):
                passed_over = "landmark"
            if term.code == "verb":
                marks.add("verb")
            places.append(term)
        elif role == "copula" or role == "shows":
            if role == "shows" and statement.state == "historical":
                return run[index:]
            marks.add("verb")
            if term.code == "past":
                marks.add("past")
        elif role == "yes" and statement.state == "absent" and run[index - 1].role in ("comma", "and", "break"):
            return run[index:]
        elif role == "seen" or role == "yes":
            marks.add("answered" if "label" in marks else "seen")
            if role == "yes":
                marks.add("confirmed")
        elif role == "landmark":
            # "Within 2 cm of the junction" is a distance, and "the last 2 cm of the vein" a length.
            if term.code != "length":
                passed_over = term.code
            elif any(earlier.phrase in ("within", "to") for earlier in run[max(index - 2, 0) : index]):
                passed_over = "landmark"
        elif role == "break":
            if term.code == "except" or any(later.role in ("copula", "not", "no") for later in run[index : index + 12]):
                return run[index:]
        elif role == "no" or role == "not":
            if _denies(run, index, marks):
                # "Evaluation for embolism could not be made" denies the evaluation.
                asked = statement.state == "query" and role == "not"
                statement.state, statement.cue = "not_assessed" if asked else "absent", term
                marks.add("answered")
            elif index + 1 < len(run) and run[index + 1].kind == "mark":  # "not occlusive", "no proximal propagation"
                for later in range(index + 1, len(run)):
                    if run[later].kind != "mark":
                        break
                    run[later] = NOTHING
            else:
                passed_over = "spared"
        else:
            _read_trailing_cue(statement, term, run[index + 1] if index + 1 < len(run) else None)
    return []


def _read_trailing_cue(statement: Statement, term: Term, following: Term | None) -> None:
    role, marks = term.role, statement.marks
    if role == "colon" or (term.phrase == "?" and following):
        if "verb" not in marks:
            marks.add("label")
    elif role == "hedge":
        # "Thrombus, probably chronic" doubts the age and not the thrombus.
        if not statement.state and (following is None or following.role in ("seen", "comma", "in", "test")):
            statement.state, statement.cue = "possible", term
    elif role == "history" and term.code == "past":
        statement.state, statement.cue = "historical", term
    elif role == "prior" and term.code != "after":
        if term.code == "dated" or "seen" not in marks:
            if term.code != "prior" or following is None:  # not "at the site of a previous cannula"
                marks.add("dated")
        else:
            marks.add("already")
    elif role == "aside" or (role == "partly" and "label" in marks):
        marks.add(term.code)


def _drop_measured(statement: Statement) -> bool:
    """In "segmental emboli, pulmonary trunk 28 mm", the trunk is named only to be measured."""
    places = statement.places
    if statement.head.role != "clot" or not places or places[-1].role != "pulmonary_artery":
        return False
    if len(places) > 1 and places[-2].role != "comma":
        return False
    places.pop()
    return True


def _drop_earlier_clause(places: list[Term], after: list[Term]) -> None:
    """In "the trunk is 27 mm, defect in the lobar artery", the vessel before the comma is another statement's."""
    first = next((term for term in after if term.role in ("in", "of", "extend")), None)
    if first and first.role != "extend" and any(term.role in _VESSELS for term in after):
        places[:] = [term for term in places if term.role not in _VESSELS]


def _denies(run: list[Term], index: int, marks: set[str]) -> bool:
    """Whether a "no" or "not" after the head denies it: "embolism: no", "thrombosis does not emerge"."""
    if index > 0 and run[index - 1].role in ("colon", "hedge"):
        return True
    if index + 1 == len(run):
        return run[index].role == "no" or index == 0 or run[index - 1].role != "comma"
    if run[index].role != "not" or not marks.isdisjoint(("the", "seen", "there", "shows")):
        return False
    after = [term.role for term in run[index + 1 : index + 3]]
    bare_verb = after[0] in ("unknown", "copula") and after[1:] in ([], ["comma"], ["break"], ["in"])
    return bare_verb and not any(term.role in ("which", "and", "comma", "with") for term in run[:index][-30:])
