"""Reads one report's sentences in order, lending each what its heading and its neighbours say."""

import re

from vte_models.rules.exam import Exam
from vte_models.rules.matcher import Matcher
from vte_models.rules.mentions import Mention, mentions_of
from vte_models.rules.places import merge_sides
from vte_models.rules.presence import settle
from vte_models.rules.sites import NOWHERE, Where, locate
from vte_models.rules.statements import Statement, read_statements
from vte_models.rules.tables import is_legend, is_row, row_in_words
from vte_models.rules.vocabulary import Term
from vte_models.text import Document, Sentence

_REPORTING = frozenset({"findings", "impression", "addendum"})
_MAY_LIMIT = re.compile(r"limit|optimal|degrad|diagnostic|difficult|poor|inadequate|unable|\bnot\b|obscur")
_BEARS_ON_CLOT = frozenset({"clot", "sign", "mimic", "clear", "probability", "limit", "nothing"})
_LONGEST_RUN_ON = 5


class ReportReader:
    __slots__ = ("_document", "_exam", "_matcher", "_read_to", "limited", "mentions", "right_heart_strain")

    def __init__(self, document: Document, exam: Exam, matcher: Matcher) -> None:
        self._document, self._exam, self._matcher = document, exam, matcher
        self._read_to = (0, 0)
        self.mentions: list[Mention] = []
        self.right_heart_strain: bool | None = None
        self.limited = False

    def read(self, sentence: Sentence) -> None:
        section, page = sentence.stretch.section, sentence.page
        text = page.lower[sentence.low : sentence.high]
        if section not in _REPORTING:
            if section == "technique" and _MAY_LIMIT.search(text):
                self._read_limits(sentence, text)
            return
        if (page.part, sentence.low) < self._read_to:
            return
        count = len(self.mentions)
        if "=" in text and is_legend(text):
            return
        rows = row_in_words(sentence) if is_row(text) else None
        for words in (text,) if rows is None else rows:
            self._read_terms(sentence, self._matcher.match(words))
        if len(self.mentions) > count and rows is None:
            last = self.mentions[-1]
            if last.affirms:
                self._run_on(last)

    def _read_terms(self, sentence: Sentence, terms: list[Term]) -> None:
        statements = read_statements(terms)
        heading = sentence.stretch.heading
        inherited = NOWHERE
        if heading:
            above = self._matcher.match(heading)
            if statements[0].head.role == "nothing" and statements[0].places and sentence.low > sentence.stretch.start:
                # A list of veins under "Thrombus is seen in:"
                statements = read_statements(above + terms)
            inherited = locate([term for term in above if term.kind == "place"], statements[0].head, self._exam)
        settle(statements)
        if any("policy" in statement.marks for statement in statements):
            return

        where, first = NOWHERE, len(self.mentions)
        for index, statement in enumerate(statements):
            head = statement.head
            if head.role == "strain":
                self._note_strain(statement)
            elif head.role in _BEARS_ON_CLOT or head.kind == "two_way":
                where = self._place(statements, index, inherited)
                if head.role == "limit":
                    self._note_limit(statements, statement, where)
                self.mentions += mentions_of(sentence, statement, where, self._exam)
        if len(statements) > 1 and len(self.mentions) > first:
            self._relate_within(statements, self.mentions[first:])

    def _place(self, statements: list[Statement], index: int, inherited: Where) -> Where:
        """A statement's own places, else those of the subject it shares, else its heading's."""
        statement = statements[index]
        head, exam = statement.head, self._exam
        where = locate(statement.places, head, exam) if statement.places else NOWHERE
        if not where.sites and head.code not in ("pe", "chronic_pe") or "same" in statement.marks and not where.sites:
            for lender in _lenders(statements, index):
                lent = locate(lender.places + statement.places, head, exam)
                if lent.sites:
                    if where.side and "pe" in lent.sites:
                        break
                    where = lent
                    break
        if inherited is not NOWHERE:
            sites = where.sites or inherited.sites
            side = where.side or inherited.side
            if not where.side and not side and inherited.sites:
                for group in inherited.sites.values():
                    for site in group:
                        side = merge_sides(side, site.side)
            where = Where(
                sites,
                side,
                where.region or inherited.region,
                where.in_vein or inherited.in_vein,
                where.in_artery or inherited.in_artery,
                where.several,
            )
        return where

    def _relate_within(self, statements: list[Statement], mentions: list[Mention]) -> None:
        """What the rest of the sentence says that a mention is: the same clot, an artefact, or tumour."""
        for index in range(1, len(statements)):
            later = statements[index]
            if later.state in ("absent", "query") or later.head.role not in ("clot", "other", "mimic", "probability"):
                continue
            own = [mention for mention in mentions if mention.statement is statements[index - 1]]
            if later.head.role == "probability":
                own = mentions
            if (
                later.joint in ("link", "which", "versus")
                or not later.joint
                or "hedge" in later.marks
                or own is mentions
            ):
                for mention in own:
                    explain(mention, later, [other for other in mentions if other.statement is later])

    def _run_on(self, mention: Mention) -> None:
        """Later sentences that go on about a clot without naming it: "It extends into ...", "Location: ..."."""
        sentence = mention.sentence
        for _ in range(_LONGEST_RUN_ON):
            following = self._document.after(sentence)
            if following is None:
                return
            sentence = following
            text = sentence.page.lower[sentence.low : sentence.high]
            if not _GOES_ON.match(text):
                return
            statements = read_statements(self._matcher.match(text))
            settle(statements)
            first = statements[0]
            if first.head.role in ("nothing", "other", "mimic", "clot") and first.state not in ("absent", "query"):
                own = [other for other in self.mentions if other.statement is mention.statement]
                if first.head.role == "nothing":
                    self._extend(own, sentence, first)
                    self._read_to = (sentence.page.part, sentence.high)
                else:
                    for each in own:
                        explain(each, first, [])

    def _extend(self, mentions: list[Mention], sentence: Sentence, statement: Statement) -> None:
        source = mentions[0]
        source.statement.marks |= statement.marks & {
            "acute",
            "subacute",
            "chronic",
            "acute_on_chronic",
            "known",
            "already",
            "new",
            "grown",
            "device",
        }
        if statement.places and statement.state in ("", "possible"):
            statement.head = source.statement.head
            where = locate(statement.places, statement.head, self._exam)
            if where.sites or where.side:
                statement.marks |= source.statement.marks - {"name", "label"}
                statement.state = source.statement.state
                for added in mentions_of(sentence, statement, where, self._exam):
                    added.kind = source.kind if added.kind == "unplaced" else added.kind
                    added.rule = "continued"
                    self.mentions.append(added)

    def _read_limits(self, sentence: Sentence, text: str) -> None:
        """The technique holds no findings, but may say that the exam fell short."""
        count, strain = len(self.mentions), self.right_heart_strain
        self._read_terms(sentence, self._matcher.match(text))
        self.mentions[count:] = [mention for mention in self.mentions[count:] if mention.assertion == "not_assessed"]
        self.right_heart_strain = strain

    def _note_strain(self, statement: Statement) -> None:
        if statement.state in ("", "possible"):
            self.right_heart_strain = True
        elif statement.state in ("absent", "resolved") and not self.right_heart_strain:
            self.right_heart_strain = False

    def _note_limit(self, statements: list[Statement], statement: Statement, where: Where) -> None:
        if statement.state in ("absent", "query") or self.limited:
            return
        words = statement.head.words
        if words[0] in ("limited", "limit", "limits") and statement.places and statement.places[0].words == ("to",):
            return  # "limited to the calf veins"
        if (
            words == ("limited",)
            and not any(each.marks & {"verb", "titled"} or each.joint == "link" for each in statements)
            and len(statements) == 1
            and statement.places
        ):
            return  # "Limited bedside ultrasound of the arm" names a short protocol
        places = [term for each in statements for term in each.places if term.kind == "place"]
        about_vessels = any(each.head.role == "clot" for each in statements) or any(
            term.role not in ("elsewhere", "lung", "lobe", "side") for term in places
        )
        about_else = any(term.role == "elsewhere" for term in places) or any(
            each.head.words[-1:] in (("parenchyma",), ("parenchymal",), ("nodules",)) for each in statements
        )
        self.limited = about_vessels or (not about_else and self._exam.type != "other")


_GOES_ON = re.compile(
    r"[\s,*-]*(?:(?:this|these|it|they|(?:the )?(?:appearances?|findings?|features|picture|aspect|morphology))\b"
    r"(?! (?:study|exam|report|result|w(?:as|ere) (?:disc|comm|call|tele)))"
    r"|(?:\w+ ){0,3}(?:locations?|level|laterality|side|site|chronicity|acuity|age|extent|distribution|vessel|involved)\s*:)"
)


def _lenders(statements: list[Statement], index: int) -> list[Statement]:
    """The neighbours whose places a statement without any may be speaking of, nearest first."""
    lenders = []
    at = index
    while at > max(index - 4, 0):
        if (
            statements[at].joint == "break"
            and "shows" not in statements[at].marks
            and statements[at].head.role == "clot"
        ):
            if statements[at].marks.isdisjoint(("there", "anaphor")):
                break
        at -= 1
        if statements[at].places:
            lenders.append(statements[at])
    for later in statements[index + 1 : index + 4]:
        # "thrombus or stenosis in the femoral vein", "occlusion of the artery by thrombus"
        if (
            later.joint == "break"
            or later.cue
            and later.joint not in ("link", "or", "")
            and later.cue is not statements[index].cue
        ):
            break
        if later.places and ("subject" not in later.marks or "same" in later.marks):
            lenders.insert(0 if later.joint in ("or", "link", "") else len(lenders), later)
            break
    return lenders


def explain(mention: Mention, by: Statement, own: list[Mention]) -> None:
    """Applies "... consistent with embolus", "... due to artefact" or "... representing tumour" to a mention."""
    head, statement = by.head, mention.statement
    if not mention.affirms or head.role == "probability":
        return
    unnamed = statement.head.role == "sign" or statement.head.code == "defect"
    if head.role == "mimic" and by.joint != "versus":
        if unnamed or by.joint == "link":
            mention.kind, mention.rule = "not_vte", f"not_thrombotic_{head.code}"
    elif (
        head.code == "artifact"
        and by.joint != "versus"
        and (unnamed or by.joint in ("link", "which") or "the" in by.marks)
    ):
        doubt = (
            by.state == "possible"
            and by.cue is not None
            and by.cue.words[0]
            not in ("likely", "probably", "favored", "favoured", "favor", "favour", "favors", "favours", "presumably")
        )
        mention.assertion, mention.rule = "possible" if doubt else "absent", "artefact"
        statement.marks.add("further")
    elif head.code in ("tumour", "procedure") and unnamed and by.joint != "versus":
        mention.kind, mention.rule = "not_vte", f"not_thrombotic_{head.code}"
    elif head.role == "clot" and unnamed:
        mention.weight = "firm"
        statement.marks |= by.marks & {"acute", "chronic", "subacute"}
        if by.state == "possible" or by.state == "not_excluded":
            mention.assertion = "possible"
        if mention.kind == "unplaced" and own:
            mention.kind = own[0].kind
