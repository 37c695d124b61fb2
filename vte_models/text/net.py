"""Finds the places in a text that are worth reading, in one pass and without looking at the rest."""

from collections.abc import Iterable

from ahocorasick_rs import BytesAhoCorasick, Implementation


class Net:
    """Lower-case stems, matched anywhere. Punctuation reads as a space, so " pe " matches only the whole word."""

    def __init__(self, stems: Iterable[str]) -> None:
        patterns = set(stems)
        # A wrapped and indented line puts several spaces inside a phrase, so its first word alone must do.
        patterns |= {stem[: stem.index(" ", 1)] + "   " for stem in patterns if " " in stem.strip()}
        patterns |= {stem[0] + stem[1:-1].replace(" ", "  ") + stem[-1] for stem in patterns if " " in stem.strip()}
        encoded = [pattern.encode() for pattern in sorted(patterns)]
        self.catch = BytesAhoCorasick(encoded, implementation=Implementation.DFA).find_matches_as_indexes
