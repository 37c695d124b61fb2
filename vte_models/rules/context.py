"""Relates a report's mentions to one another: referrals, vague mentions, "cannot exclude", and tumour thrombus."""

from vte_models.rules.exam import Exam
from vte_models.rules.matcher import Matcher
from vte_models.rules.mentions import EXAM_KINDS, Mention
from vte_models.rules.unplaced import place_unplaced
from vte_models.text import Document

_OBSERVED = frozenset({"seen", "there", "shows", "verb", "label", "same", "yes", "known"})
_SAY_NOTHING = frozenset("unknown for comma a the verb copula titled dated anaphor with break sited".split())
_NEAR = 8
_LONGEST_REFERRAL = 300


def relate(mentions: list[Mention], document: Document, exam: Exam, matcher: Matcher) -> None:
    mimics, doubts, unplaced = [], [], False
    for index, mention in enumerate(mentions):
        unplaced = unplaced or mention.kind == "unplaced"
        if mention.statement.state == "not_excluded":
            doubts.append(index)
        elif mention.assertion != "absent" and mention.affirms:
            if mention.rule.startswith("not_thrombotic"):
                mimics.append(mention)
            elif mention.rule == "named_clot" and mention.kind in ("pe", "dvt", "superficial", "unplaced"):
                if _is_second_hand(mention):
                    mention.weight = "weak"
                marks = mention.statement.marks
                observed = not marks.isdisjoint(_OBSERVED) and not ("copula" in marks and "already" in marks)
                if (
                    not mention.sentence.stretch.headed
                    and not observed
                    and (mention.statement.joint != "link" or mention.statement.cue)
                ):
                    _weigh_lead(mention, document, exam)
    if unplaced:
        place_unplaced(mentions, exam, matcher)
    for index in doubts:
        _weigh_doubt(mentions[index], mentions[max(index - _NEAR, 0) : index])
    if mimics:
        _spread_mimics(mentions, mimics)


def _is_second_hand(mention: Mention) -> bool:
    """A telephone call, a clot that is merely "known", or a bare clot word among words that may have denied it."""
    statement, where = mention.statement, mention.where
    marks = statement.marks
    if "call" in marks or ("already" in marks and "known" not in marks):
        return True
    if where.sites or where.side or not marks <= _SAY_NOTHING:
        return False
    return "unknown" in marks or "for" in marks or (statement.cue is not None and statement.cue.code == "suspected")


def _weigh_doubt(mention: Mention, earlier: list[Mention]) -> None:
    """ "Cannot be excluded" is a hedged finding if something was seen, and otherwise only a limitation."""
    sentence = mention.sentence
    for other in earlier:
        seen = other.affirms and other.statement.head.code not in ("no_flow", "pe", "dvt")
        if seen and other.kind in (mention.kind, "unplaced") and other.sentence.page is sentence.page:
            if other.rule != "named_clot" and sentence.low <= other.sentence.high:
                other.assertion = "possible"
            mention.assertion = "possible"
            return


def _weigh_lead(mention: Mention, document: Document, exam: Exam) -> None:
    """The first lines under no heading may be the referral: "Suspected pulmonary embolism." """
    sentence, statement = mention.sentence, mention.statement
    page, marks = sentence.page, statement.marks
    to_come = len(page.lower) - sentence.high
    if sentence.low - sentence.stretch.start > _LONGEST_REFERRAL or to_come < 20:
        return
    opening = page.lower[sentence.stretch.start : sentence.low].strip()
    if opening.count("\n\n") > 1 or opening.count(".") > 3:
        return
    sites = mention.where.sites.get(mention.kind, ())
    asks = (statement.cue is not None and statement.cue.code == "suspected") or page.lower[sentence.high - 1] == "?"
    off_topic = mention.kind in ("pe", "dvt") and EXAM_KINDS.get(exam.type, mention.kind) != mention.kind
    if asks or "already" in marks or "dated" in marks or (not sites and (off_topic or "for" in marks)):
        mention.assertion, mention.rule = "historical", "referral"
    elif not any(site.level or (site.vessel and mention.kind != "pe") for site in sites):
        # A short caption may open with its finding; a report goes on to make its own.
        report_follows = (
            to_come > _LONGEST_REFERRAL
            or "remote" in opening + page.lower[sentence.low : sentence.high]
            or document.outline(page).reports_later()
        )
        if report_follows and not sites and marks.isdisjoint(("acute", "large", "small", "multiple")):
            mention.assertion, mention.rule = "historical", "referral"
        else:
            mention.weight = "weak"


def _spread_mimics(mentions: list[Mention], mimics: list[Mention]) -> None:
    """Once a report has called it tumour or septic emboli, its plain "thrombus" or "emboli" are the same thing."""
    rules = {mimic.rule for mimic in mimics}
    tumours = [mimic for mimic in mimics if mimic.rule == "not_thrombotic_tumour"]
    kinds = {kind for tumour in tumours for kind in tumour.where.sites}
    veins = {site.vessel for tumour in tumours for site in tumour.where.sites.get("dvt", ())}
    for mention in mentions:
        statement = mention.statement
        named = statement.head.code in ("pe", "dvt") or "bland" in statement.marks
        if named or not mention.affirms or mention.kind == "not_vte":
            continue
        if tumours:
            own = {site.vessel for site in mention.where.sites.get("dvt", ())}
            same = (not kinds or (mention.kind == "pe") == ("pe" in kinds)) and not (veins and own and not veins & own)
        elif "not_thrombotic_foreign_body" in rules:
            same = mention.kind in ("pe", "unplaced") and "thromb" not in statement.head.phrase
        else:
            same = mention.kind in ("pe", "unplaced") and not mention.where.in_artery
        if same:
            mention.kind, mention.rule = "not_vte", mimics[0].rule
