"""One cleaned text, and where its sentences end. Letter case is never consulted, so it cannot change a label."""

import re
import string

from vte_models.text.cleaning import clean
from vte_models.text.wraps import is_wrap

_ALPHANUMERIC = (string.ascii_letters + string.digits).encode()
_SPACED = bytes(byte if byte in _ALPHANUMERIC else 32 for byte in range(256))
_STOPS = bytes(46 if byte in b".!?\n\f\v" else 32 for byte in range(256))

_ABBREVIATIONS = frozenset(
    b"""dr vs approx e g i v vv a aa fig rt lt prox dist ant sup inf ext int resp incl cf st art
    pulm saph compr fem tib segm""".split()
)
_ANSWER = re.compile(r"\s*(?:a: *)?(?:yes|no|y|n|none|present|absent|negative|positive) *(?:[.,;\n(-]|$)")


class Page:
    """A report's text or one addendum's. `lower` is for reading and `spaced` for searching; offsets hold in both."""

    __slots__ = ("_width", "encoded", "lower", "offsets", "part", "spaced", "stops", "text")

    def __init__(self, source: str | None, part: int) -> None:
        self.text, self.offsets = clean(source)
        self.part = part
        self.lower = self.text.lower()
        self.encoded = encoded = self.lower.encode()
        # The leading space lets a whole word match at the very start; it shifts these offsets by one.
        self.spaced = b" %b " % encoded.translate(_SPACED)
        self.stops = encoded.translate(_STOPS)
        self._width = 0

    def source_span(self, start: int, end: int) -> tuple[int, int]:
        return self.offsets.span(start, end) if self.offsets else (start, end)

    def sentence_start(self, position: int, floor: int) -> int:
        while (position := self.stops.rfind(46, floor, position)) >= 0:
            if self.ends_sentence(position):
                return position + 1
        return floor

    def sentence_before(self, position: int, floor: int) -> tuple[int, int]:
        """The span of the sentence before the one at `position`. It is empty where none lies after `floor`."""
        end = floor + len(self.lower[floor:position].rstrip())
        return self.sentence_start(max(end - 1, floor), floor), end

    def sentence_end(self, position: int, ceiling: int) -> int:
        while (position := self.stops.find(46, position, ceiling)) >= 0:
            if self.ends_sentence(position):
                return position + 1
            position += 1
        return ceiling

    def ends_sentence(self, position: int) -> bool:
        """Whether the stop at `position` is one, and not a decimal point, an abbreviation's or a wrap."""
        text = self.lower
        mark = text[position]
        if mark == ".":
            word = self.spaced[position - 6 if position > 6 else 0 : position + 1].rpartition(b" ")[2]
            if word in _ABBREVIATIONS:
                return text.startswith("\n\n", position + 1)
            return word.isalpha() or not text[position + 1 : position + 2].isdigit()
        if mark == "\n":
            before = text[position - 1]
            return before == "\n" or (before == "." and self.ends_sentence(position - 1)) or not self.is_wrap(position)
        if mark == "?":  # "? DVT" opens a query, and "DVT? No" is a field with its value
            return text[position - 1].isalnum() and not _ANSWER.match(text, position + 1)
        return True

    def is_wrap(self, position: int) -> bool:
        return is_wrap(self.lower, position, self._wrap_width)

    def _wrap_width(self) -> int:
        if not self._width:
            self._width = max(map(len, map(str.rstrip, self.lower.split("\n"))))
        return self._width
