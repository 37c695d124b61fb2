"""Reads the TOML word lists that ship with the product, and those a site adds."""

import re
import tomllib
from pathlib import Path
from typing import TypeVar

import msgspec

from vte_models.errors import VteError

Shape = TypeVar("Shape")

_CHOICE = re.compile(r"\(([^()]*)\)")
_NOT_A_WORD = re.compile(r"[^a-z0-9,;:?=<>]+")


def read_toml(path: Path, shape: type[Shape]) -> Shape:
    try:
        return msgspec.convert(tomllib.loads(path.read_text(encoding="utf-8-sig")), shape)
    except (OSError, UnicodeDecodeError, tomllib.TOMLDecodeError, msgspec.ValidationError) as error:
        raise VteError(f"{path} is not a valid vocabulary file: {error}. See docs/vocabulary.md.") from None


def expand(pattern: str) -> list[str]:
    """Every phrase that a pattern such as "(right|left|) lower lobe(s|)" stands for, as words and single spaces."""
    choice = _CHOICE.search(pattern)
    if not choice:
        phrase = _NOT_A_WORD.sub(" ", pattern.lower()).strip()
        if not phrase or not pattern.isascii() or set(pattern) & set("()|"):
            raise ValueError(f"{pattern!r} must be plain ASCII words, with any choices written as (one|other)")
        return [phrase]
    before, after = pattern[: choice.start()], pattern[choice.end() :]
    return [phrase for option in choice[1].split("|") for phrase in expand(before + option + after)]


def slips(word: str) -> set[str]:
    """The misspellings one slip of the fingers away: a letter dropped, doubled, swapped or a wrong vowel."""
    found = set()
    for at in range(1, len(word)):
        head, letter, tail = word[:at], word[at], word[at + 1 :]
        found |= {head + tail, head + letter * 2 + tail, head + tail[:1] + letter + tail[1:]}
        if letter in "aeiou":
            found |= {head + vowel + tail for vowel in "aeiou"}
    return found - {word}
