"""A report with its addenda, read lazily: sections and sentences are found only where somebody asks."""

from collections.abc import Sequence
from functools import cache

from msgspec import Struct

from vte_models.labels import Section
from vte_models.text.cleaning import Rejected
from vte_models.text.headings import Headings
from vte_models.text.net import Net
from vte_models.text.page import Page
from vte_models.text.sections import Outline, Stretch


class Sentence(Struct, gc=False):
    page: Page
    stretch: Stretch
    low: int  # offsets in the cleaned page; `start` and `end` are those in the source
    high: int

    @property
    def text(self) -> str:
        return " ".join(self.page.text[self.low : self.high].split()).lstrip(", ")

    @property
    def section(self) -> Section:
        return self.stretch.section

    @property
    def heading(self) -> str:
        return self.stretch.heading

    @property
    def part(self) -> int:
        return self.page.part

    @property
    def start(self) -> int:
        return self.span()[0]

    @property
    def end(self) -> int:
        return self.span()[1]

    def span(self) -> tuple[int, int]:
        raw = self.page.lower[self.low : self.high]
        start = self.high - len(raw.lstrip(", \t\n"))
        return self.page.source_span(start, max(start, self.low + len(raw.rstrip())))

    def following(self) -> "Sentence | None":
        """The next sentence under the same heading."""
        low, ceiling = self.high, self.stretch.end
        while low < ceiling:
            high = self.page.sentence_end(low, ceiling)
            if not self.page.spaced[low + 1 : high + 1].isspace():
                return Sentence(self.page, self.stretch, low, high)
            low = high
        return None


class Document:
    __slots__ = ("_headings", "_outlines", "pages")

    def __init__(self, pages: list[Page], headings: Headings) -> None:
        self.pages = pages
        self._headings = headings
        self._outlines: dict[int, Outline] = {}

    @property
    def text(self) -> str:
        return "\n\nADDENDUM: ".join(page.text for page in self.pages)

    def outline(self, page: Page) -> Outline:
        if page.part not in self._outlines:
            self._outlines[page.part] = Outline(page, self._headings)
        return self._outlines[page.part]

    def sentences(self, net: Net | None = None) -> list[Sentence]:
        """The sentences that hold one of the net's stems, or all of them, in reading order."""
        if net is None:
            return self._all_sentences()
        found = []
        for page in self.pages:
            spaced = page.spaced
            if hits := net.catch(spaced, True):
                outline, high = self.outline(page), 0
                for _, start, _ in hits:
                    position = start if spaced[start] == 32 else start - 1
                    # A stem past its stretch's end is part of the next section's heading.
                    if position >= high and position < (stretch := outline.at(position)).end:
                        low = page.sentence_start(position, high if high > stretch.start else stretch.start)
                        high = page.sentence_end(position, stretch.end)
                        found.append(Sentence(page, stretch, low, high))
        return found

    def after(self, sentence: Sentence) -> Sentence | None:
        """The next sentence of the same section, under whatever sub-heading."""
        if following := sentence.following():
            return following
        stretch = self.outline(sentence.page).after(sentence.stretch)
        return (
            _first_sentence(sentence.page, stretch) if stretch and stretch.opened == sentence.stretch.opened else None
        )

    def _all_sentences(self) -> list[Sentence]:
        found = []
        for page in self.pages:
            outline = self.outline(page)
            stretch: Stretch | None = outline.at(0)
            while stretch:
                sentence = _first_sentence(page, stretch)
                while sentence:
                    found.append(sentence)
                    sentence = sentence.following()
                stretch = outline.after(stretch)
        return found


def _first_sentence(page: Page, stretch: Stretch) -> Sentence | None:
    return Sentence(page, stretch, stretch.start, stretch.start).following()


@cache
def _shipped_headings() -> Headings:
    return Headings()


def read_document(text: str | None, addenda: Sequence[str | None] = (), headings: Headings | None = None) -> Document:
    """Raises `Rejected` for a report that cannot be read, or whose addendum cannot: it might reverse the report."""
    pages = [Page(text, 0)]
    for part, addendum in enumerate(addenda, 1):
        try:
            pages.append(Page(addendum, part))
        except Rejected as rejection:
            if rejection.reason != "empty_text":
                raise
    return Document(pages, headings or _shipped_headings())
