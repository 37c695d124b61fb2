"""Makes a site's SELECT fit inside one of ours, without changing what it means."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from jobs.errors import SettingsError

_STANDARD = r"'(?:[^']|'')*'|\"[^\"]*\""
_BACKSLASHED = r"'(?:[^'\\]|\\.|'')*'"
_MYSQL = (rf"{_BACKSLASHED}|\"(?:[^\"\\]|\\.)*\"|`[^`]*`", r"--(?=\s|\Z)[^\n]*|#[^\n]*")
# For each make of database: its strings and quoted names, and its line comments.
_SYNTAX = {
    "postgresql": (rf"[eE]{_BACKSLASHED}|{_STANDARD}|\$(?P<tag>\w*)\$.*?\$(?P=tag)\$", r"--[^\n]*"),
    "mssql": (rf"{_STANDARD}|\[(?:[^\]]|\]\])*\]", r"--[^\n]*"),
    "mysql": _MYSQL,
    "mariadb": _MYSQL,
}


@dataclass(frozen=True)
class SiteQuery:
    """A query in two halves: what must stand before our SELECT, and what goes inside it."""

    prefix: str
    body: str

    def select(self, columns: str) -> str:
        # The line breaks end any comment that the site's text ends in.
        return f"{self.prefix}SELECT {columns} FROM (\n{self.body}\n) site"


def parse_query(sql: str, backend: str, what: str = "source query") -> SiteQuery:
    tokens = list(_tokens(sql, backend))
    code = [token for token in tokens if token[0] != ";"]
    if not code:
        raise SettingsError(f"The {what} is empty. Write one SELECT in its file.")
    start, end = code[0].start(), code[-1].end()
    if any(token[0] == ";" and start < token.start() < end for token in tokens):
        raise SettingsError(f"The {what} holds more than one statement. Leave one SELECT in it.")
    if backend != "mssql":
        return SiteQuery("", sql[start:end])

    # Inside a subquery SQL Server refuses WITH, and refuses ORDER BY unless rows are counted off.
    outer = list(_outside_brackets(code))
    words = [token[0].upper() for token in outer]
    split = outer[words.index("SELECT")].start() if words[:1] == ["WITH"] and "SELECT" in words else start
    counted_off = "\nOFFSET 0 ROWS" if "ORDER" in words and not {"TOP", "OFFSET"} & set(words) else ""
    return SiteQuery(sql[start:split], sql[split:end] + counted_off)


def _tokens(sql: str, backend: str) -> Iterator[re.Match[str]]:
    """Everything but comments and white space. A string or a quoted name is one token."""
    quoted, line_comment = _SYNTAX.get(backend, (_STANDARD, r"--[^\n]*"))
    pattern = re.compile(rf"(?P<comment>{line_comment}|/\*)|{quoted}|[\w$]+|\S", re.DOTALL)
    position = 0
    while token := pattern.search(sql, position):
        position = token.end()
        if token[0] == "/*":
            position = _end_of_comment(sql, position, nests=backend in ("postgresql", "mssql"))
        elif not token["comment"]:
            yield token


def _end_of_comment(sql: str, position: int, nests: bool) -> int:
    depth = 1
    for mark in re.compile(r"/\*|\*/" if nests else r"\*/").finditer(sql, position):
        depth += 1 if mark[0] == "/*" else -1
        if depth == 0:
            return mark.end()
    raise SettingsError("A /* comment in the query is never closed. End it with */.")


def _outside_brackets(tokens: list[re.Match[str]]) -> Iterator[re.Match[str]]:
    depth = 0
    for token in tokens:
        depth += {"(": 1, ")": -1}.get(token[0], 0)
        if depth == 0:
            yield token
