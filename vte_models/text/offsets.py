"""The way back from cleaned text to the source, where removing markup moved the words."""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict

_WORD = re.compile(r"[A-Za-z0-9]+")
_MARKUP_OR_WORD = re.compile(r"</?[A-Za-z][^<>]{0,2000}>|&#?\w{1,8};|\\[a-z]+-?\d*|\\'\w\w|([A-Za-z0-9]+)")


class Offsets:
    """Lines the two texts up word by word, since the RTF and HTML libraries report no positions."""

    def __init__(self, cleaned: str, source: str) -> None:
        found = [match for match in _MARKUP_OR_WORD.finditer(source) if match[1]]
        places: dict[str, list[int]] = defaultdict(list)
        for index, match in enumerate(found):
            places[match[1]].append(index)

        self._length = len(source)
        self._cleaned, self._source = [0], [0]
        words, cursor = list(_WORD.finditer(cleaned)), 0
        for number, word in enumerate(words):
            candidates = places.get(word[0], [])
            nearest = bisect_left(candidates, cursor)
            following = [later[0] for later in words[number + 1 : number + 3]]
            for index in candidates[nearest : nearest + 4]:
                # A word that markup split is missing here; a far jump to its next use would lose the place.
                if index - cursor < 4 or following == [later[1] for later in found[index + 1 : index + 3]]:
                    self._cleaned.append(word.start())
                    self._source.append(found[index].start())
                    cursor = index + 1
                    break

    def span(self, start: int, end: int) -> tuple[int, int]:
        first = min(self._locate(start), self._length - 1)
        return first, max(first + 1, min(self._locate(end - 1) + 1, self._length))

    def _locate(self, position: int) -> int:
        anchor = bisect_right(self._cleaned, position) - 1
        guess = self._source[anchor] + position - self._cleaned[anchor]
        # Cleaning may lengthen the text too (a ligature, a table's bars), and order must be kept.
        return min(guess, self._source[anchor + 1]) if anchor + 1 < len(self._source) else guess
