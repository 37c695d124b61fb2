"""PE is also a pleural effusion or a physical exam, SVT an arrhythmia, and DVT a kind of dental scan."""

from vte_models.rules.exam import Exam
from vte_models.rules.sites import Where
from vte_models.rules.statement import Statement

AMBIGUOUS = frozenset({"pe", "pes", "svt", "tep", "lae", "dvt"})


def means_clot(statement: Statement, where: Where, exam: Exam) -> bool:
    word = statement.head.phrase
    if word == "dvt":
        dental = (
            exam.type == "other" and not where.sites and exam.says("volume tomogra", " dental", " mandib", " maxill")
        )
        return not dental or exam.says("thromb", "vein")
    if word == "svt":
        return exam.type == "venous_ultrasound"
    if word in ("tep", "lae"):
        described = "pe" in where.sites and (word == "tep" or "acute" in statement.marks)
        return exam.type == "ctpa" or where.in_artery or described
    return exam.type != "other" or _is_embolism(statement, where, exam)


def _is_embolism(statement: Statement, where: Where, exam: Exam) -> bool:
    if where.in_artery or any(site.vessel for site in where.sites.get("pe", ())) or exam.says("embol"):
        return True
    if "label" in statement.marks and where.sites.keys() == {"not_vte"}:
        return False  # "PE: tender abdomen"
    if exam.says("(pe)", ". pe, ", "; pe, "):  # spelt out as something else
        return False
    if (
        statement.state
        or "acute" in statement.marks
        or exam.says("thromb", "clot", "filling defect", "dvt", "anticoag")
    ):
        return True
    if exam.says("pleural", "effusion", "cp angle", "costophrenic", "pericard", "pectus"):
        return exam.says("pulmonary arter", "incidental")
    return statement.marks.isdisjoint(("unknown", "the")) or exam.says("ct ", "cta", "chest", "lung", "incidental")
