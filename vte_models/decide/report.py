"""One report's labels, by the rules alone."""

from vte_models.decide.detail import describe_dvt, describe_pe
from vte_models.decide.findings import findings_of
from vte_models.decide.status import NOT_ADDRESSED, weigh
from vte_models.labels import Labels
from vte_models.rules import Analysis, Mention


def decide(analysis: Analysis) -> Labels:
    exam, mentions = analysis.exam, analysis.mentions
    by_kind: dict[str, list[Mention]] = {}
    for mention in mentions:
        by_kind.setdefault(mention.kind, []).append(mention)
    pe = weigh(by_kind["pe"]) if "pe" in by_kind else NOT_ADDRESSED
    dvt = weigh(by_kind["dvt"]) if "dvt" in by_kind else NOT_ADDRESSED
    superficial = weigh(by_kind["superficial"]) if "superficial" in by_kind else NOT_ADDRESSED
    addressed = pe is not NOT_ADDRESSED or dvt is not NOT_ADDRESSED

    labels = Labels(
        pe_status=pe.status,
        pe_present=pe.status == "positive",
        dvt_status=dvt.status,
        dvt_present=dvt.status == "positive",
        dvt_class="none",
        exam_type=exam.type,
        superficial_thrombosis=superficial.status == "positive",
        catheter_associated=False,
        right_heart_strain=analysis.right_heart_strain,
        limited=addressed and analysis.limited,
        needs_review=False,
        decided_by="rules",
    )
    if not mentions:
        return labels
    if pe.clots:
        describe_pe(labels, pe.clots, by_kind["pe"], exam)
    if dvt.clots:
        describe_dvt(labels, dvt.clots, by_kind["dvt"], exam)
    for clot in dvt.clots + superficial.clots:
        if "device" in clot.statement.marks:
            labels.catheter_associated = True
    unplaced, unknown_headings = False, set()
    for mention in mentions:
        if mention.assertion == "not_assessed" and mention.kind in ("pe", "dvt"):
            labels.limited = labels.limited or not mention.rule.startswith("vq_")
        elif mention.kind == "unplaced" and mention.affirms:
            unplaced = True
        if (heading := mention.sentence.stretch.heading) and not analysis.matcher.knows(heading):
            unknown_headings.add(heading)
    indeterminate = pe.status == "indeterminate" or dvt.status == "indeterminate"
    labels.limited = labels.limited or indeterminate
    reasons = {
        "hedged": labels.pe_uncertain or labels.dvt_uncertain,
        "indeterminate": indeterminate,
        "contradiction": pe.contradicted or dvt.contradicted,
        "unplaced_clot": unplaced,
    }
    if any(reasons.values()):
        labels.needs_review, labels.review_reason = True, ",".join(reason for reason in reasons if reasons[reason])
    labels.unknown_headings = len(unknown_headings)
    labels.findings = findings_of(mentions)
    return labels
