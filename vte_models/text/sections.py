"""Divides a page into stretches, each under one section and sub-heading."""

import re

from msgspec import Struct

from vte_models.labels import Section
from vte_models.text.headings import Heading, Headings
from vte_models.text.page import Page

PREAMBLE = frozenset({"exam", "history", "technique", "comparison"})

_LONGEST_LABEL = 70
_DECORATION = " \t\n*#=_-[]<>|,"
_BLANK_LINE = re.compile(r"\n[ \t]*\n")
_CONTENT = re.compile(r"[a-z0-9]")
_SIDE_LINE = re.compile(r"\n[ *#=_-]*(?:right|left)\b[a-z ]{0,32}(?=[ *#=_-]*\n)")
_BARE_END = re.compile(r"[a-z]*((?: [a-z]+){0,3}?)(?:[ *#=_\]]*(?:\n|$)|\.\s| +- | *[,;*=\]]| {2})")
_RUN_IN = re.compile(
    r"(?:findings|impression|conclusions?|addendum|history|indications?|technique|clinical (?:history|information)) "
    r"(?!(?:of|are|is|was|were|in|on|for|and|that|which|as|with|may|most|also|should|discussed|communicated"
    r"|\w*(?:ing|ive|ible|ent|ed|ous|ly)|suggests?|favou?rs?|represents?)\b(?<!patent)(?<!negative)(?<!positive)"
    r"(?<!suspected))"
)
# What marks the first finding, when a preamble runs into the findings with no heading between them.
_OBSERVES = re.compile(
    r"\b(?:there\s+(?:is|are|was|were)|no\s+(?:\w+\s+)?(?:evidence|signs?|filling|pulmonary|deep|acute|dvt|pe|embol\w+"
    r"|thromb\w+)|seen|noted|identified|observed|demonstrat(?:es?|ed|ing)|show(?:s|ed|ing)?|reveal(?:s|ed)?|patent"
    r"|filling\s+defects?|\w*compressible|opacified|presence\s+of|contains?|normal(?:ly)?|negative|positive\s+for"
    r"|(?:is|are)\s+present|(?:\w*occlusive\s+)?(?:thrombus|embolus|emboli)\s+(?:in|within))\b"
)
_LOOKS_BACK = re.compile(
    r"\b(?:prior|previous\w*|outside|ago|known|last|earlier|which|dimer|for\s+the|presence\s+or)\b"
)


class Stretch(Struct, gc=False):
    start: int
    end: int
    section: Section
    heading: str  # the side and sub-heading that carry over to it
    opened: int  # where its section began, which tells one addendum from another
    headed: bool = True  # False for text above the first heading


def outline(page: Page, headings: Headings) -> list[Stretch]:
    marks = _find_headings(page, headings)
    length = len(page.lower)
    body: Section = "addendum" if page.part else "findings"
    stretches = [Stretch(0, length, body, "", 0, headed=False)]
    last_findings = last_impression = -1
    for start, _, heading in marks:
        if heading.opens == "findings":
            last_findings = start
        elif heading.opens == "impression":
            last_impression = start

    side, above = "", False
    for start, end, heading in marks:
        previous = stretches[-1]
        previous.end = start
        section, opens = previous.section, heading.opens
        if opens is None:
            if section in PREAMBLE and start < last_findings and not _starts_paragraph(page, start):
                previous.end = length  # a field of the history, such as "Leg: left"
                continue
            _close(page, stretches, body, previous.start < last_findings)
            section = body if section in PREAMBLE or section == "recommendation" else stretches[-1].section
            side = heading.side or side
            name = heading.name if heading.side or not side else f"{side} {heading.name}"
            stretches.append(Stretch(start, length, section, name, previous.opened))
            continue
        _close(page, stretches, body, previous.start < last_findings)
        if opens == "addendum":
            body, above = "addendum", not page.part and (above or _nothing_reported(page, stretches, start))
        elif opens == "original" or (above and (opens != "impression" or start == last_impression)):
            body, above = "findings", False
        if opens == "original" or (body == "addendum" and opens in ("findings", "impression")):
            opens = body
        side = heading.side
        stretches.append(Stretch(end, length, opens, side, start))
    _close(page, stretches, body, False)
    return stretches


def _close(page: Page, stretches: list[Stretch], body: Section, findings_follow: bool) -> None:
    """Ends the last stretch early where its heading does not reach as far as the next one."""
    stretch = stretches[-1]
    preamble = stretch.section in PREAMBLE and not findings_follow
    organ = stretch.heading and not stretch.heading.startswith(("right", "left"))
    if not (preamble or organ or stretch.section == "recommendation"):
        return
    text = page.lower
    content = _CONTENT.search(text, text.find(":", stretch.start) if organ else stretch.start, stretch.end)
    if not content:
        return
    blank = _BLANK_LINE.search(text, content.start(), stretch.end)
    end = blank.start() if blank else stretch.end
    if preamble:
        # The first sentence is the preamble's own, unless the heading only names the exam.
        second = content.start() if stretch.section == "exam" else page.sentence_end(content.start(), end)
        while observed := _OBSERVES.search(text, second, end):
            start = page.sentence_start(observed.start(), second)
            second = page.sentence_end(observed.end(), end)
            if not _LOOKS_BACK.search(text, start, second):
                end = start
                break
        line_end = text.find("\n", content.start(), end)
        while line_end >= 0 and page.is_wrap(line_end):
            line_end = text.find("\n", line_end + 1, end)
        if (
            line_end >= 0
            and (not blank or stretch.section == "exam")
            and ":" in text[stretch.opened : content.start()]
            and "\n" not in text[stretch.opened : content.start()]
        ):
            end = line_end
    if end < stretch.end:
        section = stretch.section if organ else body
        stretches.append(Stretch(end, stretch.end, section, "", stretch.opened, headed=not preamble))
        stretch.end = end


def _nothing_reported(page: Page, stretches: list[Stretch], position: int) -> bool:
    if any(stretch.headed and stretch.section in ("findings", "impression") for stretch in stretches):
        return False
    return "." not in page.lower[: min(position, stretches[0].end)]


def _starts_paragraph(page: Page, position: int) -> bool:
    return page.lower[max(position - 12, 0) : position].replace(" ", "").endswith("\n\n")


def _find_headings(page: Page, headings: Headings) -> list[tuple[int, int, Heading]]:
    """Each heading with its start and end, in order."""
    text, classify = page.lower, headings.classify
    marks: dict[int, tuple[int, int, Heading]] = {}
    floor, claimed = 0, set()
    while (colon := text.find(":", floor)) >= 0:
        reach = max(floor, colon - _LONGEST_LABEL)
        line = text.rfind("\n", reach, colon) + 1
        start = max(reach, line, text.rfind(".", reach, colon) + 1)
        heading = classify(text[start:colon])
        if heading and heading.opens:
            marks[start] = (start + heading.offset, colon + 1, heading)
            claimed.update(range(start, colon))
        elif heading and not text[colon + 1 : colon + 2].isdigit() and page.sentence_start(colon, reach) == start:
            if start > reach or start == 0:
                marks[start] = (start, colon + 1, heading)
        floor = colon + 1

    for _, at, _ in headings.bare.catch(page.spaced):
        if at not in claimed and (mark := _bare_heading(page, headings, at)):
            marks.setdefault(mark[0], mark)
    for line_match in _SIDE_LINE.finditer(text):
        heading = classify(line_match[0])
        if heading and heading.side and not page.is_wrap(line_match.start()):
            marks.setdefault(line_match.start() + 1, (line_match.start() + 1, line_match.end(), heading))
    return [marks[start] for start in sorted(marks)]


def _bare_heading(page: Page, headings: Headings, at: int) -> tuple[int, int, Heading] | None:
    """A heading with no colon: alone on its line, set off by punctuation, or run into its text."""
    text = page.lower
    if text.startswith((", impression ", ", conclusion "), at - 2) and (run_in := _RUN_IN.match(text, at)):
        return at, run_in.end(), Heading("impression", "impression")  # dictation with commas for full stops
    reach = max(at - 30, 0)
    start = page.sentence_start(at, reach)
    if start == reach and reach and (start := text.rfind("\n", reach, at) + 1) == 0:
        return None
    before = text[start:at].strip(_DECORATION)
    if before.count(" ") > 1 or ":" in before:
        return None
    if ending := _BARE_END.match(text, at):
        heading = headings.classify(text[start : ending.end(1)])
        whole = heading and len(heading.name) >= len(text[start : ending.end(1)].strip(_DECORATION)) - 1
        if heading and heading.opens and (whole or before in ("final", "ct", "radiological", "diagnostic", "imaging")):
            # "Clinical history of ..." and "Findings discussed." are sentences.
            if heading.opens == "addendum" or heading.name.count(" ") < 2 or "." not in ending[0]:
                if " of" not in ending[1] and not _is_sentence(heading, ending[1]):
                    return start, ending.end(), heading
    if not before and (run_in := _RUN_IN.match(text, at)) and (heading := headings.classify(run_in[0])):
        return start, run_in.end(), heading
    if text.startswith("addendum", at) and (heading := headings.classify(text[start : at + 8])):
        return (start, at + 8, heading) if not before or text[start - 1 : start] in ("", "\n") else None
    return None


def _is_sentence(heading: Heading, trailing: str) -> bool:
    return (
        bool(trailing) and heading.opens != "addendum" and heading.name.split()[0] in ("findings", "history", "result")
    )
