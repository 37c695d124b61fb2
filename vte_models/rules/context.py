"""Relates a report's mentions to one another: clot that names no place, tumour, referrals and "cannot exclude"."""

from vte_models.labels import FindingKind
from vte_models.rules.exam import Exam
from vte_models.rules.matcher import Matcher
from vte_models.rules.mentions import EXAM_KINDS, Mention
from vte_models.rules.sites import Where, locate

_OBSERVED = frozenset({"seen", "there", "shows", "verb", "label", "same", "yes", "known"})
_VEIN_KINDS = ("dvt", "superficial", "other_vein")
_SAY_NOTHING = frozenset({"unknown", "for", "comma", "a", "verb", "copula", "titled", "dated", "anaphor", "with"})
_NEAR = 8


def relate(mentions: list[Mention], exam: Exam, matcher: Matcher) -> None:
    located: list[FindingKind] | None = None
    mimics = set()
    for index, mention in enumerate(mentions):
        if mention.kind == "unplaced":
            if located is None:
                located = list(
                    {
                        each.kind: None
                        for each in mentions
                        if each.affirms and each.kind != "unplaced" and each.weight != "detail"
                    }
                )
            _place(mention, located, exam, matcher)
        statement = mention.statement
        if statement.state == "not_excluded":
            _weigh_doubt(mention, mentions[max(index - _NEAR, 0) : index], matcher)
        elif mention.affirms:
            if mention.rule.startswith("not_thrombotic"):
                mimics.add(mention.rule)
            elif not mention.sentence.stretch.headed:
                _weigh_lead(mention, exam)
            if mention.weight == "firm" and (
                _is_vague(mention)
                or "call" in statement.marks
                or "already" in statement.marks
                and "known" not in statement.marks
            ):
                mention.weight = "weak"
    if mimics:
        _spread_mimics(mentions, mimics)


def _place(mention: Mention, located: list[FindingKind], exam: Exam, matcher: Matcher) -> None:
    """A clot with no place of its own lies where the last sentence, the rest of the report or the exam puts it."""
    where, head = mention.where, mention.statement.head
    venous = where.in_vein or head.code in ("venous_thrombosis", "noncompressible")
    usual = EXAM_KINDS.get(exam.type)
    if mention.affirms and mention.sentence.section != "impression" and not where.region:
        before = _places_before(mention, exam, matcher)
        kinds = [kind for kind in before.sites if not venous or kind in _VEIN_KINDS]
        if (
            len(kinds) == 1
            and (kinds[0] != "pe" or before.in_artery)
            and not (head.code == "embolus" and usual == "pe")
        ):
            mention.kind = kinds[0]
            if kinds[0] != "pe":
                mention.where = Where(before.sites, where.side or before.side, before.region)
            return
    if head.code == "embolic":
        mention.kind = "pe" if usual == "pe" or "pe" in located else "not_vte"
        return
    if head.code == "embolus" and not venous:
        if (
            usual == "pe"
            or "pe" in located
            or (
                (exam.covers_chest() or not exam.covers_other_arteries() and not mention.affirms)
                and "not_vte" not in located
                and not where.region
                and not exam.says("brain", "cerebr", "stroke", "endocarditis", "splenic infarct", "renal infarct")
            )
        ):
            mention.kind = "pe"
        elif mention.affirms:
            mention.kind = "not_vte"
        return
    candidates = [kind for kind in located if not (venous or where.region) or kind in _VEIN_KINDS]
    if mention.affirms and candidates and not (usual in candidates):
        mention.kind = "pe" if "pe" in candidates else "dvt" if "dvt" in candidates else candidates[0]
    elif venous and where.region or usual == "dvt" or (not mention.affirms and not usual and exam.covers_limb_veins()):
        mention.kind = "dvt"
    elif usual == "pe" and not venous and not where.region:
        mention.kind = "pe"
    elif mention.affirms and head.code == "defect":
        mention.kind = "not_vte"


def _places_before(mention: Mention, exam: Exam, matcher: Matcher) -> Where:
    """The places in the sentence before, unless it cleared them."""
    sentence = mention.sentence
    page, floor = sentence.page, sentence.stretch.start
    end = (
        floor
        + len(page.lower[max(floor, sentence.low - 400) : sentence.low].rstrip())
        + max(sentence.low - 400 - floor, 0)
    )
    start = page.sentence_start(max(end - 1, floor), max(floor, end - 400))
    terms = matcher.match(page.lower[start:end])
    if any(term.role in ("clear", "no") for term in terms):
        terms = []
    return locate(
        [term for term in terms if term.kind == "place" or term.role in ("of", "and", "comma", "in")],
        mention.statement.head,
        exam,
    )


def _weigh_doubt(mention: Mention, earlier: list[Mention], matcher: Matcher) -> None:
    """ "Cannot be excluded" is a hedged finding if something was seen, and otherwise only a limitation."""
    sentence = mention.sentence
    for other in earlier:
        if other.affirms and other.kind in (mention.kind, "unplaced") and other.statement.head.role != "mimic":
            if other.sentence.part == sentence.part and other.statement.head.code not in ("no_flow", "pe", "dvt"):
                other.assertion = (
                    "possible"
                    if other.rule != "named_clot" and sentence.low - other.sentence.high < 5
                    else other.assertion
                )
                mention.assertion = "possible"
                return


def _weigh_lead(mention: Mention, exam: Exam) -> None:
    """Text under no heading may be the referral: "Suspected pulmonary embolism." """
    sentence, statement = mention.sentence, mention.statement
    marks, text = statement.marks, sentence.page.lower
    if statement.head.role != "clot" or statement.head.code == "defect" or not marks.isdisjoint(_OBSERVED):
        return
    opening = text[sentence.stretch.start : sentence.low].strip()
    if len(opening) > 300 or opening.count("\n\n") > 1 or opening.count(".") > 3 or len(text) - sentence.high < 20:
        return
    located = any(site.level for sites in mention.where.sites.values() for site in sites)
    asks = statement.cue is not None and statement.cue.code == "suspected"
    off_topic = exam.type in EXAM_KINDS and mention.kind in ("pe", "dvt") and mention.kind != EXAM_KINDS[exam.type]
    if asks or "already" in marks or "dated" in marks or "for" in marks or (off_topic and not located):
        mention.assertion, mention.rule = "historical", "referral"
    elif not located:
        mention.weight = "weak"


def _is_vague(mention: Mention) -> bool:
    """A bare clot word, after words that were not understood: they may well have denied it."""
    marks, where = mention.statement.marks, mention.where
    return (
        mention.rule == "named_clot"
        and marks <= _SAY_NOTHING
        and not marks.isdisjoint(("unknown", "for"))
        and not where.sites
        and not where.side
    )


def _spread_mimics(mentions: list[Mention], mimics: set[str]) -> None:
    """Once a report has called it tumour or septic emboli, its plain "thrombus" or "emboli" are the same thing."""
    called = [each for each in mentions if each.affirms and each.rule in mimics]
    kinds = {kind for each in called for kind in each.where.sites}
    tumour = "not_thrombotic_tumour" in mimics
    for mention in mentions:
        head = mention.statement.head
        if (
            not mention.affirms
            or mention.kind == "not_vte"
            or "bland" in mention.statement.marks
            or head.code in ("pe", "dvt")
        ):
            continue
        if tumour:
            same = mention.kind in kinds or (mention.kind != "pe" and "pe" not in kinds) or not kinds
            vessels = {site.vessel for each in called for site in each.where.sites.get("dvt", ())}
            own = {site.vessel for site in mention.where.sites.get("dvt", ())}
            same = same and not (vessels and own and vessels.isdisjoint(own))
        else:
            same = mention.kind in ("pe", "unplaced") and (
                not mention.where.in_artery or "not_thrombotic_foreign_body" in mimics and head.code != "thrombus"
            )
        if same:
            mention.kind, mention.rule = "not_vte", called[0].rule
