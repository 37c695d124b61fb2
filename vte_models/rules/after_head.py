"""Reads the terms after a head: where it lies, what it is like, and any word that denies or doubts it."""

from vte_models.rules.statement import BETWEEN_PLACES, NOTHING, Statement
from vte_models.rules.vocabulary import VEINS, Term

_VESSELS = VEINS | {"pulmonary_artery", "elsewhere"}


def read_after(statement: Statement, run: list[Term]) -> list[Term]:
    """Gives a statement the terms after its head. Returns those past the end of its clause."""
    places, marks = statement.places, statement.marks
    if statement.head.role == "clot":
        if run[0].role == "label" or run[0].role == "test":
            marks.add("name")
        if places and places[-1].role == "comma" and "in" not in marks and "which" not in marks:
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
                if term.code == "smaller" and index + 1 < len(run) and run[index + 1].kind == "place":
                    continue  # "into the smaller branches"
                if term.code == "known" or term.code == "smaller":  # before the head, "smaller" only gives a size
                    marks.add("known")
                elif role == "age" and _describes_something_else(run, index):
                    continue
                elif not passed_over and (term.code != "calibre" or not statement.drop_measured()):
                    marks.add(term.code)
            elif not passed_over:
                places.append(term)
        elif role in BETWEEN_PLACES:
            if role == "extend" and "contained" in marks:
                passed_over = "spared"
            elif role == "extend" or (passed_over == "landmark" and role == "in" and run[index - 1].role != "landmark"):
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
            if role == "yes" or term.code == "confirmed":
                marks.add("confirmed")
        elif role == "landmark":
            passed_over = _landmark(run, index) or passed_over
        elif role == "break":
            if term.code == "except" or any(later.role in ("copula", "not", "no") for later in run[index : index + 12]):
                return run[index:]
        elif role == "with" and "patient" in term.words:
            break  # the rest is about the patient
        elif role == "no" or role == "not":
            passed_over = _read_negation(statement, run, index) or passed_over
        else:
            _read_trailing_cue(statement, term, run[index + 1] if index + 1 < len(run) else None)
    if passed_over == "landmark":
        marks.add("beside")
    return []


def _describes_something_else(run: list[Term], index: int) -> bool:
    """ "Embolism with chronic obstructive disease" gives the age of a thing that the dictionary lacks."""
    follows = index > 0 and run[index - 1].role in ("with", "and", "comma", "a")
    return follows and index + 1 < len(run) and run[index + 1].role == "unknown"


def _landmark(run: list[Term], index: int) -> str:
    """ "Within 2 cm of the junction" is a distance, and "the last 2 cm of the vein" a length."""
    if run[index].code != "length":
        return run[index].code
    return "landmark" if any(earlier.phrase in ("within", "to") for earlier in run[max(index - 2, 0) : index]) else ""


def _read_negation(statement: Statement, run: list[Term], index: int) -> str:
    """A "no" or "not" denies the head, or the modifiers after it, or else it spares the places after it."""
    if _denies(run, index, statement.marks):
        # "Evaluation for embolism could not be made" denies the evaluation.
        asked = statement.state == "query" and run[index].role == "not"
        statement.state, statement.cue = "not_assessed" if asked else "absent", run[index]
        statement.marks.add("answered")
        return ""
    later = index + 1
    while later < len(run) and run[later].kind == "mark":  # "not occlusive", "no proximal propagation"
        run[later] = NOTHING
        later += 1
    return "spared" if later == index + 1 else ""


def _read_trailing_cue(statement: Statement, term: Term, following: Term | None) -> None:
    role, marks = term.role, statement.marks
    if role == "colon" or (term.phrase == "?" and following):
        if "verb" not in marks:
            marks.add("label")
    elif role == "hedge":
        # "Thrombus, probably chronic" doubts the age and not the thrombus.
        doubts_it = following is None or following.role in ("seen", "comma", "in", "test")
        if not statement.state and doubts_it and not (following and following.phrase == "from"):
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


def _drop_earlier_clause(places: list[Term], after: list[Term]) -> None:
    """In "the trunk is 27 mm, defect in the lobar artery", the vessel before the comma is another statement's."""
    first = next((term for term in after if term.role in ("in", "of", "extend")), None)
    if first and first.role != "extend" and any(term.role in _VESSELS for term in after):
        places[:] = [term for term in places if term.role not in _VESSELS]


def _denies(run: list[Term], index: int, marks: set[str]) -> bool:
    """Whether a "no" or "not" after the head denies it: "embolism: no", "thrombosis does not emerge"."""
    if index > 0 and run[index - 1].role in ("colon", "hedge"):
        return True
    if index > 0 and run[index - 1].role == "with":
        return False
    if index + 1 == len(run):
        return run[index].role == "no" or index == 0 or run[index - 1].role != "comma"
    if run[index].role != "not" or not marks.isdisjoint(("the", "seen", "there", "shows")):
        return False
    after = [term.role for term in run[index + 1 : index + 3]]
    bare_verb = after[0] in ("unknown", "copula") and after[1:] in ([], ["comma"], ["break"], ["in"])
    return bare_verb and not any(
        term.role in ("which", "and", "comma", "with") for term in run[max(index - 30, 0) : index]
    )
