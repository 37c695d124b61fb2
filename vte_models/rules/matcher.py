"""Words to terms, as NILE does it: longest match over a trie, then prefix and suffix sharing within lists."""

import re
import string
from functools import lru_cache

from vte_models.rules.trie import build_trie
from vte_models.rules.vocabulary import Term, Vocabulary, make_term
from vte_models.wordlists import slips

_KEPT = (string.ascii_lowercase + string.digits + ",;:?=").encode()
_WORDS_AND_MARKS = bytes(byte if byte in _KEPT else 32 for byte in range(256))
_ITEM_NUMBER = re.compile(r"\s\d\)")
_LIST_JOINTS = frozenset({"comma", "and", "or"})
_OFTEN_MISSPELT = """pulmonary embolism embolus emboli thrombus thrombosis thromboembolism popliteal femoral segmental
    subsegmental evidence compressible noncompressible saphenous subclavian peroneal gastrocnemius negative without
    excluded resolved""".split()
_NOT_SLIPS = {"resolve", "resolves", "embolic", "evidenced"}
_RUN_INTO_NO = "evidence acute definite pulmonary deep dvt filling thrombus embolus emboli sign signs".split()

# Stands for a run of words that the dictionary lacks.
UNKNOWN = make_term("unknown", "unknown", "")
# In "no splenomegaly, thrombus in the vein" the cue is spent on a noun that the dictionary lacks.
_SOME_FINDING = make_term("other", "finding", "")
_AWAITS_NOUN = frozenset({"no", "not_seen", "time", "age", "hedge", "history", "resolved", "prior"})
_NOUN = re.compile(r"[a-z]{4,}(?<!ic|al|ar|ed)(?<![^a]ly)(?<!ive|ous|ent|ant|ing|ble|ile|ary|ory)")

# Two terms that mean something else together: first role -> second role or code -> "role.code" of the pair.
_FAILS = {"compressible": "sign.noncompressible", "flow": "sign.no_flow", "opacified": "sign.no_flow"}
_STILL_THERE = {"change": "time.known", "resolved": "time.known"}
_SPARED = {"extend": "landmark.spared", "in": "landmark.spared", "patent": "sign.occlusion"}
_UNASSESSED = {"assess": "unassessed.unassessed", "opacified": "unassessed.unassessed"}
_COMPOUNDS = {
    "not": {
        **_FAILS,
        **_STILL_THERE,
        **_SPARED,
        "seen": "not_seen.not_seen",
        "shows": "not_seen.not_seen",
        "exclude": "cannot_exclude.cannot_exclude",
        "excluded": "cannot_exclude.cannot_exclude",
        "assess": "unassessed.unassessed",
        "grown": "time.known",
        "link": "no.no",
        "with": "no.no",
        "hedge": "no.no",
    },
    "no": {
        **_FAILS,
        **_STILL_THERE,
        **_SPARED,
        "assess": "unassessed.unassessed",
        "absent": "time.known",
        "history": "query.query",
    },
    "absent": _FAILS,
    "poorly": {**_UNASSESSED, "seen": "unassessed.unassessed", "compressible": "sign.noncompressible"},
    "partly": {
        **_UNASSESSED,
        "resolved": "time.known",
        "compressible": "sign.noncompressible",
        "patent": "sign.occlusion",
    },
    "with": {"extend": "extend.extend", "in": "extend.extend"},
    "prior": {"seen": "time.already", "test": "prior.prior_study", "for": "history.history"},
    "seen": {"prior": "time.already"},
    "test": {"for": "query.query"},
    "assess": {"for": "query.query", "of": "query.query"},
    "yes": {"test": "yes.yes", "for": "there.there"},
    "hedge": {"link": "hedge"},
}


def _tells(term: Term) -> bool:
    return term.kind == "two_way" or term.role in ("yes", "extend") or (term.kind == "head" and term.role != "other")


class Matcher:
    def __init__(self, vocabulary: Vocabulary) -> None:
        self._terms = vocabulary.terms
        self._trie = build_trie(vocabulary.terms)
        known = {word for words in vocabulary.terms for word in words} | _NOT_SLIPS
        self.respellings = {slip: [word] for word in _OFTEN_MISSPELT for slip in slips(word) - known}
        self.respellings |= {f"no{word}": ["no", word] for word in _RUN_INTO_NO}
        self._of = [vocabulary.terms["of",]]  # "thrombus of recent appearance"
        # A sentence with none of these, such as a vessel's diameter, says nothing of clot.
        self.telling = {term for term in vocabulary.terms.values() if _tells(term)}
        self._misspelt = frozenset(self.respellings)
        self.match_heading = lru_cache(maxsize=4096)(self.match)
        self._compounds: dict[tuple[Term, Term], Term] = {}

    def match(self, lower: str) -> list[Term]:
        if "(" in lower:
            lower = lower.replace("(-)", " none ").replace("(+)", " yes ").replace("not shown)", "")
            lower = lower.replace("(left)", "").replace("(right)", "")  # a figure's panels
        elif ")" in lower:
            lower = _ITEM_NUMBER.sub(" ; ", lower)
        if "-ve" in lower or "+ve" in lower:
            lower = f" {lower}".replace(" -ve", " negative").replace("\n-ve", " negative").replace("+ve", " positive")
        text = lower.encode().translate(_WORDS_AND_MARKS).decode().replace(",", " , ").replace(":", " : ")
        if ";" in text or "?" in text or "=" in text:
            text = text.replace(";", " ; ").replace("=", " = ").replace("?", " ? ")
        words = text.split()
        if not self._misspelt.isdisjoint(words):
            words = [right for word in words for right in self.respellings.get(word, (word,))]
        words.append("")  # in no phrase, so a match always ends before the list does

        terms: list[Term] = []
        last, shares, resume = UNKNOWN, False, 0
        for index, node in enumerate(map(self._trie.get, words)):
            if index < resume:
                continue
            term = None
            if node:
                term, children = node
                if children and words[index + 1] in children:
                    end = index
                    while children and (node := children.get(words[end := end + 1])):
                        term, children = node[0] or term, node[1]
                    if term:
                        resume = index + len(term.words)
            if term is None:
                if last is not UNKNOWN and words[index]:
                    if last.code == "prefix":  # "non" denies one word, and no more: "non-contrast"
                        terms.pop()
                    terms.append(last := UNKNOWN)
                continue
            role = term.role
            if role == "filler":
                continue
            if role == "clot" and last.role == "clot" and (term.code == last.code or last.code == "embolic"):
                if len(last.phrase) < 5 and len(term.words) > 1 and "(" not in lower:
                    terms[-1] = last = UNKNOWN  # a figure's key: "PE pulmonary embolism, RV right ventricle"
                continue  # "pulmonary embolism (PE)"
            if last.role in _COMPOUNDS:
                if compound := self._compound(last, term):
                    terms[-1] = last = compound
                    continue
                if last.code == "prefix" and role != "clot":
                    terms[-1] = last = UNKNOWN
                    continue
                if role == "comparison" and last.role == "no":  # "no interval change"
                    continue
            if role in _LIST_JOINTS:
                if last is UNKNOWN:
                    if (
                        len(terms) > 1
                        and terms[-2].role in _AWAITS_NOUN
                        and terms[-3:-2] != self._of
                        and _NOUN.fullmatch(words[index - 1])
                    ):
                        terms[-1] = _SOME_FINDING
                elif last.kind == "place" or last.role == "beginning":
                    shares = True
            terms.append(last := term)
        if shares:
            self._share(terms)
        return terms

    def knows(self, heading: str) -> bool:
        return any(word in self._trie for word in heading.split())

    def _compound(self, first: Term, second: Term) -> Term | None:
        results = _COMPOUNDS[first.role]
        result = results.get(second.role) or results.get(second.code)
        if result is None:
            return None
        if (first, second) not in self._compounds:
            role, _, code = result.partition(".")
            term = self._compounds[first, second] = make_term(
                role, code or first.code, f"{first.phrase} {second.phrase}"
            )
            if _tells(term):
                self.telling.add(term)
        return self._compounds[first, second]

    def _share(self, terms: list[Term]) -> None:
        """An item of a list borrows its neighbour's ending, or its beginning, if that makes a known phrase."""
        later: Term | None = None
        joined = False
        for index in range(len(terms) - 1, -1, -1):
            term = terms[index]
            role = term.role
            if role in _LIST_JOINTS:
                joined = True
            elif term.bare or role == "beginning":
                if later and joined:
                    terms[index] = term = self._borrow_ending(term, later)
                later, joined = term, False
            elif term.kind == "place" and role != "side":
                if later and joined and later.role in ("vein", "artery") and len(term.words) > 1:
                    # "the subclavian artery and vein"
                    terms[terms.index(later, index + 1)] = self._terms.get(term.words[:-1] + later.words, later)
                if len(term.words) > 1 or term.role != "lobe":  # "lingula" has no ending to lend
                    later = term
                joined = False
            elif term.kind == "head":
                later = None

    def _borrow_ending(self, term: Term, later: Term) -> Term:
        for start in range(1, len(later.words)):
            if found := self._terms.get(term.words + later.words[start:]):
                return found
        return term
