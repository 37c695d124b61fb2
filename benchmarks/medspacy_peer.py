"""PE and DVT presence by medspaCy, set up for radiology as a careful user would: target rules, ConText and sections."""

from collections.abc import Iterable, Iterator
from functools import cache
from typing import Any

import medspacy
from loguru import logger
from medspacy.context import ConTextRule
from medspacy.ner import TargetRule
from medspacy.section_detection import SectionRule


def phrases(listed: str) -> list[str]:
    return [phrase.strip() for phrase in listed.split(",")]


TARGETS = {
    "PE": phrases(
        """pe, pes, pte, pulmonary embolism, pulmonary embolisms, pulmonary embolus, pulmonary emboli, saddle embolus,
        pulmonary thromboembolism, pulmonary thromboemboli, chronic thromboembolic, high probability"""
    ),
    "DVT": phrases(
        """dvt, deep vein thrombosis, deep venous thrombosis, deep venous thrombus, deep vein thrombus,
        post-thrombotic"""
    ),
    "EMBOLUS": phrases("embolus, emboli, embolism, thromboembolism, thromboemboli"),
    "CLOT": phrases(
        "thrombus, thrombi, thrombosis, thrombosed, thrombotic, clot, clots, filling defect, filling defects"
    ),
    "STIFF": phrases("noncompressible, non-compressible, incompressible, not compressible, does not compress"),
    "ARTERY": phrases(
        """pulmonary artery, pulmonary arteries, pulmonary arterial, pulmonary trunk, lobar, interlobar, segmental,
        subsegmental, sub-segmental, lobe, lobes, lingula, lingular, saddle"""
    ),
    "VEIN": phrases(
        """iliac, iliofemoral, femoral, femoropopliteal, cfv, profunda, popliteal, tibial, tibioperoneal, peroneal,
        fibular, gastrocnemius, soleal, calf, vena cava, ivc, svc, brachiocephalic, innominate, internal jugular,
        subclavian, axillary, brachial, radial, ulnar, deep vein, deep veins"""
    ),
    "SYSTEMIC": phrases("artery, arteries, arterial, graft, aneurysm, aorta, aortic"),
    "OTHER": phrases(
        """septic, tumor thrombus, tumour thrombus, cement, fat embolism, air embolism, pulmonary vein, bronchus,
        bronchi, atrial appendage, saphenous, cephalic, basilic"""
    ),
}
CLOTS = {"PE", "DVT", "EMBOLUS", "CLOT", "STIFF"}

# Added to medspaCy's own cues, which were written for ward notes.
CUES = {
    ("NEGATED_EXISTENCE", "FORWARD"): phrases("resolution of, neither, nor, exclusion of, low probability, nothing"),
    ("NEGATED_EXISTENCE", "BACKWARD"): phrases(
        """not seen, not identified, not demonstrated, not detected, not present, not observed, no longer, absent,
        has resolved, have resolved, is excluded, : negative, cannot be assessed"""
    ),
    ("NEGATED_EXISTENCE", "TERMINATE"): phrases("however, although, except"),
    ("NEGATED_EXISTENCE", "PSEUDO"): phrases("no change, no significant change, no interval change, no flow"),
    ("HYPOTHETICAL", "FORWARD"): phrases(
        """evaluation of, evaluation for, assessment of, assess for, detection of, rule out, r/o, query, suspicion of,
        diagnostic for, nondiagnostic, non-diagnostic, intermediate probability"""
    ),
    ("HYPOTHETICAL", "BACKWARD"): phrases("?, protocol, cannot be excluded"),
}
SECTIONS = {
    "skipped": phrases(
        """history, clinical history, clinical information, clinical details, clinical question, indication,
        indications, reason for exam, reason for study, exam, examination, study, procedure, technique, protocol,
        recommendation, recommendations"""
    ),
    "read": phrases(
        """findings, report, results, description, impression, conclusion, conclusions, opinion, summary, comment,
        interpretation, assessment, comparison, addendum"""
    ),
}


@cache
def pipeline() -> Any:
    logger.disable("PyRuSH")  # it logs every sentence, which would count against its speed
    nlp = medspacy.load()
    nlp.get_pipe("medspacy_target_matcher").add(
        [TargetRule(phrase, category) for category, listed in TARGETS.items() for phrase in listed]
    )
    nlp.get_pipe("medspacy_context").add(
        [ConTextRule(phrase, kind, direction=way) for (kind, way), listed in CUES.items() for phrase in listed]
    )
    nlp.add_pipe("medspacy_sectionizer", config={"rules": None}).add(
        [SectionRule(f"{heading}:", category) for category, listed in SECTIONS.items() for heading in listed]
    )
    return nlp


def is_asserted(mention: Any) -> bool:
    """A hedged mention counts, as it does in our labels."""
    marks = mention._
    if marks.is_negated or marks.is_historical or marks.is_hypothetical or marks.is_family:
        return False
    if marks.section_category != "skipped":
        return True
    # A skipped section ends at a blank line, since many reports give their findings no heading.
    return "\n\n" in mention.doc[marks.section.body_start : mention.start].text_with_ws.lstrip()


def label(texts: Iterable[str]) -> Iterator[tuple[bool, bool]]:
    """Whether each text reports PE, and whether DVT."""
    for document in pipeline().pipe(texts):
        pe = dvt = False
        for mention in document.ents:
            if mention.label_ not in CLOTS or not is_asserted(mention):
                continue
            kind, near = mention.label_, {other.label_ for other in mention.sent.ents}
            if kind != "DVT" and "OTHER" in near:
                continue
            pe |= kind == "PE" or (kind in ("EMBOLUS", "CLOT") and "ARTERY" in near and "VEIN" not in near)
            dvt |= kind == "DVT" or (kind in ("CLOT", "STIFF") and "VEIN" in near and "SYSTEMIC" not in near)
        yield pe, dvt
