"""Finds a page's headings: before a colon, alone on a line, set off by punctuation, or run into their text."""

import re

from vte_models.text.headings import Heading, Headings
from vte_models.text.page import Page

Found = tuple[int, int, Heading]  # start, end, and what it is

_LONGEST_LABEL = 70
_DECORATION = " \t\n*#=_-[]<>|,"
_QUALIFIERS = ("final", "ct", "radiological", "diagnostic", "imaging")
_SIDE_LINE = re.compile(r"\n[ *#=_-]*(?:right|left)\b[a-z ]{0,32}(?=[ *#=_-]*\n)")
_SET_OFF = re.compile(r"[a-z]*((?: [a-z]+){0,3}?)(?:[ *#=_\]]*(?:\n|$)|\.\s| +- | *[,;*=\]]| {2})")
# "Findings are typical" and "History of embolism" are sentences; "FINDINGS There is" has a heading.
_RUN_IN = re.compile(
    r"(?:findings|impression|conclusions?|history|indications?|technique|clinical (?:history|information)"
    r"|reason for (?:exam|examination|study)) "
    r"(?!(?:of|are|is|was|were|in|on|for|and|that|which|as|with|may|most|also|should|suggests?|favou?rs?|represents?"
    r"|\w*(?:ing|ive|ible|ent|ed|ous|ly))\b(?<!patent)(?<!negative)(?<!positive)(?<!suspected))"
)


def find_headings(page: Page, headings: Headings) -> list[Found]:
    text, classify = page.lower, headings.classify
    found: list[Found] = []
    floor = 0
    while (colon := text.find(":", floor)) >= 0:
        reach = colon - _LONGEST_LABEL if colon - _LONGEST_LABEL > floor else floor
        start = page.stops.rfind(46, reach, colon) + 1 or reach
        floor = colon + 1
        if heading := classify(text[start:colon]):
            if heading.opens:
                found.append((start + heading.offset, floor, heading))
            elif (start > reach or not start) and not text[floor : floor + 1].isdigit():  # not a time of day
                if not start or page.ends_sentence(start - 1):
                    found.append((start, floor, heading))

    with_colons = len(found)
    for _, at, end in headings.bare.catch(page.spaced):
        if ":" not in text[end - 1 : end + 3] and (bare := _without_colon(page, headings, at)):
            found.append(bare)
    for line in _SIDE_LINE.finditer(text):
        if (heading := classify(line[0])) and heading.side and not page.is_wrap(line.start()):
            found.append((line.start() + 1, line.end(), heading))
    return found if len(found) == with_colons else _in_order(found[:with_colons], found[with_colons:])


def _in_order(with_colons: list[Found], others: list[Found]) -> list[Found]:
    """Where two overlap, the one with a colon stands."""
    taken = {at for start, end, _ in with_colons for at in (start, end)}
    ordered: list[Found] = []
    for heading in sorted(with_colons + [each for each in others if each[0] not in taken], key=lambda each: each[0]):
        if not ordered or heading[0] >= ordered[-1][1]:
            ordered.append(heading)
    return ordered


def _without_colon(page: Page, headings: Headings, at: int) -> Found | None:
    text = page.lower
    reach = at - 30 if at > 30 else 0
    start = page.stops.rfind(46, reach, at) + 1
    before = text[start or reach : at].strip(_DECORATION)
    if (reach and not start) or before.count(" ") > 1 or ":" in before:
        dictated = text.startswith((", impression ", ", conclusion "), at - 2) and _RUN_IN.match(text, at)
        return (at, dictated.end(), Heading("impression", "impression")) if dictated else None
    if start and not page.ends_sentence(start - 1):
        return None
    if ending := _SET_OFF.match(text, at):
        label = text[start : ending.end(1)].strip(_DECORATION)
        heading = headings.classify(label)
        if heading and heading.opens and (heading.exact or before in _QUALIFIERS or heading.opens == "addendum"):
            return start, ending.end(), heading
    if not before and (run_in := _RUN_IN.match(text, at)) and (heading := headings.classify(run_in[0])):
        return start, run_in.end(), heading
    if text.startswith("addendum", at) and (not before or text[start - 1 : start] in ("", "\n")):
        return start, at + len("addendum"), Heading("addendum", "addendum")
    return None
