"""Finds a page's headings: before a colon, alone on a line, set off by punctuation, or run into their text."""

import re

from vte_models.text.headings import COMMON_WORDS, Heading, Headings, Opens
from vte_models.text.page import Page

Found = tuple[int, int, Heading]  # start, end, and what it is

_LONGEST_LABEL = 70
_DECORATION = " \t\n*#=_-[]<>|,"
_LAST_WORD = re.compile(r"\b(?:findings|impression|conclusion) *$")
_QUALIFIERS = ("final", "ct", "radiological", "diagnostic", "imaging")
_QUALIFIED = re.compile(r"\b(?:the|an|my|our|no|these|this|of|with|other|\w+(?:al|ic|ar|ve|ry|us|te))\s+$")
_SIDE_LINE = re.compile(r"\n[ *#=_-]*(?:right|left)\b[a-z ]{0,32}(?=[ *#=_-]*\n)")
_SET_OFF = re.compile(r"[a-z]*((?: [a-z]+){0,3}?)(?:[ *#=_\]]*(?:\n|$)|\.\s| +- | *[,;*=\]]| {2})")
# "Findings are typical" and "History of embolism" are sentences; "FINDINGS There is" has a heading.
_RUN_IN = re.compile(
    r"(?:findings|impression|conclusions?|history|indications?|technique|clinical (?:history|information)"
    r"|reason for (?:exam|examination|study))\s+"
    r"(?!(?:of|are|is|was|were|in|on|for|and|that|which|as|with|may|most|also|should|suggests?|favou?rs?|represents?"
    r"|\w*(?:ing|ive|ible|ent|ed|ous|ly))\b(?<!patent)(?<!negative)(?<!positive)(?<!suspected))"
)


def find_headings(page: Page, headings: Headings) -> list[Found]:
    text, classify = page.lower, headings.classify
    found: list[Found] = []
    floor = 0
    for _, at, end in headings.find_clues(page.encoded):
        if text[end - 1] == ":":
            colon = end - 1
            reach = colon - _LONGEST_LABEL if colon - _LONGEST_LABEL > floor else floor
            start = page.stops.rfind(46, reach, colon) + 1 or reach
            floor = end
            heading = classify(text[start:colon])
            if found and found[-1][2].opens == "history" and not (heading and heading.opens):
                last = _LAST_WORD.search(text, start, colon)
                if last and text.find("\n", found[-1][1], colon) < 0:  # "INDICATION: ? PE FINDINGS:", on one line
                    start, heading = last.start(), classify(last[0])
            if not heading:
                continue
            if heading.name == "a":  # the answer to a question
                continue
            if heading.name in COMMON_WORDS and start and text[start - 1] == "\n" and not page.ends_sentence(start - 1):
                continue  # the end of a longer label, after a wrap
            if heading.opens:
                start += heading.offset
            elif text[end : end + 1].isdigit() or (start and (start == reach or not page.ends_sentence(start - 1))):
                continue  # a time of day, or a colon within a sentence
            if found and found[-1][1] > start:
                found.pop()  # "Clinical" was only the beginning of "Clinical notes:"
            found.append((start, end, heading))
        elif not found or at >= found[-1][1]:
            if text[at] == "\n":
                bare = _side_line(page, headings, at)
            else:
                bare = _without_colon(page, headings, at, bool(found) and found[-1][2].opens == "history")
            if bare:
                found.append(bare)
    return found


def _side_line(page: Page, headings: Headings, at: int) -> Found | None:
    line = _SIDE_LINE.match(page.lower, at)
    if line and (heading := headings.classify(line[0])) and heading.side and not page.is_wrap(at):
        return at + 1, line.end(), heading
    return None


def _dictated(text: str, at: int, after_preamble: bool) -> Found | None:
    """A heading in the midst of dictation that has no full stops."""
    opens: Opens = "findings" if text[at] == "f" else "impression"
    if not text.startswith(("impression", "findings") if after_preamble else "impression", at):
        if not text.startswith(", conclusion", at - 2):
            return None
    run_in = _RUN_IN.match(text, at)
    if run_in and not _QUALIFIED.search(text, max(at - 16, 0), at):
        return at, run_in.end(), Heading(opens, opens)
    return None


def _without_colon(page: Page, headings: Headings, at: int, after_preamble: bool) -> Found | None:
    text = page.lower
    if at and text[at - 1].isalpha():
        return None
    reach = at - 30 if at > 30 else 0
    start = page.stops.rfind(46, reach, at) + 1
    before = text[start or reach : at].strip(_DECORATION)
    if (reach and not start) or before.count(" ") > 1 or ":" in before:
        return _dictated(text, at, after_preamble)
    if start and not page.ends_sentence(start - 1):
        return None
    if ending := _SET_OFF.match(text, at):
        label = text[start : ending.end(1)].strip(_DECORATION)
        heading = headings.classify(label)
        if heading and heading.opens and (heading.exact or before in _QUALIFIERS or heading.opens == "addendum"):
            # A sentence's first word may happen to end a wrapped line.
            if ending[0][-1] != "\n" or text[start - 1 : start] in ("", "\n") or not page.is_wrap(ending.end() - 1):
                return start, ending.end(), heading
    if not before and (run_in := _RUN_IN.match(text, at)) and (heading := headings.classify(run_in[0])):
        return start, run_in.end(), heading
    if text.startswith("addendum", at) and (not before or text[start - 1 : start] in ("", "\n")):
        return start, at + len("addendum"), Heading("addendum", "addendum")
    return None
