"""Divides a page into stretches, each under one section and sub-heading."""

import re
from bisect import bisect_right

from msgspec import Struct

from vte_models.labels import Section
from vte_models.text.heading_finder import Found, find_headings
from vte_models.text.headings import Headings
from vte_models.text.page import Page

PREAMBLE = frozenset({"exam", "history", "technique", "comparison"})

_OPENS_A_REPORT = PREAMBLE | {"original", "findings"}
_BLANK_LINE = re.compile(r"\n[ \t]*\n")
_CONTENT = re.compile(r"[a-z0-9]")
# What marks the first finding, when a preamble runs into the findings with no heading between them.
_OBSERVES = re.compile(
    r"\b(?:there\s+(?:is|are|was|were)|no\s+(?:\w+\s+)?(?:evidence|signs?|filling|pulmonary|deep|acute|dvt|pe|embol\w+"
    r"|thromb\w+)|seen|noted|persists?|identified|observed|demonstrat(?:es?|ed|ing)|show(?:s|ed|ing)?|reveal(?:s|ed)?|patent"
    r"|filling\s+defects?|\w*compressible|not\s+compress|opacified|presence\s+of|contains?|normal(?:ly)?|negative|positive\s+for"
    r"|(?:is|are)\s+present|(?:\w*occlusive\s+)?(?:thrombus|embolus|emboli)\s+(?:in|within))\b"
)
_LOOKS_BACK = re.compile(
    r"\b(?:prior|previous\w*|outside|ago|known|last|earlier|which|dimer|for\s+the|presence\s+or|to\s+(?:show|demonstrate))\b"
)


class Stretch(Struct, gc=False):
    start: int
    end: int
    section: Section
    heading: str  # the side and sub-heading that carry over to it
    opened: int  # where its section began, which tells one addendum from another
    headed: bool = True  # False for text that no heading vouches for as a finding
    loose: bool = False  # its label only ends like a heading: "With contrast medium:"
    then: Section | None = None  # set while it may yet turn out to end early: the section that would follow


class Outline:
    """Most stretches hold nothing about clot, so where exactly one ends is settled only when it is looked at."""

    __slots__ = ("_page", "_starts", "_stretches")

    def __init__(self, page: Page, headings: Headings) -> None:
        self._page = page
        self._stretches = _divide(page, find_headings(page, headings))
        self._starts = [stretch.start for stretch in self._stretches]

    def at(self, position: int) -> Stretch:
        """The stretch at a position or, for one inside a section's heading, the stretch before it."""
        index = bisect_right(self._starts, position)
        stretch = self._stretches[index - 1]
        if stretch.then:
            self._settle(index - 1)
            return self.at(position)
        return stretch

    def after(self, stretch: Stretch) -> Stretch | None:
        index = bisect_right(self._starts, stretch.start)
        return self.at(self._starts[index]) if index < len(self._starts) else None

    def addenda(self) -> list[Stretch]:
        return [stretch for stretch in self._stretches if stretch.section == "addendum"]

    def reports_later(self) -> bool:
        """Whether findings or an impression come under a heading of their own."""
        return any(
            each.headed and each.section in ("findings", "impression") and not each.heading for each in self._stretches
        )

    def _settle(self, index: int) -> None:
        stretch = self._stretches[index]
        section, stretch.then = stretch.then, None
        end = _reach(self._page, stretch)
        if section and stretch.start < end < stretch.end:
            rest = Stretch(end, stretch.end, section, "", stretch.opened, headed=stretch.section not in PREAMBLE)
            self._stretches.insert(index + 1, rest)
            self._starts.insert(index + 1, end)
            stretch.end = end
        elif section and end <= stretch.start:
            stretch.section, stretch.headed = section, False


def _divide(page: Page, found: list[Found]) -> list[Stretch]:
    length = len(page.lower)
    body: Section = "addendum" if page.part else "findings"
    last = Stretch(0, length, body, "", 0, False)
    stretches = [last]
    last_findings = last_impression = -1
    for start, _, heading in found:
        if (
            heading.opens == "findings"
            and heading.name != "result"
            and (last_impression < 0 or heading.name.startswith("finding"))
        ):
            last_findings = start
        elif heading.opens == "impression":
            last_impression = start

    side, above, diagnosed = "", False, False
    for start, end, heading in found:
        opens, section = heading.opens, last.section
        if (
            start < max(last_findings, last_impression)
            and heading.name.startswith(("diagnosis", "dx"))
            and len(stretches) < 3
        ):  # the referrer's, not the radiologist's
            opens = "history"
        elif diagnosed and heading.name.startswith(("discussion", "comment")):
            opens = "recommendation"  # after a teaching case's diagnosis, these speak of the disease at large
        diagnosed = diagnosed or (opens == "impression" and heading.name.startswith(("diagnosis", "dx")))
        if opens is None:
            if section in PREAMBLE and start < last_findings and not _starts_paragraph(page, start):
                continue  # a field of the history, such as "Leg: left"
            section = body if section in PREAMBLE or section == "recommendation" else section
            side = heading.side or side
            name = heading.name if heading.side or not side else f"{side} {heading.name}"
            # A side carries on to the next one; an organ only to the end of its paragraph.
            stretch = Stretch(start, length, section, name, last.opened, then=None if side else section)
        else:
            if opens == "addendum":
                body, above = "addendum", not page.part and (above or _nothing_reported(page, stretches, start))
            elif opens == "original" or (above and (opens != "impression" or start == last_impression)):
                body, above = "findings", False
            if opens == "original" or (body == "addendum" and opens in ("findings", "impression")):
                opens = body
            side = heading.side
            unclosed = (opens in PREAMBLE and start > last_findings) or opens == "recommendation"
            then: Section | None = body if unclosed else None
            if above and opens == "addendum" and not any(each[2].opens in _OPENS_A_REPORT for each in found[:50]):
                then = "findings"
            stretch = Stretch(end, length, opens, side, start, loose=not heading.exact, then=then)
        last.end = start
        stretches.append(last := stretch)
    return stretches


def _reach(page: Page, stretch: Stretch) -> int:
    """How far a heading reaches when no heading closes it."""
    text = page.lower
    content = _CONTENT.search(text, text.find(":", stretch.start) if stretch.heading else stretch.start, stretch.end)
    if not content:
        return stretch.end
    first = content.start()
    blank = _BLANK_LINE.search(text, first, stretch.end)
    end = blank.start() if blank else stretch.end
    if stretch.section not in PREAMBLE:
        return end
    if (not blank or stretch.section == "exam") and "\n" not in text[stretch.opened : first].lstrip():
        # "History: dyspnoea" on one line of a report that has no paragraphs.
        line_end = text.find("\n", first, end)
        while (
            line_end >= 0
            and not text[max(line_end - 3, 0) : line_end].rstrip().endswith(".")
            and page.is_wrap(line_end)
        ):
            line_end = text.find("\n", line_end + 1, end)
        end = line_end if line_end >= 0 else end
    # The first sentence is the preamble's own, unless the heading only names the exam or a series of its images.
    after_first = first if stretch.section == "exam" else page.sentence_end(first, end)
    position = first if stretch.loose and stretch.section == "technique" else after_first
    while observed := _OBSERVES.search(text, position, end):
        start = page.sentence_start(observed.start(), position)
        position = page.sentence_end(observed.end(), end)
        if not _LOOKS_BACK.search(text, start, position):
            return start
    # A report is never all preamble.
    return after_first if end == len(text) and stretch.opened < 3 else end


def _nothing_reported(page: Page, stretches: list[Stretch], position: int) -> bool:
    if len(stretches) > 20 or any(each.headed and each.section in ("findings", "impression") for each in stretches):
        return False
    return page.lower.find(".", 0, min(position, stretches[0].end)) < 0


def _starts_paragraph(page: Page, position: int) -> bool:
    return page.lower[max(position - 12, 0) : position].replace(" ", "").endswith("\n\n")
