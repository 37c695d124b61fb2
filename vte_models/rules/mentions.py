"""Turns settled statements into mentions: what kind of clot, asserted how, and how much it counts."""

import re
from typing import Literal

from msgspec import Struct

from vte_models.labels import Assertion, FindingKind
from vte_models.rules.abbreviations import AMBIGUOUS, means_clot
from vte_models.rules.exam import Exam
from vte_models.rules.sites import NOWHERE, Where
from vte_models.rules.statement import Statement
from vte_models.text import Sentence

# "firm" settles a status; "weak" does so only where nothing speaks against it; "detail" never does.
Weight = Literal["firm", "weak", "detail"]

_ASSERTIONS: dict[str, Assertion] = {
    "": "present",
    "possible": "possible",
    "absent": "absent",
    "resolved": "resolved",
    "not_assessed": "not_assessed",
    "not_excluded": "not_assessed",
    "historical": "historical",
}
_NAMED_KINDS: dict[str, FindingKind] = {"pe": "pe", "chronic_pe": "pe", "dvt": "dvt", "superficial": "superficial"}
EXAM_KINDS: dict[str, FindingKind] = {"ctpa": "pe", "vq": "pe", "venous_ultrasound": "dvt"}
_EMBOLISM = re.compile(r"embol|\bpt?e\b")
_VTE: tuple[FindingKind, ...] = ("pe", "dvt")


class Mention(Struct, gc=False):
    sentence: Sentence
    statement: Statement
    kind: FindingKind
    assertion: Assertion
    weight: Weight
    rule: str
    where: Where

    @property
    def affirms(self) -> bool:
        return self.assertion == "present" or self.assertion == "possible"


def mentions_of(sentence: Sentence, statement: Statement, where: Where, exam: Exam) -> list[Mention]:
    head, state = statement.head, statement.state
    if state == "query":
        return []
    assertion, role = _ASSERTIONS[state], head.role
    weight: Weight = "firm"
    if role == "clot":
        kinds, rule = _clot_kinds(statement, where, exam), "named_clot"
        if head.code == "defect":
            rule = "filling_defect"
    elif role == "clear":
        kinds, rule, assertion = _cleared_kinds(statement, where, exam), "normal_vessel", "absent"
    elif role == "sign":
        (kinds, weight), rule = _sign_kinds(statement, where, exam), head.code
    elif role == "mimic":
        kinds, rule = ["not_vte"], f"not_thrombotic_{head.code}"
    elif role == "probability":
        if state or (exam.type != "vq" and not _rates_embolism(sentence, statement, exam)):
            return []
        kinds, rule = ["pe"], f"vq_{head.code}_probability"
        assertion = "present" if head.code == "high" else "absent" if head.code == "low" else "not_assessed"
    elif role == "limit":
        if head.code != "nondiagnostic" or state == "absent":
            return []
        kinds, rule, assertion = _assessed_kinds(where, exam), "nondiagnostic", "not_assessed"
    elif role == "nothing" and "yes" in statement.marks and "colon" in statement.marks:  # "Lobar arteries: positive"
        kinds, rule = _assessed_kinds(where, exam) if where.sites else [], "positive_field"
    elif head.kind == "two_way" and "spent" not in statement.marks:
        kinds, rule, assertion = _trailing(statement, where, exam)
    else:
        return []
    return [Mention(sentence, statement, kind, assertion, weight, rule, where) for kind in kinds]


def _rates_embolism(sentence: Sentence, statement: Statement, exam: Exam) -> bool:
    """Other things have a probability too, and on a CT that of embolism is the clinician's or an earlier scan's."""
    if exam.type == "ctpa" and statement.head.code == "high":
        return False
    return bool(_EMBOLISM.search(sentence.page.lower, sentence.low, sentence.high)) or exam.says("perfusion", "matched")


def _clot_kinds(statement: Statement, where: Where, exam: Exam) -> list[FindingKind]:
    head, sites = statement.head, where.sites
    if named := _NAMED_KINDS.get(head.code):
        if head.phrase in AMBIGUOUS and not means_clot(statement, where, exam):
            return []
        if (
            named == "dvt"
            and "dvt" not in sites
            and ("other_vein" in sites or exam.says("sagittal sinus", "cerebral vein"))
        ):
            return ["other_vein"]
        if named != "pe" and len(sites) > 1:
            return [kind for kind in sites if kind != "pe"]
        if named == "superficial" and "dvt" in sites:  # "superficial thrombophlebitis extending into the femoral vein"
            return ["superficial", "dvt"]
        return [named]
    if (
        head.phrase.startswith("embolic")
        and exam.type != "ctpa"
        and exam.says("embolization", "embolisation", "onyx", "coil")
    ):
        return ["not_vte"]  # what the radiologist put there
    if head.code == "vte" and not sites:
        return [EXAM_KINDS[exam.type]] if exam.type in EXAM_KINDS else ["unplaced"]
    if head.code == "venous_thrombosis":
        return [kind for kind in sites if kind not in ("pe", "not_vte")] or ["unplaced"]
    return list(sites) or ["unplaced"]


def _assessed_kinds(where: Where, exam: Exam) -> list[FindingKind]:
    """The kinds of clot that a statement about vessels, or about the exam as a whole, bears on."""
    if where.sites:
        return [kind for kind in _VTE if kind in where.sites and (kind == "dvt" or where.in_artery)]
    if where.in_vein and where.region:  # a case may sum up several exams
        return ["dvt"]
    return [EXAM_KINDS[exam.type]] if exam.type in EXAM_KINDS else []


def _cleared_kinds(statement: Statement, where: Where, exam: Exam) -> list[FindingKind]:
    code, marks = statement.head.code, statement.marks
    if statement.state and statement.state != "possible":
        return []
    kinds = _assessed_kinds(where, exam)
    if code == "normal_study":
        return kinds
    if statement.head.phrase == "compresses" and statement.places and "subject" not in marks:
        return []  # a mass does
    if code == "flow":
        return [kind for kind in kinds if kind == "dvt"]
    if code == "normal":
        if "calibre" in marks:
            return []
        if not where.sites:
            whole_exam = "titled" in marks or (where.in_vein or where.region) and exam.type == "venous_ultrasound"
            return kinds if whole_exam and "further" not in marks else []
        if statement.head.words[0] not in ("clear", "free", "clean"):
            # "The aorta and cava are normal" and "normal pulmonary arteries" on a routine scan speak of their shape.
            limb_vein = any(not site.caval for site in where.sites.get("dvt", ()))
            return [kind for kind in kinds if kind == EXAM_KINDS.get(exam.type) or (kind == "dvt" and limb_vein)]
    elif not where.sites and exam.type != "venous_ultrasound":
        return []
    return kinds


def _sign_kinds(statement: Statement, where: Where, exam: Exam) -> tuple[list[FindingKind], Weight]:
    code, sites = statement.head.code, where.sites
    if code == "mismatch" or (code == "density" and exam.type == "vq"):
        return ["pe"] if exam.type == "vq" else [], "weak" if code == "mismatch" else "detail"
    venous_exam = exam.type == "venous_ultrasound"
    kinds: list[FindingKind] = [kind for kind in sites if kind != "not_vte" and (kind != "pe" or where.in_artery)]
    if code == "chronic_change":
        return (kinds or ["unplaced"]) if "not_vte" not in sites else kinds, "firm"
    if code == "noncompressible":
        unnamed = venous_exam and not sites and (where.in_vein or "subject" not in statement.marks or where.region)
        return ["unplaced"] if unnamed else [kind for kind in kinds if kind != "pe"], "firm" if kinds else "weak"
    if code == "scar":
        if statement.head.words[0].startswith("recanali") or statement.head.words[0] == "chronic":
            return kinds, "weak" if venous_exam else "detail"
        if exam.type == "ctpa" and statement.head.words[0].startswith("web") and "not_vte" not in sites:
            return ["pe"], "weak"
        return kinds or (["unplaced"] if venous_exam and not sites else []), "weak"
    if code == "material":
        return kinds, "weak" if venous_exam or len(statement.head.words) > 1 or "pe" in kinds else "detail"
    if (code in ("occlusion", "no_flow") and venous_exam) or (
        statement.head.phrase.startswith("defect") and "pe" in kinds
    ):
        return kinds, "weak"
    return kinds if not statement.state or statement.state == "possible" else [], "detail"


def _trailing(statement: Statement, where: Where, exam: Exam) -> tuple[list[FindingKind], str, Assertion]:
    """ "The calf veins were not seen", "the femoral vein has cleared", "Right leg: negative"."""
    role, marks = statement.head.role, statement.marks
    kinds = _assessed_kinds(where, exam)
    if statement.head.phrase.startswith("no longer"):
        role = "resolved"
    if role in ("unassessed", "not_seen"):
        whole = where.in_vein or where.region or role == "unassessed" and ("titled" in marks or not marks)
        return kinds if where.sites or whole else [], "not_assessed", "not_assessed"
    if role == "resolved":
        return kinds if where.sites and statement.head.words[-1] != "removed" else [], "resolved", "resolved"
    if role == "absent" and statement.head.words[0] in ("negative", "neg"):
        return (
            kinds if where is not NOWHERE or marks <= {"titled", "verb", "copula", "the", "colon"} else [],
            "negative",
            "absent",
        )
    return [], "", "absent"
