"""Mentions as the findings that are stored: offsets into the source, and vocabulary codes."""

from vte_models.decide.detail import age_of, seen_before
from vte_models.labels import Finding
from vte_models.rules import Mention
from vte_models.rules.sites import Site

_NO_SITE = (Site(),)
_FURTHEST = 2000
_THERE = frozenset({"present", "possible", "retracted"})


def findings_of(mentions: list[Mention]) -> tuple[Finding, ...]:
    """Clot gives a row for each vessel. A list of vessels that are clear, or were not seen, shares one row."""
    findings = []
    sentence = statement = None
    for mention in mentions:
        if mention.sentence is not sentence:
            sentence = mention.sentence
            page, cursor, around = sentence.page, sentence.low, sentence.span()
        if mention.statement is not statement:
            statement = mention.statement
            first, last = statement.head.ends
            # `spaced` is one ahead of the text, so the space before a word has the word's own offset.
            limit = min(sentence.high, cursor + _FURTHEST) + 2
            start = page.spaced.find(first, cursor, limit)
            end = page.spaced.find(last, start, limit)
            if start < 0 or end < 0 or not statement.head.words:  # a respelt word, or a row of a table
                span = around
            else:
                cursor = end + len(last) - 2
                span = page.source_span(start, cursor)
        there, where = mention.assertion in _THERE, mention.where
        sites = where.sites.get(mention.kind)
        for site in sites if sites and (there or len(sites) == 1) else _NO_SITE:
            findings.append(
                Finding(
                    page.part,
                    *span,
                    *around,
                    sentence.stretch.section,
                    mention.kind,
                    mention.assertion,
                    mention.rule,
                    statement.cue.phrase if statement.cue else None,
                    site.vessel or None,
                    site.level or None,
                    site.side or (where.side if where.side and not site.caval else "unspecified"),  # type: ignore[arg-type]
                    age_of(mention),
                    there and seen_before(mention),
                )
            )
    return tuple(findings)
