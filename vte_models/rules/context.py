"""Relates a report's mentions to one another and to the report as a whole."""

from vte_models.rules.exam import Exam
from vte_models.rules.matcher import Matcher
from vte_models.rules.mentions import Mention
from vte_models.rules.mimics import spread_mimics
from vte_models.rules.referrals import weigh_hearsay
from vte_models.rules.unplaced import place_unplaced
from vte_models.text import Document

_NEAR = 8


def relate(mentions: list[Mention], document: Document, exam: Exam, matcher: Matcher) -> None:
    mimics, doubts, unplaced = [], [], False
    for index, mention in enumerate(mentions):
        unplaced = unplaced or mention.kind == "unplaced"
        if mention.statement.state == "not_excluded":
            doubts.append(index)
        elif mention.assertion != "absent" and mention.affirms:
            if mention.rule.startswith("not_thrombotic"):
                mimics.append(mention)
            elif mention.rule == "named_clot" and mention.kind != "not_vte" and mention.kind != "other_vein":
                weigh_hearsay(mention, mentions[index + 1 : index + _NEAR], document, exam)
    if unplaced:
        place_unplaced(mentions, exam, matcher)
    for index in doubts:
        _weigh_doubt(mentions[index], mentions[max(index - _NEAR, 0) : index])
    if mimics:
        spread_mimics(mentions, mimics)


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
