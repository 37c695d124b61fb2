"""Clot that a report only hears of: a referral under no heading, a telephone call, a bare word among unknown ones."""

import re

from vte_models.rules.exam import Exam
from vte_models.rules.mentions import EXAM_KINDS, Mention
from vte_models.rules.sites import Site
from vte_models.text import Document, Sentence

_OBSERVED = frozenset({"seen", "there", "shows", "verb", "label", "same", "yes", "known"})
_SAY_NOTHING = frozenset(
    "unknown for in comma a the verb copula titled dated anaphor with break sited subject past".split()
)
_DESCRIBED = frozenset({"acute", "large", "small", "multiple"})
_ANY_ARTERY = Site()
_SOME_TIME_AGO = re.compile(r"\b(?:remote|recent)\b")
_LONGEST_REFERRAL = 300


def weigh_hearsay(mention: Mention, later: list[Mention], document: Document, exam: Exam) -> None:
    if _is_second_hand(mention):
        mention.weight = "weak"
    if mention.sentence.stretch.headed or _is_observed(mention) or not _opens_the_report(mention.sentence):
        return
    sites = mention.where.sites.get(mention.kind, ())
    placed = any(site.level or (site.vessel and mention.kind != "pe") for site in sites)
    elsewhere = mention.kind in ("pe", "dvt") and EXAM_KINDS.get(exam.type, mention.kind) != mention.kind
    if (
        _asks_or_recalls(mention)
        or (elsewhere and mention.statement.joint == "with")
        or (not sites and _is_background(mention, later, document, exam))
    ):
        mention.assertion, mention.rule = "historical", "referral"
    elif not placed:
        mention.weight = "weak"


def _suspected(mention: Mention) -> bool:
    cue = mention.statement.cue
    return cue is not None and cue.code == "suspected"


def _is_second_hand(mention: Mention) -> bool:
    marks, where = mention.statement.marks, mention.where
    if "call" in marks or ("already" in marks and "known" not in marks):
        return True
    if (
        where.side
        or not marks <= _SAY_NOTHING
        or any(site != _ANY_ARTERY for site in where.sites.get(mention.kind, ()))
    ):
        return False
    # The words that were not understood may well have denied it.
    return _suspected(mention) or (not where.sites and ("unknown" in marks or "for" in marks))


def _is_observed(mention: Mention) -> bool:
    statement = mention.statement
    marks = statement.marks
    if statement.joint == "link" and not statement.cue:
        return True
    # "Has a proven thrombosis" and "DVT diagnosed yesterday" have verbs, yet observe nothing.
    told_of = ("copula" in marks and "already" in marks) or ("dated" in marks and not mention.where.sites)
    return not marks.isdisjoint(_OBSERVED) and ("known" in marks or not told_of)


def _opens_the_report(sentence: Sentence) -> bool:
    text, start = sentence.page.lower, sentence.stretch.start
    if sentence.low - start > _LONGEST_REFERRAL or len(text) - sentence.high < 20:
        return False
    before = text[start : sentence.low].strip()
    return before.count("\n\n") <= 1 and before.count(".") <= 3


def _asks_or_recalls(mention: Mention) -> bool:
    sentence, marks = mention.sentence, mention.statement.marks
    recalls = "already" in marks or ("dated" in marks and "grown" not in marks)
    return recalls or _suspected(mention) or sentence.page.lower[sentence.high - 1] == "?"


def _is_background(mention: Mention, later: list[Mention], document: Document, exam: Exam) -> bool:
    """Whether the report goes on to something else. A short caption may well open with its finding."""
    sentence, marks = mention.sentence, mention.statement.marks
    page = sentence.page
    topics = {each.kind for each in later if each.sentence is not sentence} & {"pe", "dvt"}
    topic = EXAM_KINDS.get(exam.type) or (topics.pop() if len(topics) == 1 else None)
    if topic and mention.kind in ("pe", "dvt") and topic != mention.kind:
        return True
    if "for" in marks or _SOME_TIME_AGO.search(page.lower, sentence.low, sentence.high):
        return True
    if not marks.isdisjoint(_DESCRIBED):
        return False
    goes_on = len(page.lower) - sentence.high > _LONGEST_REFERRAL and topic != mention.kind and not mention.where.side
    return goes_on or document.outline(page).reports_later()
