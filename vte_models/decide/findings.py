"""Mentions as the findings that are stored: offsets into the source, and vocabulary codes."""

from typing import cast

from vte_models.decide.detail import age_of
from vte_models.labels import Finding, Side
from vte_models.rules import Mention
from vte_models.rules.sites import Site

_NO_SITE = (Site(),)


def findings_of(mentions: list[Mention]) -> tuple[Finding, ...]:
    """Clot gives a row for each vessel. A list of vessels that are clear, or were not seen, shares one row."""
    findings = []
    sentence, cursor, around, earlier = None, 0, (0, 0), None
    span = around
    for mention in mentions:
        statement, where = mention.statement, mention.where
        if mention.sentence is not sentence:
            sentence = mention.sentence
            cursor, around = sentence.low, sentence.span()
        page = sentence.page
        if statement is not earlier:
            earlier, words = statement, statement.head.words or ("positive",)
            # `spaced` is one ahead of the text, so the space before a word has the word's own offset.
            start = page.spaced.find(f" {words[0]} ".encode(), cursor, sentence.high + 2)
            last = start if len(words) == 1 else page.spaced.find(f" {words[-1]} ".encode(), start, sentence.high + 2)
            if start >= 0 and last >= 0:
                cursor = last + len(words[-1])
                span = page.source_span(start, cursor)
            else:  # a respelt word, or a row of a table
                span = around
        sites = where.sites.get(mention.kind) or _NO_SITE
        there = mention.assertion in ("present", "possible", "retracted")
        if not there and len(sites) > 1:
            sites = _NO_SITE
        for site in sites:
            findings.append(
                Finding(
                    page.part,
                    span[0],
                    span[1],
                    around[0],
                    around[1],
                    sentence.stretch.section,
                    mention.kind,
                    mention.assertion,
                    mention.rule,
                    statement.cue.phrase if statement.cue else None,
                    site.vessel or None,
                    site.level or None,
                    cast(Side, site.side or (where.side if not site.vessel.endswith("cava") else "") or "unspecified"),
                    age_of(mention) if statement.marks else "unclassified",
                    there and not statement.marks.isdisjoint(("known", "already")),
                )
            )
    return tuple(findings)
