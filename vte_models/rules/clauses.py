"""Decides which of two neighbouring statements the words between them belong to."""

from vte_models.rules.vocabulary import Term

_JOINTS = frozenset({"comma", "and", "or"})
_OPENERS = frozenset(
    {
        "there",
        "with",
        "no",
        "link",
        "hedge",
        "versus",
        "which",
        "exclude",
        "history",
        "query",
        "for",
        "resolved",
        "cannot_exclude",
        "not_seen",
        "unassessed",
    }
)
_VERBS = frozenset({"copula", "shows", "colon"})
_PREPOSITIONS = frozenset({"in", "of", "extend"})
_PREDICATES = frozenset({"clear", "sign", "limit"})
_ENDS_REACH = frozenset({"break", "with", "colon", "link", "there", "in", "no", "copula"})


def governs(terms: list[Term], index: int, follows_clot: bool) -> bool:
    """Whether a cue such as "resolved" or "not seen" speaks of what follows it, rather than of what came before."""
    if follows_clot and index and terms[index - 1].role in ("copula", "colon"):
        return False
    last = terms[index]
    for term in terms[index + 1 : index + 14]:
        if term.kind == "head":
            return term.role not in ("other", "limit") or (last is terms[index] and not follows_clot and index == 0)
        if term.role in _ENDS_REACH or (term.role in _JOINTS and last.kind not in ("mark", "place")):
            return False
        last = term
    return False


def cut(run: list[Term], head: Term, earlier_placed: bool, earlier_verb: bool, earlier_clears: bool) -> int:
    """Where, in the terms between two heads, the later statement begins.

    `earlier_placed`: the earlier statement named its places before its head ("the femoral vein is patent").
    """
    joints: list[int] = []
    takes_places = earlier_clears and not earlier_placed  # "patent femoral and popliteal veins"
    placed = False
    for index, term in enumerate(run):
        role = term.role
        if term.kind == "place":
            if earlier_placed and not takes_places and not joints and role != "side":
                if run[-1].role == "colon":  # fields run together on one line
                    return index
            placed = True
        elif role in _JOINTS:
            if not takes_places and not (placed and not earlier_placed) and not _leads_on(run, index):
                return index
            joints.append(index)
        elif role in _PREPOSITIONS or role == "landmark":
            takes_places = True
        elif role == "break":
            return index
        elif role in _VERBS:
            if joints and (start := _subject_start(run, joints, earlier_verb)) is not None:
                return start
            if role == "colon":
                takes_places = True
            earlier_verb = True
            joints.clear()
        elif role in _OPENERS:
            if role == "no" and not placed and takes_places and index + 1 == len(run) and head.role == "clot":
                return index
            return index - 1 if joints and joints[-1] == index - 1 else _opening(run, joints, index)

    if not joints:
        return _adjectives_start(run, len(run)) if head.kind == "head" else len(run)
    if head.kind == "two_way" or (head.role in _PREDICATES and run[-1].kind == "place"):
        start = _subject_start(run, joints, earlier_verb or head.kind == "head")
        return len(run) if start is None else start
    start = joints.pop()
    while joints and (run[start - 1].kind == "mark" or run[start - 1].role in ("level", "side")):
        if any(term.kind == "place" and term.role not in ("level", "side") for term in run[joints[-1] : start]):
            break
        start = joints.pop()
    return start


def _leads_on(run: list[Term], index: int) -> bool:
    """Whether what follows a comma still describes the earlier head: "thrombus, occlusive, in the femoral vein"."""
    for term in run[index + 1 :]:
        if term.role in _PREPOSITIONS:
            return not any(later.role in ("there", "copula") for later in run[index:])
        if term.kind != "mark" and term.role not in ("unknown", "comma", "partly", "seen", "hedge"):
            return False
    return False


def _opening(run: list[Term], joints: list[int], opener: int) -> int:
    """ "Thrombus on the right, and in the left leg there is none": the second "in" belongs with the opener."""
    if joints and run[opener].role in ("there", "no") and run[joints[-1] + 1].role == "in":
        return joints[-1]
    return opener


def _adjectives_start(run: list[Term], end: int) -> int:
    while end and (run[end - 1].kind == "mark" or run[end - 1].role in ("a", "not")):
        end -= 1
    return end


def _subject_start(run: list[Term], joints: list[int], needs_subject: bool) -> int | None:
    """The joint at which one list of places ends and the subject of the next verb begins."""
    if joints[-1] + 1 == len(run) or run[joints[-1] + 1].role in _VERBS:
        return joints[-1]
    closed = [index for index in joints if index and not _left_open(run[index - 1])]
    for index in closed:
        if run[index].role == "comma" and (needs_subject or index == joints[-1] or run[index + 1].role == "and"):
            return index
    for index in reversed(closed):
        if needs_subject or (run[index + 1].role == "the" and run[-1].kind != "place" and run[-1].role == "unknown"):
            return index
    return joints[-1] if needs_subject else None


def _left_open(term: Term) -> bool:
    return term.bare or term.role in ("beginning", "level", "comma") or term.kind == "mark"
