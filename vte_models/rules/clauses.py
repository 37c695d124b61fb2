"""Decides which of two neighbouring statements the words between them belong to."""

from vte_models.rules.statement import Statement
from vte_models.rules.vocabulary import Term

_JOINTS = frozenset({"comma", "and", "or"})
_OPENERS = frozenset("there no versus exclude history query resolved cannot_exclude not_seen unassessed".split())
# These open a statement too, unless it turns out that they only bring in more places: "which lies in ...".
_SOFT_OPENERS = frozenset({"with", "link", "hedge", "which"})
_VERBS = frozenset({"copula", "shows", "colon"})
_PREPOSITIONS = frozenset({"in", "of", "extend", "landmark"})
_COURSES = frozenset({"known", "smaller", "grown"})
_PREDICATES = frozenset({"clear", "sign", "limit"})
_ENDS_REACH = frozenset({"break", "with", "colon", "link", "there", "in", "no", "copula"})


def governs(terms: list[Term], index: int, follows_clot: bool) -> bool:
    """Whether a cue such as "resolved" or "not seen" speaks of what follows it, rather than of what came before."""
    if follows_clot and index and terms[index - 1].role in ("copula", "colon"):
        return False
    last = terms[index]
    # With no subject before it, it reaches past an aside: "we did not see, on any image, a defect".
    needs_object = index < 4 and all(term.kind == "cue" for term in terms[:index]) and last.role == "not_seen"
    for term in terms[index + 1 : index + 14]:
        if term.kind == "head":
            opens = index == 0 or terms[index - 1].role in _JOINTS
            return term.role not in ("other", "limit") or (opens and (last is terms[index] or last.role in ("of", "a")))
        ends = term.role in _ENDS_REACH or (term.role in _JOINTS and last.kind not in ("mark", "place"))
        if ends and not (needs_object and term.role in ("comma", "in")):
            return False
        last = term
    return False


def cut(run: list[Term], head: Term, earlier: Statement) -> int:
    """Where, in the terms between two heads, the later statement begins."""
    had_subject, had_verb = bool(earlier.places), "verb" in earlier.marks
    if run[0].role == "comma" and earlier.head.role == "clot" and not had_verb and (verb := _after_aside(run)):
        return verb + cut(run[verb:], head, earlier)
    takes_places = earlier.head.role == "clear" and not had_subject  # "patent femoral and popliteal veins"
    takes_places = takes_places or (earlier.head.role == "clot" and run[0].role == "lobe")  # "emboli RUL, LLL"
    joints: list[int] = []
    opened: int | None = None
    placed = False
    for index, term in enumerate(run):
        role = term.role
        if term.kind == "place":
            if had_subject and not takes_places and not joints and role != "side" and run[-1].role == "colon":
                return index  # fields run together on one line
            placed = True
        elif term.code == "spared" and all(later.kind != "place" for later in run[index : index + 8]):
            return _opening(run, joints, index)
        elif role in _PREPOSITIONS:
            if term.phrase == "from" and head.role == "clot" and earlier.head.role in ("other", "strain") and not index:
                return index  # "no strain from the embolus"
            takes_places = True
            had_verb = had_verb or (head.kind == "two_way" and (term.code == "verb" or term.words[0] == "extends"))
            if role == "in" or role == "extend":
                opened = None
        elif role in _JOINTS:
            if opened is None and not takes_places and (had_subject or not placed) and not _leads_on(run, index):
                return index
            joints.append(index)
        elif role == "break":
            return index
        elif role in _VERBS:
            if opened is None and joints:
                needs_subject = head.role == "clear" or had_verb
                if head.role == "resolved":
                    needs_subject = _has_had_its_say(earlier, run[: joints[-1]], had_verb)
                if (start := _subject_start(run, joints, needs_subject)) is not None:
                    return start
            sought = earlier.state == "query" or "for" in earlier.marks or run[0].role == "test"
            if role == "shows" and (sought or earlier.head.role in ("other", "limit", "clear")):
                return index  # "duplex for thrombosis shows ...", "compression ultrasound shows ..."
            takes_places, had_verb = takes_places or role == "colon", True
            joints.clear()
        elif role in _SOFT_OPENERS:
            opened = _opening(run, joints, index) if opened is None else opened
        elif role in _OPENERS or (role == "for" and head.role == "clot" and index + 3 >= len(run)):
            return _opening(run, joints, index) if opened is None else opened

    if opened is not None:
        return opened
    if not joints:
        return _adjectives_start(run) if head.kind == "head" else len(run)
    if head.kind == "two_way" or (head.role in _PREDICATES and run[-1].kind == "place"):
        start = _subject_start(run, joints, had_verb or head.kind == "head")
        return len(run) if start is None else start
    return _last_item_start(run, joints)


def _has_had_its_say(clot: Statement, run: list[Term], had_verb: bool) -> bool:
    """After "clot is seen" or "clot persists", whatever "has cleared" is something else. Unlike "was seen"."""
    looks_back = "past" in clot.marks or any(term.code == "past" or term.role in ("which", "prior") for term in run)
    return not looks_back and (had_verb or any(term.code in _COURSES for term in run))


def _after_aside(run: list[Term]) -> int:
    """Where a clot's own verb follows an aside: "emboli, some of them calcified, are seen in ...". Else 0."""
    for index, term in enumerate(run[:20]):
        if term.role in _VERBS or term.role in _OPENERS or term.role == "break":
            return index if term.role == "copula" and run[index - 1].role == "comma" else 0
    return 0


def _leads_on(run: list[Term], index: int) -> bool:
    """Whether what follows a comma still describes the earlier head: "thrombus, occlusive, in the femoral vein"."""
    following = run[index + 1 : index + 20]
    for term in following:
        if term.role in _PREPOSITIONS:
            return not any(later.role in ("there", "copula") for later in following)
        if term.role == "with" and term is not following[0]:
            return True
        if term.kind != "mark" and term.role not in (
            "unknown",
            "the",
            "comma",
            "partly",
            "seen",
            "hedge",
            "which",
            "copula",
        ):
            return False
    return False


def _opening(run: list[Term], joints: list[int], opener: int) -> int:
    """An opener takes the joint before it, and a fronted place too: "..., and in the left leg there is"."""
    if joints and (joints[-1] == opener - 1 or (run[opener].role == "there" and run[joints[-1] + 1].role == "in")):
        return joints[-1]
    return opener


def _adjectives_start(run: list[Term]) -> int:
    start = len(run)
    for index in range(len(run) - 1, -1, -1):
        if run[index].kind == "mark" or run[index].role in ("a", "not"):
            start = index
        elif run[index].role not in ("unknown", "partly"):
            break
    return start


def _last_item_start(run: list[Term], joints: list[int]) -> int:
    """The last joint, passing back over those between adjectives: "..., acute and chronic segmental emboli"."""
    start = joints.pop()
    while joints and (run[start - 1].kind == "mark" or run[start - 1].role in ("level", "side")):
        between = run[joints[-1] + 1 : start]
        if any(term.role == "of" or (term.kind == "place" and term.role not in ("level", "side")) for term in between):
            break
        start = joints.pop()
    return start


def _subject_start(run: list[Term], joints: list[int], needs_subject: bool) -> int | None:
    """The joint at which one list of places ends and the subject of the next verb begins."""
    if joints[-1] + 1 == len(run) or run[joints[-1] + 1].role in _VERBS:
        return joints[-1]
    closed = [index for index in joints if index and not _left_open(run[index - 1], run[index], run[index + 1])]
    for index in closed:
        if run[index].role == "comma" and (needs_subject or index == joints[-1] or run[index + 1].role == "and"):
            return index
    for index in reversed(closed):
        if needs_subject or (run[index + 1].role == "the" and run[-1].role == "unknown"):
            return index
    return joints[-1] if needs_subject else None


def _left_open(term: Term, joint: Term, following: Term) -> bool:
    if term.bare:  # "femoral, popliteal and tibial veins" goes on, and "left popliteal, right leg" does not
        return joint.role != "comma" or following.role != "side"
    return term.role in ("beginning", "level", "comma") or term.kind == "mark"
