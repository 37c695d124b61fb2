"""Chooses the sentences worth analysing. The nets come from the vocabulary, so a site's words are caught too."""

from collections.abc import Iterable

from vte_models.rules.vocabulary import Term, Vocabulary
from vte_models.text import Net

# Each stands for hundreds of phrases, and survives any punctuation between their words.
_CLOT_STEMS = (
    "thromb",
    "embol",
    "filling def",
    "pulmonary arter",
    "segmental arter",
    "lobe arter",
    "lobar arter",
    "compressib",
)
_VESSEL_STEMS = (
    " vein",
    " vessel",
    " segmental",
    " subsegmental",
    " probability",
    " perfusion",
    "opacif",
    "artifact",
    "artefact",
)
_DEEP_VEINS = frozenset({"proximal_vein", "distal_vein", "upper_vein", "deep_vein"})


def build_nets(vocabulary: Vocabulary, respellings: dict[str, list[str]]) -> tuple[Net, Net]:
    """A narrow net for any exam, and a wide one for those that look for clot, where "all clear" means something."""
    terms = vocabulary.terms.values()
    narrow = _stems((term for term in terms if _on_any_exam(term)), _CLOT_STEMS)
    narrow += [
        f" {slip} "
        for slip, words in respellings.items()
        if words[-1] == "dvt" or any(stem in words[-1] and stem not in slip for stem in _CLOT_STEMS)
    ]
    wide = _stems((term for term in terms if _on_vte_exam(term)), (*narrow, *_VESSEL_STEMS))
    return Net(narrow), Net(wide)


def _on_any_exam(term: Term) -> bool:
    if term.role in _DEEP_VEINS:
        return not term.bare
    if term.role == "strain":
        return len(term.words) > 1
    return term.role in ("clot", "mimic", "probability") or term.code in ("chronic_change", "noncompressible") or (
        term.role == "pulmonary_artery" and "pulmonary" in term.words
    )  # fmt: skip


def _on_vte_exam(term: Term) -> bool:
    if term.role in ("clear", "sign"):
        return term.code in ("compressible", "noncompressible", "normal_study", "mismatch") or term.words[0] == "webs"
    roles = ("pulmonary_artery", "superficial_vein", "strain", "limit", "probability", "unassessed")
    return (
        term.role in _DEEP_VEINS or term.role in roles or term.words in (("negative",), ("assessed",), ("evaluated",))
    )


def _stems(terms: Iterable[Term], given: Iterable[str]) -> list[str]:
    """The given stems, and each phrase that holds neither one of them nor a shorter phrase."""
    stems = list(given)
    partial = [stem for stem in stems if not stem.endswith(" ")]
    whole = {tuple(stem.split()) for stem in stems if stem.endswith(" ")}
    for term in sorted(terms, key=lambda term: len(term.words)):
        words, phrase = term.words, f" {term.phrase} "
        inside = (words[start:end] for start in range(len(words)) for end in range(start + 1, len(words) + 1))
        if not any(stem in phrase for stem in partial) and whole.isdisjoint(inside):
            whole.add(words)
            stems.append(phrase)
    return stems
