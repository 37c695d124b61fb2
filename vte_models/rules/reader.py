"""Reads one report's sentences in order, and gathers their mentions and what they say of strain and quality."""

import re

from vte_models.rules.exam import Exam
from vte_models.rules.explanations import explain, explain_all
from vte_models.rules.matcher import Matcher
from vte_models.rules.mentions import Mention, mentions_of
from vte_models.rules.neighbours import place, under_heading
from vte_models.rules.parser import read_statements
from vte_models.rules.sites import NOWHERE, locate
from vte_models.rules.statement import Statement
from vte_models.rules.tables import has_boxes, ticked_only
from vte_models.rules.vocabulary import Term
from vte_models.text import Document, Sentence

_GOES_ON = re.compile(
    r"[\s,*-]*(?:(?:this|these|it|they|(?:the )?(?:appearances?|findings?|features|picture|aspect|morphology))\b"
    r"(?! (?:study|exam|scan|report|result|w(?:as|ere) (?:disc|comm|call|tele)))"
    r"|(?:\w+ ){0,3}(?:locations?|level|laterality|side|site|chronicity|acuity|age|extent|distribution|vessels?"
    r"|veins?|appearance|involved)\s*:)"
)
_CARRIED_BACK = frozenset("acute subacute chronic acute_on_chronic known already new grown device".split())
_LONGEST_RUN_ON = 5
_NOT_VESSELS = frozenset({"elsewhere", "other_vein", "lung", "lobe", "side"})


class ReportReader:
    __slots__ = ("_matcher", "_read_to", "document", "exam", "limited", "mentions", "right_heart_strain")

    def __init__(self, document: Document, exam: Exam, matcher: Matcher) -> None:
        self.document, self.exam, self._matcher = document, exam, matcher
        self._read_to: Sentence | None = None
        self.mentions: list[Mention] = []
        self.right_heart_strain: bool | None = None
        self.limited = False

    def read(self, sentence: Sentence, terms: list[Term], statements: list[Statement]) -> None:
        if self._read_to and self._read_to.page is sentence.page and sentence.low < self._read_to.high:
            return
        exam, mentions, stretch = self.exam, self.mentions, sentence.stretch
        heading = NOWHERE
        if stretch.heading and (sentence.low > stretch.start or stretch.heading.startswith(("right", "left"))):
            above = self._matcher.match_heading(stretch.heading)
            if statements[0].head.role == "nothing" and statements[0].places and sentence.low > stretch.start:
                statements = read_statements(above + terms)  # a list of veins under "Thrombus is seen in:"
            heading = locate([term for term in above if term.kind == "place"], statements[0].head, exam)

        if statements[0].head.role == "nothing" and mentions and _extends(mentions[-1], sentence, statements[0], terms):
            self._continue(mentions[-1], sentence, statements[0])
            return

        first, reports = len(mentions), stretch.section != "technique"
        for index, statement in enumerate(statements):
            role = statement.head.role
            if "policy" in statement.marks:
                del mentions[first:]
                return
            if role == "strain":
                if reports:
                    self._note_strain(statement)
            elif role != "other" and (role != "nothing" or "yes" in statement.marks):
                if role == "limit" and not self.limited:
                    self.limited = _limits_the_search(statement, statements, exam)
                where = place(statements, index, exam)
                if heading is not NOWHERE:
                    where = under_heading(where, heading)
                mentions += mentions_of(sentence, statement, where, exam)
        if not reports:  # the technique holds no findings, but may say that the exam fell short
            mentions[first:] = [mention for mention in mentions[first:] if mention.assertion == "not_assessed"]
        elif len(mentions) > first:
            if len(statements) > 1:
                explain_all(statements, mentions[first:])
            if mentions[-1].affirms and _GOES_ON.match(sentence.page.lower, sentence.high):
                self._run_on(mentions[-1])

    def _run_on(self, mention: Mention) -> None:
        """Later sentences that go on about a clot without naming it: "It extends into ...", "Location: ..."."""
        own = [other for other in self.mentions[-5:] if other.statement is mention.statement]
        sentence = self.document.after(mention.sentence)
        for _ in range(_LONGEST_RUN_ON):
            if sentence is None or not _GOES_ON.match(sentence.page.lower, sentence.low, sentence.high):
                return
            text = sentence.page.lower[sentence.low : sentence.high]
            first = read_statements(self._matcher.match(ticked_only(text) if has_boxes(text) else text))[0]
            if first.head.role == "nothing":
                self._continue(mention, sentence, first)
                self._read_to = sentence
            elif first.head.role == "resolved" and not first.places and not first.state and "most" not in first.marks:
                for each in own:
                    each.assertion = "resolved"
                return
            elif first.head.role in ("other", "mimic", "clot") and first.state not in ("absent", "query"):
                for each in own:
                    explain(each, first, None)
            sentence = self.document.after(sentence)

    def _continue(self, mention: Mention, sentence: Sentence, statement: Statement) -> None:
        source = mention.statement
        if statement.state not in ("", "possible"):
            return
        source.marks |= statement.marks & _CARRIED_BACK
        where = locate(statement.places, source.head, self.exam)
        if where.sites or where.side:
            same = Statement(source.head, statement.places, source.marks - {"label"}, "", source.state, source.cue)
            for added in mentions_of(sentence, same, where, self.exam):
                added.kind, added.rule = mention.kind if added.kind == "unplaced" else added.kind, "continued"
                self.mentions.append(added)

    def _note_strain(self, statement: Statement) -> None:
        if statement.state in ("", "possible"):
            self.right_heart_strain = True
        elif statement.state in ("absent", "resolved") and not self.right_heart_strain:
            self.right_heart_strain = False


def _extends(clot: Mention, sentence: Sentence, statement: Statement, terms: list[Term]) -> bool:
    """ "A tongue projects into the femoral vein", straight after a sentence about clot."""
    follows = clot.affirms and clot.sentence.page is sentence.page and 0 <= sentence.low - clot.sentence.high < 3
    return follows and "device" not in statement.marks and any(term.role == "extend" for term in terms)


def _limits_the_search(limit: Statement, statements: list[Statement], exam: Exam) -> bool:
    """Whether a limitation bears on the search for clot, and not on the lungs or the upper abdomen."""
    if limit.state in ("absent", "query"):
        return False
    places = [term for each in statements[:20] for term in each.places if term.kind == "place"]
    if limit.head.phrase == "limited" and limit.places:
        if limit.places[0].phrase == "to" or (len(statements) == 1 and limit.marks.isdisjoint(("verb", "subject"))):
            return False  # "limited to the calf" and "limited ultrasound of the arm" state the exam's extent
    if any(each.head.role == "clot" for each in statements) or any(
        term.role not in _NOT_VESSELS and not term.bare for term in places
    ):
        return True
    about_lungs = any(each.head.phrase.startswith(("parenchyma", "nodule")) for each in statements)
    return exam.type != "other" and not about_lungs and all(term.role != "elsewhere" for term in places)
