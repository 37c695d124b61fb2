"""Chooses the sentences worth analysing. The nets come from the vocabulary, so a site's words are caught too."""

from collections.abc import Iterable

from vte_models.rules.vocabulary import LATIN_VEIN_WORDS, VEIN_WORDS, Term, Vocabulary
from vte_models.text import Net

# Each stands for hundreds of phrases. Few stems make a small automaton, which stays in the processor's cache.
_CLOT_STEMS = (
    "thromb",
    "embol",
    "compressib",
    "compressed",
    "to compress",
    " filling def",
    " overload",
    " strain",
    " probability",
    " pulmonary arter",
    "ntal arter",
    "segment arter",
    "ntal branch",
    " lobe arter",
    "obar arter",
)
_VESSEL_STEMS = (" vein", " vessel", "segment", " perfusion", "opacif", "artifact", "artefact", " assess", " evaluat")
_DEEP_VEINS = frozenset({"proximal_vein", "distal_vein", "upper_vein", "deep_vein"})
_ABOUT_THE_SEARCH = frozenset({"pulmonary_artery", "superficial_vein", "strain", "limit", "unassessed"})


def build_nets(vocabulary: Vocabulary, respellings: dict[str, list[str]]) -> tuple[Net, Net]:
    """A narrow net for any exam, and a wide one for those that look for clot, where "all clear" means something."""
    terms = vocabulary.terms.values()
    misspelt = [
        f" {slip[:6]}" if words[0] != "no" else f" {slip} "
        for slip, words in respellings.items()
        if words[-1] == "dvt"
        or (words[0].startswith(("embol", "thromb")) and "embol" not in slip and "thromb" not in slip)
    ]
    narrow = _stems(filter(_on_any_exam, terms), (*_CLOT_STEMS, *misspelt))
    return Net(narrow), Net(_stems(filter(_on_vte_exam, terms), (*narrow, *_VESSEL_STEMS)))


def _on_any_exam(term: Term) -> bool:
    if term.role in _DEEP_VEINS:
        return not term.bare
    if term.role == "pulmonary_artery":
        return term.words[-2:-1] == ("pulmonary",) or term.words[0] == "pulmonary"
    if term.role == "strain":
        return len(term.words) > 1
    return term.role in ("clot", "mimic", "probability") or term.code in ("chronic_change", "noncompressible")


def _on_vte_exam(term: Term) -> bool:
    if term.role in _DEEP_VEINS or term.role in _ABOUT_THE_SEARCH:
        return True
    return term.code in ("compressible", "normal_study", "mismatch") or term.phrase in ("web", "webs", "negative")


def _stems(terms: Iterable[Term], given: Iterable[str]) -> list[str]:
    """The given stems, and one for each phrase that holds none of those before it."""
    stems = list(dict.fromkeys(given))
    for phrases in _by_length(terms):
        net = Net(stems)
        stems += {_stem(words): None for words in phrases if not net.catch(f" {' '.join(words)} ".encode())}
    return stems


def _by_length(terms: Iterable[Term]) -> list[list[tuple[str, ...]]]:
    phrases = [term.words for term in terms]
    return [[words for words in phrases if min(len(words), 3) == length] for length in (1, 2, 3)]


def _stem(words: tuple[str, ...]) -> str:
    if len(words) > 1 and words[0] in LATIN_VEIN_WORDS:
        return f" {words[0]} "
    if len(words) > 1 and words[-1] in VEIN_WORDS:
        return f" {words[-2]} v"
    return f" {' '.join(words[-2:])} "
