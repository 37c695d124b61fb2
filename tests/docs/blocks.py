"""The manual's pages, and the fenced blocks in them."""

import re
from dataclasses import dataclass
from pathlib import Path

from markdown_it import MarkdownIt

ROOT = Path(__file__).parents[2]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])
# Why a block may be marked `not-run=REASON`. `.ci/install` covers installing.
REASONS = {"install", "download", "docker", "cluster", "gpu", "benchmark"}


@dataclass(frozen=True)
class Block:
    place: str
    language: str
    not_run: str | None
    text: str

    @property
    def file(self):
        """The file that a comment on the first line names."""
        named = re.match(r"(?:#|--) (\S+\.(?:toml|sql))\n", self.text)
        return named and Path(named[1])


def tokens(page):
    return MarkdownIt().enable("table").parse(page.read_text(encoding="utf-8"))


def blocks(page):
    for token in tokens(page):
        if token.type in ("fence", "code_block"):
            language, _, reason = token.info.partition(" not-run=")
            yield Block(f"{page.name}:{token.map[0] + 1}", language, reason or None, token.content)


def commands(text):
    return [command for line in text.splitlines() for command in line.split(" && ")]
