"""A clot with no place of its own lies where the sentence before, the rest of the report or the exam puts it."""

from vte_models.labels import FindingKind
from vte_models.rules.exam import Exam
from vte_models.rules.matcher import Matcher
from vte_models.rules.mentions import EXAM_KINDS, Mention
from vte_models.rules.sites import NOWHERE, Where, locate

_VEIN_KINDS = ("dvt", "superficial", "other_vein")
_SYSTEMIC_EMBOLI = ("brain", "cerebr", "stroke", "endocarditis", "splenic infarct", "renal infarct")
_LOOK_BACK = 400


def place_unplaced(mentions: list[Mention], exam: Exam, matcher: Matcher) -> None:
    located = list(
        {each.kind: None for each in mentions if each.affirms and (each.weight != "detail" or each.kind == "pe")}
    )
    located = [kind for kind in located if kind != "unplaced"]
    usual = EXAM_KINDS.get(exam.type)
    for index, mention in enumerate(mentions):
        if mention.kind != "unplaced":
            continue
        earlier = mentions[index - 1]
        if index and earlier.sentence is mention.sentence and earlier.affirms and earlier.rule == "density":
            mention.kind = earlier.kind  # "hypodensity in the vein may be mixing, but thrombus is not excluded"
            continue
        where, code = mention.where, mention.statement.head.code
        venous = where.in_vein or code in ("venous_thrombosis", "noncompressible")
        embolic = code in ("embolus", "embolic") and not venous
        looks_back = (
            (mention.affirms or not usual) and not where.region and not (embolic and (usual == "pe" or "pe" in located))
        )
        if looks_back and mention.sentence.section != "impression" and _place_as_before(mention, venous, exam, matcher):
            continue
        if not usual and not venous and "sited" in mention.statement.marks and not embolic:
            continue  # "clot within the cyst" is not the embolus that the report found elsewhere
        if embolic:
            mention.kind = _kind_of_embolus(mention, located, exam)
        else:
            mention.kind = _kind_of_thrombus(mention, venous, located, exam)


def _place_as_before(mention: Mention, venous: bool, exam: Exam, matcher: Matcher) -> bool:
    before = _places_before(mention, exam, matcher)
    kinds = [kind for kind in before.sites if not venous or kind in _VEIN_KINDS]
    if len(kinds) != 1 or (kinds[0] == "pe" and not before.in_artery):
        return False
    mention.kind = kinds[0]
    if kinds[0] != "pe":  # the artery named last is seldom the one that holds the embolus
        mention.where = Where(before.sites, mention.where.side or before.side, before.region)
    return True


def _places_before(mention: Mention, exam: Exam, matcher: Matcher) -> Where:
    """The places in the last sentence or two, unless they were cleared there and this one finds clot."""
    sentence = mention.sentence
    page, floor, low = sentence.page, max(sentence.stretch.start, sentence.low - _LOOK_BACK), sentence.low
    for _ in range(2):
        low, end = page.sentence_before(low, floor)
        if end == floor:
            break
        terms = matcher.match(page.lower[low:end])
        places = [term for term in terms if term.kind == "place" or term.role in ("of", "and", "comma", "in")]
        if (where := locate(places, mention.statement.head, exam)).sites:
            return NOWHERE if mention.affirms and any(term.role in ("clear", "no") for term in terms) else where
    return NOWHERE


def _kind_of_embolus(mention: Mention, located: list[FindingKind], exam: Exam) -> FindingKind:
    if EXAM_KINDS.get(exam.type) == "pe" or "pe" in located:
        return "pe"
    if mention.statement.head.code == "embolus" and "not_vte" not in located and not mention.where.region:
        in_chest = exam.covers_chest() or (not mention.affirms and not exam.covers_other_arteries())
        if in_chest and not exam.says(*_SYSTEMIC_EMBOLI):
            return "pe"
    return "not_vte" if mention.affirms and (located or exam.covers_other_arteries()) else "unplaced"


def _kind_of_thrombus(mention: Mention, venous: bool, located: list[FindingKind], exam: Exam) -> FindingKind:
    usual, in_limb = EXAM_KINDS.get(exam.type), bool(mention.where.region)
    candidates = [kind for kind in located if not (venous or in_limb) or kind in _VEIN_KINDS]
    if mention.affirms and candidates and usual not in candidates:
        return "pe" if "pe" in candidates else "dvt" if "dvt" in candidates else candidates[0]
    venous = venous or (
        in_limb and not exam.says("arter", "ischemi", "ischaemi", "hematoma", "haematoma", "graft", "fistula")
    )
    if (
        usual == "dvt"
        or (venous and in_limb)
        or (not usual and not mention.affirms and (exam.covers_limb_veins or exam.says("dvt")))
    ):
        return "dvt"
    clear_chest = not mention.affirms and mention.statement.head.code == "defect" and exam.covers_chest()
    if (usual == "pe" or clear_chest) and not venous and not in_limb:
        return "pe"
    return "not_vte" if mention.affirms and mention.statement.head.code == "defect" else "unplaced"
