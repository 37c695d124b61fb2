"""The dictionary as a prefix tree of words."""

from vte_models.rules.vocabulary import Term

# A word leads to the term that ends there, if any, and to the words that may follow. Plain tuples are the quickest to
# unpack, and the garbage collector stops visiting them.
Trie = dict[str, tuple[Term | None, "Trie | None"]]


def build_trie(terms: dict[tuple[str, ...], Term]) -> Trie:
    return _branch(list((_overlaps(terms) | terms).items()), 0)


def _branch(entries: list[tuple[tuple[str, ...], Term]], depth: int) -> Trie:
    ending: dict[str, Term] = {}
    longer: dict[str, list[tuple[tuple[str, ...], Term]]] = {}
    for entry in entries:
        words, term = entry
        if len(words) == depth + 1:
            ending[words[depth]] = term
        else:
            longer.setdefault(words[depth], []).append(entry)
    return {
        word: (ending.get(word), _branch(longer[word], depth + 1) if word in longer else None)
        for word in {**ending, **longer}
    }


def _overlaps(terms: dict[tuple[str, ...], Term]) -> dict[tuple[str, ...], Term]:
    """Longer entries that stop a phrase from taking a clot's first word.

    "Absence of filling" is a sign, but "absence of filling defects" must match only as far as "absence of".
    """
    rests: dict[tuple[str, ...], set[tuple[str, ...]]] = {}
    for words, term in terms.items():
        if term.code == "defect" or term.code == "mismatch":
            for length in range(1, len(words)):
                rests.setdefault(words[:length], set()).add(words[length:])
    found = {}
    for words, term in terms.items():
        for start in range(1, len(words)) if term.role != "clot" else ():
            if words[start:] not in rests:
                continue
            if shorter := next((terms[words[:end]] for end in range(start, 0, -1) if words[:end] in terms), None):
                found.update({words + rest: shorter for rest in rests[words[start:]]})
    return found
