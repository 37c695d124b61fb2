"""Reads the terms before a head: its subject, its modifiers, and the cues that bear on its presence."""

from vte_models.rules.statement import AGES, BETWEEN_PLACES, NOTHING, Statement
from vte_models.rules.vocabulary import Term

_JOINTS = frozenset({"comma", "and", "or", "with", "link", "versus", "which"})
_VERBS = frozenset({"copula", "shows", "there", "colon"})
_NOTED = frozenset({"the", "a", "seen", "anaphor", "comparison", "with", "yes"})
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
_INSTEAD_OF = ("rather than", "not", "as opposed to")
_ENDED_BY_ARTICLE = {"comma": "without", "and": "no"}
_SPREAD = frozenset({"extension", "propagation"})
_ENDED_BY_COMMA = frozenset({"query", "historical", "not_assessed"})


def read_before(head: Term, run: list[Term]) -> Statement:
    statement = Statement(head, [], set())
    places, marks = statement.places, statement.marks
    landmark, before_break, previous = False, 0, NOTHING
    for term in run:
        kind, role = term.kind, term.role
        if kind == "place":
            # In "CT for suspected dissection shows emboli", what was looked for is not where they are.
            if not landmark and not (role == "elsewhere" and statement.state == "query"):
                places.append(term)
        elif role == "unknown":
            marks.add(role)
            marks.discard("after")  # "after embolism" looks back; "after contrast, embolism" does not
            if places and places[-1].code == "inner":  # "central clearing" names no level
                places.pop()
        elif kind == "mark":
            if role == "age" and previous.phrase in _INSTEAD_OF and not marks.isdisjoint(AGES):
                statement.end_cue()  # "chronic rather than acute" denies only the age
            elif term.code == "grown" and statement.state == "historical":
                pass  # "history of recurrent embolism"
            elif term.code != "calibre" or not statement.drop_measured():
                marks.add(term.code)
        elif role in _JOINTS or role in BETWEEN_PLACES:
            if statement.state and _ends_cue(statement, previous, term):
                statement.end_cue()
            _join(statement, term)
            if role == "comma":
                landmark, before_break = False, len(places) if "copula" in marks else before_break
        elif role in _NOTED:
            # In "below the node the vein is ...", the second "the" ends the landmark.
            landmark = landmark and not (role == "the" and previous.role != "landmark")
            if role == "the" and previous.role == "unknown" and statement.cued_by("without"):
                statement.end_cue()
            elif role == "a" and "a" not in marks and statement.cued_by(_ENDED_BY_ARTICLE.get(previous.role, "")):
                statement.end_cue()  # "no dissection and a large embolus"
                places.clear()
            elif role == "a" and previous.role == "seen" and statement.state == "query":
                statement.end_cue()  # "a search for the source found a thrombus"
            marks.add(role)
        elif role in _STATES:
            _take_cue(statement, term)
        elif role in _VERBS:
            landmark = False
            marks.update((role, "verb", term.code))
            marks.difference_update(("titled", "after"))
            inverted = previous.role == "comma" and head.role == "clot"  # "Not suspected clinically, are emboli in ..."
            if (role != "copula" or inverted) and "conditional" not in marks and not _none_shows(statement, role):
                statement.end_cue()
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
    if statement.state in ("query", "absent") and head.role == "clot":
        _take_for_granted(statement, run)
    if places:
        marks.add("subject")
        if before_break:
            _drop_places_before_break(statement, before_break)
    return statement


def _take_for_granted(statement: Statement, run: list[Term]) -> None:
    """Advice on "the left lobar embolus", and "no extension of the known thrombosis", both say that there is one."""
    cue, start = statement.cue, len(run)
    if cue is None or (cue.role != "query" and cue.code != "spared"):
        return
    while start and run[start - 1].kind in ("place", "mark"):
        start -= 1
    own = [term for term in run[start:] if term.kind == "place"]
    placed = any(term.role not in ("side", "region") for term in own)
    if cue.role == "query":
        if placed and run[start - 1].phrase == "the" and any(term.side for term in own):
            statement.end_cue()
            statement.marks.add("granted")
    elif cue.words[-1] == "the" or (not _SPREAD.isdisjoint(cue.words) and (placed or "already" in statement.marks)):
        if all(term.role in ("of", "the") for term in run[run.index(cue) + 1 : start]):
            statement.end_cue()
            statement.places[:] = own
            statement.marks.update(("granted",) if _SPREAD.isdisjoint(cue.words) else ("known", "contained"))


def _ends_cue(statement: Statement, previous: Term, joint: Term) -> bool:
    """ "The vein does not, and ...", "no reaction was seen and ...", "without risk factors, presenting with ..." """
    placed_cause = joint.code == "cause" and previous.kind == "place"
    if (
        placed_cause
        or (previous.role == "not" and joint.role != "of")
        or (previous.role == "seen" and joint.role in ("and", "comma"))
    ):
        return statement.state == "absent"
    return (
        joint.role == "with"
        and previous.role == "unknown"
        and (statement.state == "absent" or statement.cued_by("for"))
    )


def _none_shows(statement: Statement, role: str) -> bool:
    """ "No vein shows thrombus" is negative, and "CT without contrast shows thrombus" is not."""
    return role == "shows" and statement.state == "absent" and not statement.cued_by("without")


def _join(statement: Statement, term: Term) -> None:
    role, marks, state = term.role, statement.marks, statement.state
    if "performed" in marks and (role == "for" or role == "link") and "shows" not in marks and not state:
        statement.state, statement.cue = "query", term
    if statement.places and role == "and" and statement.places[-1].phrase == "dissection":
        statement.places.clear()  # a finding of its own here, and no place for clot
    if statement.places:
        if role in BETWEEN_PLACES:
            statement.places.append(term)
        if role == "or" and statement.joint == "comma":
            statement.joint = role
    elif role == "for" or (role == "in" and "unknown" not in marks):
        marks.add(role)
    elif not state and statement.joint != "break" and (role in _JOINTS or (role == "of" and not statement.joint)):
        statement.joint = role
    if role == "which" and statement.places:
        marks.add(role)
    if role == "which" and "comparison" in marks:  # "compared with the scan of May, in which ..."
        marks.add("prior_study")
        marks.discard("comparison")
    elif role == "comma":
        marks.add(role)
        marks.difference_update(("titled", "prior", "after"))
        if state and "conditional" not in marks and statement.head.role == "clot" and _ends_at_comma(statement):
            statement.end_cue()
    elif role == "link" and "comma" in marks and statement.cued_by("without"):
        statement.end_cue()  # "without a signal, in keeping with thrombus"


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
    if (
        not statement.state
        or cue.role in _OVERRIDING
        or (statement.state in ("historical", "possible") and cue.role != "hedge")
    ):
        statement.state, statement.cue = _STATES[cue.role], cue
        if cue.role == "no" or cue.role == "not":
            statement.marks.discard("comma")
            statement.marks.discard("unknown")


def _drop_places_before_break(statement: Statement, count: int) -> None:
    """ "The vein is displaced but patent" keeps its subject; a clause about other places or a new clot does not."""
    places = statement.places
    new_clot = statement.joint == "break" and statement.head.role == "clot" and not statement.needs_earlier_subject()
    if new_clot or any(term.kind == "place" and term.code != "inner" for term in places[count:]):
        del places[: count - 1 if places[count - 1].role == "side" else count]  # "on the right, however, ..."
