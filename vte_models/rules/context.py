"""Relates a report's mentions to one another: referrals, vague mentions, "cannot exclude", and tumour thrombus."""

import re

from vte_models.rules.exam import Exam
from vte_models.rules.matcher import Matcher
from vte_models.rules.mentions import EXAM_KINDS, Mention
from vte_models.rules.sites import Site
from vte_models.rules.unplaced import place_unplaced
from vte_models.text import Document

_OBSERVED = frozenset({"seen", "there", "shows", "verb", "label", "same", "yes", "known"})
_SAY_NOTHING = frozenset(
    "unknown for comma a the verb copula titled dated anaphor with break sited subject past".split()
)
_ANY_ARTERY = Site()
_SOME_TIME_AGO = re.compile(r"\b(?:remote|recent)\b")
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
                observed = not marks.isdisjoint(_OBSERVED) and ("known" in marks or not _told_of(mention))
                if (
                    not mention.sentence.stretch.headed
                    and not observed
                    and (mention.statement.joint != "link" or mention.statement.cue)
                ):
                    _weigh_lead(mention, mentions[index + 1 : index + _NEAR], document, exam)
    if unplaced:
        place_unplaced(mentions, exam, matcher)
    for index in doubts:
        _weigh_doubt(mentions[index], mentions[max(index - _NEAR, 0) : index])
    if mimics:
        _spread_mimics(mentions, mimics)


def _told_of(mention: Mention) -> bool:
    """ "Has a proven thrombosis" and "DVT diagnosed yesterday" have verbs, yet observe nothing."""
    marks = mention.statement.marks
    return ("copula" in marks and "already" in marks) or ("dated" in marks and not mention.where.sites)


def _is_second_hand(mention: Mention) -> bool:
    """A telephone call, a clot that is merely "known", or a bare clot word among words that may have denied it."""
    statement, where = mention.statement, mention.where
    marks = statement.marks
    if "call" in marks or ("already" in marks and "known" not in marks):
        return True
    if (
        where.side
        or not marks <= _SAY_NOTHING
        or any(site != _ANY_ARTERY for site in where.sites.get(mention.kind, ()))
    ):
        return False
    return (not where.sites and ("unknown" in marks or "for" in marks)) or (
        statement.cue is not None and statement.cue.code == "suspected"
    )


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


def _weigh_lead(mention: Mention, later: list[Mention], document: Document, exam: Exam) -> None:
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
    topics = {each.kind for each in later if each.sentence is not sentence} & {"pe", "dvt"}
    topic = EXAM_KINDS.get(exam.type) or (topics.pop() if len(topics) == 1 else mention.kind)
    off_topic = mention.kind in ("pe", "dvt") and topic != mention.kind
    if asks or "already" in marks or "dated" in marks or (not sites and (off_topic or "for" in marks)):
        mention.assertion, mention.rule = "historical", "referral"
    elif not any(site.level or (site.vessel and mention.kind != "pe") for site in sites):
        # A short caption may open with its finding; a report goes on to make its own.
        report_follows = to_come > _LONGEST_REFERRAL or document.outline(page).reports_later()
        if _SOME_TIME_AGO.search(page.lower, sentence.low, sentence.high) and not sites:
            mention.assertion, mention.rule = "historical", "referral"
        elif report_follows and not sites and marks.isdisjoint(("acute", "large", "small", "multiple")):
            mention.assertion, mention.rule = "historical", "referral"
        else:
            mention.weight = "weak"


def _spread_mimics(mentions: list[Mention], mimics: list[Mention]) -> None:
    """Once a report has called it tumour or septic emboli, its plain "thrombus" or "emboli" are the same thing."""
    rules = {mimic.rule for mimic in mimics}
    tumours = [mimic.where.sites for mimic in mimics if mimic.rule == "not_thrombotic_tumour"]
    in_lung = any("pe" in sites or not sites for sites in tumours)
    in_veins = any("pe" not in sites for sites in tumours)
    invaded = {site.vessel for sites in tumours for site in sites.get("dvt", ())}
    for mention in mentions:
        statement = mention.statement
        named = statement.head.code in ("pe", "dvt") or "bland" in statement.marks
        if named or not mention.affirms or mention.kind == "not_vte":
            continue
        if tumours and mention.kind == "pe":
            same = in_lung
        elif tumours:
            # Tumour grows along the organs' veins into the cava. A limb's vein is its own matter unless it was named.
            veins = mention.where.sites.get("dvt", ())
            same = in_veins and (not veins or any(site.caval or site.vessel in invaded for site in veins))
        elif "not_thrombotic_foreign_body" in rules:
            same = mention.kind in ("pe", "unplaced") and statement.head.code in ("embolus", "defect", "material")
            same = same and "thromb" not in statement.head.phrase and "acute" not in statement.marks
        else:
            same = mention.kind in ("pe", "unplaced") and not mention.where.in_artery
        if same:
            mention.kind, mention.rule = "not_vte", mimics[0].rule
