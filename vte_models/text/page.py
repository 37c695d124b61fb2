"""One cleaned text, and where its sentences end. Letter case is never consulted, so it cannot change a label."""

import re
import string

from vte_models.text.cleaning import clean

_ALPHANUMERIC = (string.ascii_letters + string.digits).encode()
_SPACED = bytes(byte if byte in _ALPHANUMERIC else 32 for byte in range(256))
_STOPS = bytes(46 if byte in b".!?\n\f\v" else 32 for byte in range(256))

_WIDEST_WRAP = 132
_NARROWEST_WRAP = 28
_ABBREVIATIONS = frozenset(
    b"dr vs approx e g i v vv a aa fig rt lt prox dist ant sup inf ext int resp incl cf st art pulm saph compr fem tib".split()
)
# No sentence or list line ends on one of these, and none begins with one of the next.
_DANGLING = frozenset(
    """a an the of in on at to for from with without within into and or nor no not is are was were be been has have had
    than as by but that which any there this these its their both through between involving extending shows show
    demonstrates demonstrate reveals including suggest suggesting represent represents cannot can may does do did
    pulmonary deep venous common superficial posterior anterior internal external filling main definite evidence rule
    sonographic previously acute chronic""".split()
)
_CONTINUING = frozenset(
    "of and or nor is are was were has have be been than into which that but cannot vein veins artery arteries probability".split()
)
_LIST_MARK = re.compile(r"[-*#>+=_]|\(?\d{1,2}[.)](?!\d)|\(?[a-h]\)")
_FIELD = re.compile(r"[a-z][a-z0-9 /()&'-]{0,45}(?::(?!\d\d)|= |\? *(?:yes|no)\b)")
_OPENER = re.compile(r"(?:no(?! longer)|there|negative for|positive for)\b")
_ANSWER = re.compile(r"\s*(?:yes|no|none|present|absent|negative|positive) *(?:[.,;\n(-]|$)")
_ANSWERED = re.compile(r"(?:[:?=|\t-]|  ) *\w+$")
_ANSWERS = frozenset({"no", "acute", "chronic", "a"})
CELL_GAP = re.compile(r"[ |\t](?:(?<=[|\t])|(?<![.:,;] ) *[ |\t])[ \t]*")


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
            before = self.spaced[position - 6 if position > 6 else 0 : position + 1].rpartition(b" ")[2]
            if before in _ABBREVIATIONS:
                return text.startswith("\n\n", position + 1)
            return before.isalpha() or not text[position + 1 : position + 2].isdigit()
        if mark == "\n":
            return text[position - 1] in ".\n" or not self.is_wrap(position)
        if mark == "?":  # "? DVT" opens a query, and "DVT? No" is a field with its value
            return text[position - 1].isalnum() and not _ANSWER.match(text, position + 1)
        return True

    def is_wrap(self, position: int) -> bool:
        """Whether the line break at `position` was put there only because the line was full."""
        text = self.lower
        line = text[text.rfind("\n", 0, position) + 1 : position].rstrip()
        following = text[position + 1 : position + 1 + _WIDEST_WRAP].partition("\n")[0].strip()
        if not line or not following or _LIST_MARK.match(following):
            return False
        if line[-1] == ":":
            return not _FIELD.match(following) and not CELL_GAP.search(following)
        if _is_table_row(line.lstrip()) or _is_table_row(following):
            return False
        last, first = line.rpartition(" ")[2], following.partition(" ")[0]
        if last in _DANGLING and not (last in _ANSWERS and _ANSWERED.search(line[-12:])):
            return True
        if _FIELD.match(following):
            return False
        if line[-1] == "," or first.rstrip(".,") in _CONTINUING:
            return True
        if _OPENER.match(following) or len(line) > _WIDEST_WRAP:
            return False
        width = self._wrap_width() or max(len(line), len(following))
        # Prose that goes on to a full stop may have been wrapped raggedly; an unpunctuated list must fit exactly.
        if "." in following and line[-1] != ".":
            return len(line) + len(first) >= max(width * 0.7, _NARROWEST_WRAP * 0.7)
        return len(line) + len(first) >= max(width, _NARROWEST_WRAP)

    def _wrap_width(self) -> int:
        if not self._width:
            self._width = max(map(len, map(str.rstrip, self.lower.split("\n"))))
        return self._width if self._width <= _WIDEST_WRAP else 0


def has_gaps(line: str) -> bool:
    return "  " in line or "|" in line or "\t" in line


def _is_table_row(line: str) -> bool:
    return has_gaps(line) and len(CELL_GAP.findall(line)) > 1
