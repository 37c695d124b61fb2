"""Reads plain-text vein tables and check boxes by saying each row over in words."""

import re

from vte_models.text import Sentence
from vte_models.text.wraps import CELL_GAP

_LOOK_BACK = 3000
_BOX = re.compile(r"\[( ?[x_]? ?)\]")
_RULED = re.compile(r"[\s|=+_-]*")
_LEGEND = re.compile(r"(?<![\w/])([a-z]{1,3}|[+0-]{1,2}) ?= ?([a-z][a-z /-]*[a-z])(?! ?=)")
_CODE_EXPLAINED = re.compile(r"\s*(?:[ctn0-9]|nc|pc|nv): [a-z -]{3,25}[.;]?\s*")
_COLUMNS = {
    "compressibility": re.compile(r"\bcomp"),
    "thrombus": re.compile(r"thromb|\bclot|\bdvt|embol|\bpe\b"),
    "patency": re.compile(r"paten"),
    "": re.compile(r"spont|phas|aug|flow|reflux|diam|\bmm\b|size|compet|doppler|colou?r|wave"),
}
_SIDE = re.compile(r"\b(?:(right|rt|r)|(left|lt|l))\b")
_YES = frozenset({"y", "yes", "+", "++", "present", "pos", "positive", "x"})
_NO = frozenset({"n", "no", "-", "0", "absent", "none", "neg", "negative"})
_CODES = {
    "c": "compressible",
    "nc": "noncompressible",
    "pc": "noncompressible",
    "nv": "not visualised",
    "ns": "not seen",
    "full": "compressible",
    "complete": "compressible",
    "partial": "noncompressible",
    "incomplete": "noncompressible",
}
_ANSWERS = {
    "compressibility": ("compressible", "noncompressible"),
    "thrombus": ("thrombus", "no thrombus"),
    "patency": ("patent", "occluded"),
}


def has_boxes(line: str) -> bool:
    return bool(_BOX.search(line))


def is_legend(line: str) -> bool:
    return bool(_CODE_EXPLAINED.fullmatch(line)) or any(
        not _SIDE.fullmatch(code) and code not in ("cfv", "fv", "pop", "gsv", "ptv", "pe", "dvt")
        for code, _ in _LEGEND.findall(line)
    )


def row_in_words(sentence: Sentence) -> list[str] | None:
    """A sentence for each side that the row speaks of: none for the header or legend, None if this is no table."""
    text = sentence.page.lower
    start = text.rfind("\n", 0, sentence.low + 1) + 1
    row = _cells(text[start : sentence.high].strip().partition("\n")[0])
    if len(row) < 2 or text.count("\n", sentence.low + 1, sentence.high - 1):
        return None
    if _is_header(row):
        return []
    header = _header_above(text[max(start - _LOOK_BACK, 0) : start])
    if header is None:
        return [f"{row[0].rstrip('?:')}: {row[1]}"] if len(row) == 2 else None
    header = [""] * (len(row) - len(header)) + header
    legend = dict(_LEGEND.findall(text, max(start - _LOOK_BACK, 0), start + _LOOK_BACK))
    by_side: dict[str, list[str]] = {}
    for title, cell in zip(header[1:], row[1:], strict=False):
        side = _SIDE.search(title)
        if words := _cell_in_words(title, cell, legend):
            by_side.setdefault("" if not side else "right" if side[1] else "left", []).append(words)
    side = _SIDE.search(header[0])
    table_side = "" if not side else "right" if side[1] else "left"
    return [f"{side or table_side} {row[0]} {' '.join(_subject(cells))}" for side, cells in by_side.items()]


def _subject(cells: list[str]) -> list[str]:
    """Cells that only name the side or the vein come before the colon; the findings after it."""
    places = [cell for cell in cells if _SIDE.fullmatch(cell)]
    return [*places, ":", " , ".join(cell for cell in cells if cell not in places)]


def _cells(line: str) -> list[str]:
    return CELL_GAP.split(line.strip(" \t\n|"))


def _is_header(cells: list[str]) -> bool:
    titles = sum(_is_title(cell) for cell in cells[1:])
    unnamed = cells[0] in ("vein", "veins", "vessel", "segment", "site", "level", "location", "side", "artery")
    return len(cells) > 1 and (titles == len(cells) - 1 and (unnamed or _is_title(cells[0])) or unnamed)


def _is_title(cell: str) -> bool:
    if cell in ("compressible", "patent", "thrombus"):
        return True
    return len(cell) < 25 and bool(_SIDE.fullmatch(cell) or any(column.search(cell) for column in _COLUMNS.values()))


def _header_above(text: str) -> list[str] | None:
    strays = 0
    for line in reversed(text.splitlines()):
        cells = _cells(line)
        if _is_header(cells):
            return cells
        strays += len(cells) < 2 and not _RULED.fullmatch(line)
        if strays > 2:
            break
    return None


def _cell_in_words(title: str, cell: str, legend: dict[str, str]) -> str:
    column = next((name for name, pattern in _COLUMNS.items() if pattern.search(title)), None)
    if column == "":
        return ""
    cell = legend.get(cell, cell)
    if column:
        if cell in _YES or cell in _NO and (cell != "-" or column != "compressibility"):
            return _ANSWERS[column][cell in _NO]
        if column == "thrombus" and not cell.startswith(("n", "-")) or cell.startswith("non"):
            return f"{cell} thrombus" if column == "thrombus" else cell
    return _CODES.get(cell, cell)


def ticked_only(line: str) -> str:
    """A line of check boxes without the options that were left empty, whichever side of them the boxes stand."""
    label, colon, options = line.partition(":") if ":" in _BOX.split(line)[0] else ("", "", line)
    pieces = _BOX.split(options)
    boxes = pieces[1::2]
    words = pieces[2::2] if not pieces[0].strip(" \n,-") else pieces[0:-1:2]
    chosen = [option for box, option in zip(boxes, words, strict=True) if "x" in box]
    return f"{label}{colon} {' , '.join(chosen)}" if chosen else ""
