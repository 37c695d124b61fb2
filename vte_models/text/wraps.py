"""Tells a hard line wrap from a true line break, as in a list, a template or a table."""

import re
from collections.abc import Callable

CELL_GAP = re.compile(r"[ |\t](?:(?<=[|\t])|(?<![.:,;] ) *[ |\t])[ \t]*")

_WIDEST = 132
_NARROWEST = 24
_RAGGED = 0.7  # how full a line of prose must be, where it was wrapped by hand or with a proportional font
# No sentence or list line ends on one of these, and none begins with one of the next.
_DANGLING = frozenset(
    """a an the of in on at to for from with without within into and or nor no not is are was were be been has have had
    than as by but that which any there this these its their both through between involving extending shows show
    demonstrates demonstrate reveals including suggest suggesting represent represents cannot can may does do did
    pulmonary deep venous common superficial posterior anterior internal external filling main definite evidence rule
    sonographic previously acute chronic""".split()
)
_CONTINUING = frozenset(
    """of and or nor for is are was were has have be been than into which that but cannot vein veins artery arteries
    probability""".split()
)
_ANSWERS = frozenset("yes no none absent present negative positive a acute chronic".split())
_ANSWERED = re.compile(r"(?:[:?=|\t-]|  ) *[a-z]+$")
_LIST_MARK = re.compile(r"[-*#>+=_\[](?!ve\b)|\(?\d{1,2}[.)](?!\d)|\(?[a-h]\)")
_FIELD = re.compile(r"[a-z][a-z0-9 /()&'-]{0,45}(?::(?!\d\d)|= |\?[ \t]*(?:yes|no|y|n)\b)")
_OPENER = re.compile(r"(?:no(?! longer)|there|negative for|positive for)\b")


def has_gaps(line: str) -> bool:
    return "  " in line or "|" in line or "\t" in line


def is_wrap(text: str, position: int, longest_line: Callable[[], int]) -> bool:
    """Whether the line break at `position` in lower-case text is there only because the line was full."""
    start = text.rfind("\n", 0, position) + 1
    line = text[start:position].rstrip()
    rest = text[position + 1 : position + 3 * _WIDEST]
    following = rest.partition("\n")[0].strip()
    if not line or not following:
        return False
    if line[-1] == ":":
        return not (_LIST_MARK.match(following) or _FIELD.match(following) or has_gaps(following))
    last = line.rpartition(" ")[2]
    if last in _ANSWERS and _ANSWERED.search(line[-14:]) and following.partition(" ")[0] not in _CONTINUING:
        if last not in _DANGLING or _FIELD.match(following) or has_gaps(following) or "." not in following:
            return False
    if last in _DANGLING:
        return True
    if _LIST_MARK.match(following) or _is_table_row(line.lstrip()) or _is_table_row(following):
        return False
    first = following.partition(" ")[0]
    needed = len(line) + len(first)
    if _FIELD.match(following):
        # A field begins a line, unless its label began on the line before, just after a full stop or a field.
        label_begun = ":" not in line.rpartition(". ")[2] and line[-1].isalpha() and _opens_sentence(text, start, line)
        return label_begun and needed >= max(longest_line(), _NARROWEST)
    if line[-1] == "," or first.rstrip(".,") in _CONTINUING:
        return True
    if len(line) > _WIDEST:
        return False
    paragraph = rest.partition("\n\n")[0]
    if "." in following and line[-1].isalpha() and not _OPENER.match(following):
        if ". " in line and len(line) > _NARROWEST and ":" not in line.rpartition(". ")[2]:
            return True  # a sentence that began within the line
        # Text wrapped twice leaves short lines in the middle of a sentence.
        above = _line_above(text, start)
        if above[-1:].isalpha() and len(above) + len(line.split()[0]) >= longest_line() > 2 * len(line):
            return True
    if needed < _NARROWEST * _RAGGED:
        return False
    if "." in paragraph:
        # Prose runs on to a full stop, and one paragraph may be wrapped where the rest of the report is not.
        nearby = (
            text[max(start - 2 * _WIDEST, 0) : start].rpartition("\n\n")[2].split("\n")[-3:] + paragraph.split("\n")[:3]
        )
        if needed >= max(len(line), _NARROWEST, *map(len, map(str.rstrip, nearby))):
            return True
    width = longest_line()
    if "." in following and line[-1] != "." and not _OPENER.match(following):
        return needed >= _RAGGED * (width if width <= _WIDEST else max(len(line), len(following)))
    return needed >= max(width, _NARROWEST) and ("." in paragraph or not _OPENER.match(following))


def _is_table_row(line: str) -> bool:
    return has_gaps(line) and len(CELL_GAP.findall(line)) > 1


def _opens_sentence(text: str, start: int, line: str) -> bool:
    above = _line_above(text, start)
    return ". " in line or above[-1:] in ("", ".") or len(above) + len(line.split()[0]) < len(line)


def _line_above(text: str, start: int) -> str:
    return text[max(start - _WIDEST, 0) : start][:-1].rpartition("\n")[2].rstrip()
