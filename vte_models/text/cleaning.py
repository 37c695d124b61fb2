"""Turns a stored report body (plain, HL7-escaped, HTML or RTF) into plain ASCII text, or rejects it."""

import re
import unicodedata
from functools import cache
from html.parser import HTMLParser

from striprtf.striprtf import rtf_to_text

from vte_models.labels import RejectReason
from vte_models.text.offsets import Offsets

MAX_CHARACTERS = 1_000_000
_LONGEST_STUB = 200

_STUB = re.compile(
    r"\b(?:see|refer to|view|in)\W+(?:\w+\W+){0,2}(?:scanned|attached|attachment|pdf|media|pacs|paper|separate)\b"
    r"|\bscanned\W+(?:\w+\W+)?(?:report|document|result|copy|chart|record)"
    r"|\b(?:report|results?|dictation)\W+(?:\w+\W+){0,3}(?:scanned|pending|to follow|unavailable|not available)"
    r"|\bno (?:report|text|result)s? (?:is )?(?:available|on file)",
    re.IGNORECASE,
)
_STATES_A_FINDING = re.compile(
    r"(?:no|negative|positive|acute|chronic)\b.{0,60}(?:embol|thromb|\bpe\b|dvt)", re.I | re.S
)
_WORD = re.compile(r"[A-Za-z]{2}")
_PLACEHOLDER = re.compile(r"\W*(?:null|none|nan|nil|n/a|tbd)\W*", re.IGNORECASE)
_ENCODED_FILE = re.compile(r"\s*(?:%PDF-|JVBERi0|PK\x03\x04|[A-Za-z0-9+/]{60,}\s*[A-Za-z0-9+/]{60})")
_HTML_TAG = re.compile(r"</?(?:p|br|div|span|html|body|b|i|u|li|td|tr|h[1-6]|pre|font|strong|em)\b[^<>]{0,500}>", re.I)
_HTML_ENTITY = re.compile(r"&(?:nbsp|amp|lt|gt|quot|ndash|mdash|#\d+|#x[0-9a-f]+);", re.IGNORECASE)
_HL7_ESCAPE = re.compile(r"\\(\.(?:br|sp|ce|fi|nf|in|ti|sk) ?[+-]?\d*|X(?:0[AD])+|[FSTREHN])\\|\\r\\n|\\n", re.I)
# HL7 may join a report's lines with tildes. "~5 mm" is a size, and "~1. " an item of a list.
_HL7_REPEAT = re.compile(r"~(?! ?\.?\d(?!\d?[.)] ))")
_HL7_CHARACTERS = {"F": "|", "S": "^", "T": "&", "R": "~", "E": "/", "H": " ", "N": " "}
_LINE_ENDING = re.compile(r"\r+\n|\n\r(?!\n)|\r")
_LEADERS = re.compile(
    r"\.{4,}|\.{3}(?= *(?i:absent|present|yes|no|none|negative|positive|normal|patent)\s*$)", re.MULTILINE
)
_NOT_ASCII = re.compile(r"([^\x00-\x7f])")
_LOOKALIKES = {
    "☐": "[ ]",
    "☑": "[x]",
    "☒": "[x]",
    "\x85": "\n",
    "\u2028": "\n",
    "\u2029": "\n",
    "’": "'",
    "‘": "'",
    "−": "-",
    "ı": "i",
    "×": "x",
}


class Rejected(Exception):
    """A text that gets no labels."""

    def __init__(self, reason: RejectReason) -> None:
        super().__init__(reason)
        self.reason: RejectReason = reason


def clean(source: str | None) -> tuple[str, Offsets | None]:
    """The plain text, and the way back to source offsets where cleaning moved anything."""
    if not source:
        raise Rejected("empty_text")
    if len(source) > MAX_CHARACTERS:
        raise Rejected("too_long")
    if "\0" in source:
        raise Rejected("nul_byte")
    text, moved = without_markup(source)
    if not text.isascii():
        pieces = _NOT_ASCII.split(text)
        foreign = pieces[1::2]
        if len(foreign) > len(text) / 2 and text.strip():
            raise Rejected("unreadable")
        pieces[1::2] = folded = list(map(_fold, foreign))
        text, moved = "".join(pieces), moved or set(map(len, folded)) != {1}
    if "..." in text:  # leader dots in a table
        text = _LEADERS.sub(lambda dots: " " * len(dots[0]), text)
    _check_readable(text)
    return text, Offsets(text, source) if moved else None


def without_markup(source: str) -> tuple[str, bool]:
    """The text as a viewer would show it, and whether its offsets have moved."""
    text, moved = source, False
    if "\\" in text:
        if "{\\rtf" in text[:20]:
            text, moved = rtf_to_text(text, errors="replace"), True
        else:
            text = _HL7_ESCAPE.sub(_unescape_hl7, text)
    if ("<" in text and _HTML_TAG.search(text)) or ("&" in text and _HTML_ENTITY.search(text)):
        text, moved = _HtmlText(text).text(), True
    if "~" in text and "\n" not in text:
        text = _HL7_REPEAT.sub("\n", text)
    if "\r" in text:
        # Padding keeps every offset, so the commonest cleaning of all needs no map.
        text = _LINE_ENDING.sub(lambda ending: "\n".rjust(len(ending[0])), text)
    return text, moved


def _check_readable(text: str) -> None:
    if not _WORD.search(text):
        raise Rejected("unreadable" if text.strip() else "empty_text")
    if _ENCODED_FILE.match(text):
        raise Rejected("unreadable")
    if len(text) <= _LONGEST_STUB:
        if _PLACEHOLDER.fullmatch(text):
            raise Rejected("empty_text")
        if _STUB.search(text) and not _STATES_A_FINDING.search(text):
            raise Rejected("scanned_stub")


def _unescape_hl7(escape: re.Match[str]) -> str:
    code = (escape[1] or ".br").upper()
    character = "\n" if code.startswith((".BR", ".SP", ".CE", "X")) else _HL7_CHARACTERS.get(code, " ")
    return character.rjust(len(escape[0]))


@cache
def _fold(character: str) -> str:
    if character in _LOOKALIKES:
        return _LOOKALIKES[character]
    category = unicodedata.category(character)
    if category in ("Cf", "Mn"):  # soft hyphens, zero-width marks and combining accents sit inside words
        return ""
    if category == "Pd" or character in "•●▪■◦‣·":
        return "-"
    return unicodedata.normalize("NFKD", character).encode("ascii", "ignore").decode() or " "


class _HtmlText(HTMLParser):
    """The text of an HTML body, with a line for each block and a bar between table cells."""

    _PARAGRAPHS = frozenset({"p", "h1", "h2", "h3", "h4", "h5", "h6", "table", "ul", "ol", "section"})
    _OPENINGS = {"br": "\n", "li": "\n- ", "tr": "\n", "div": "\n", "td": " | ", "th": " | "}

    def __init__(self, html: str) -> None:
        super().__init__()
        self._pieces: list[str] = []
        self._hidden = False
        self.feed(html)
        self.close()

    def text(self) -> str:
        return "".join(self._pieces)

    def handle_starttag(self, tag: str, attrs: object) -> None:
        self._hidden = tag in ("style", "script", "title")
        self._pieces.append("\n" if tag in self._PARAGRAPHS else self._OPENINGS.get(tag, ""))

    def handle_endtag(self, tag: str) -> None:
        self._hidden = False
        if tag in self._PARAGRAPHS:
            self._pieces.append("\n")

    def handle_data(self, data: str) -> None:
        if not self._hidden:
            self._pieces.append(data)
