"""Expands the templates in `wording/` into sentences, and tells which facts each sentence came to state.

A rule is a list of alternatives, one a line. In a line, `{rule}` is another rule, `[a|b|]` is a choice, and
`<left acute>` lists facts: the alternative is used only where they hold, and using it states them. A line of facts
alone applies to the lines below it.
"""

import re
import tomllib
from collections.abc import Callable, Iterator
from functools import cached_property
from importlib.resources import files
from importlib.resources.abc import Traversable

Facts = frozenset[str]
Alternative = tuple[Facts, tuple["str | Choice", ...]]

_WORDING = files(__package__) / "wording"
_TOKEN = re.compile(r"\{[\w.]+\}|<[\w ]*>|[\[|\]]|[^{<\[|\]]+")
_ARTICLE = re.compile(r"a\(n\) (?=[aeiou])")


class Choice:
    """Alternatives, of which one that fits the facts is drawn."""

    def __init__(self) -> None:
        self.alternatives: list[Alternative] = []
        self._fitting: dict[Facts, list[Alternative]] = {}

    @cached_property
    def tested(self) -> Facts:
        """Every fact that this choice, or one below it, asks about."""
        below = (part.tested for _, parts in self.alternatives for part in parts if isinstance(part, Choice))
        return frozenset().union(*below, *(needs for needs, _ in self.alternatives))

    def fitting(self, facts: Facts) -> list[Alternative]:
        facts &= self.tested
        found = self._fitting.get(facts)
        if found is None:
            found = self._fitting[facts] = [
                (needs, parts)
                for needs, parts in self.alternatives
                if needs <= facts and all(isinstance(part, str) or part.fitting(facts) for part in parts)
            ]
        return found

    def expand(self, facts: Facts, draw: Callable[[], float], words: list[str], stated: set[str]) -> None:
        options = self.fitting(facts) if self.tested else self.alternatives
        needs, parts = options[int(draw() * len(options))]
        if needs:
            stated |= needs
        for part in parts:
            if isinstance(part, str):
                words.append(part)
            else:
                part.expand(facts, draw, words, stated)


class Grammar:
    def __init__(self, folder: Traversable = _WORDING) -> None:
        sources: dict[str, str] = {}
        for file in folder.iterdir():
            for name, entry in tomllib.loads(file.read_text(encoding="utf-8")).items():
                rules = {name: entry} if isinstance(entry, str) else {f"{name}.{key}": entry[key] for key in entry}
                if twice := rules.keys() & sources.keys():
                    raise ValueError(f"{file.name} defines {sorted(twice)} again")
                sources |= rules
        self.rules = {name: Choice() for name in sources}
        for name, source in sources.items():
            shared: Facts = frozenset()
            for line in source.strip().splitlines():
                for needs, parts in self._parse(iter(_TOKEN.findall(line.replace(" <", "<")))):
                    if parts:
                        self.rules[name].alternatives.append((needs | shared, parts))
                    else:
                        shared = needs

    def _parse(self, tokens: Iterator[str]) -> list[Alternative]:
        alternatives: list[Alternative] = []
        needs: Facts = frozenset()
        parts: list[str | Choice] = []
        for token in tokens:
            if token == "]":
                break
            if token == "|":
                alternatives.append((needs, tuple(parts)))
                needs, parts = frozenset(), []
            elif token == "[":
                parts.append(inner := Choice())
                inner.alternatives = self._parse(tokens)
            elif token[0] == "<":
                needs |= frozenset(token[1:-1].split())
            else:
                parts.append(self.rules[token[1:-1]] if token[0] == "{" else token)
        return [*alternatives, (needs, tuple(parts))]

    def write(self, rule: str, facts: Facts, draw: Callable[[], float]) -> tuple[str, set[str]]:
        """One wording of `rule`, and the facts that it states."""
        words: list[str] = []
        stated: set[str] = set()
        self.rules[rule].expand(facts, draw, words, stated)
        text = " ".join("".join(words).split()).replace(" ,", ",")
        if "a(n)" in text:
            text = _ARTICLE.sub("an ", text).replace("a(n)", "a")
        return text[:1].upper() + text[1:], stated
