"""One report's labels, by the rules alone."""

from vte_models.decide.detail import describe_dvt, describe_pe
from vte_models.decide.findings import findings_of
from vte_models.decide.status import NOT_ADDRESSED, weigh
from vte_models.labels import Labels
from vte_models.rules import Analysis, Mention


def decide(analysis: Analysis) -> Labels:
    by_kind: dict[str, list[Mention]] = {}
    unassessed, unplaced, unknown_headings = False, False, set()
    for mention in analysis.mentions:
        kind = mention.kind
        by_kind.setdefault(kind, []).append(mention)
        if kind == "unplaced":
            unplaced = unplaced or mention.affirms
        elif mention.assertion == "not_assessed" and kind in ("pe", "dvt") and not mention.rule.startswith("vq_"):
            unassessed = True
        if (heading := mention.sentence.stretch.heading) and not analysis.matcher.knows(heading):
            unknown_headings.add(heading)
    pe = weigh(by_kind["pe"]) if "pe" in by_kind else NOT_ADDRESSED
    dvt = weigh(by_kind["dvt"]) if "dvt" in by_kind else NOT_ADDRESSED
    superficial = weigh(by_kind["superficial"]) if "superficial" in by_kind else NOT_ADDRESSED
    indeterminate = pe.status == "indeterminate" or dvt.status == "indeterminate"
    addressed = pe is not NOT_ADDRESSED or dvt is not NOT_ADDRESSED

    labels = Labels(
        pe_status=pe.status,
        pe_present=pe.status == "positive",
        dvt_status=dvt.status,
        dvt_present=dvt.status == "positive",
        dvt_class="none",
        exam_type=analysis.exam.type,
        superficial_thrombosis=superficial.status == "positive",
        catheter_associated=False,
        right_heart_strain=analysis.right_heart_strain,
        limited=indeterminate or unassessed or (addressed and analysis.limited),
        needs_review=False,
        decided_by="rules",
        findings=findings_of(analysis.mentions),
        unknown_headings=len(unknown_headings),
    )
    if pe.clots:
        describe_pe(labels, pe.clots, by_kind["pe"], analysis)
    if dvt.clots:
        describe_dvt(labels, dvt.clots, by_kind["dvt"], analysis)
    for clot in dvt.clots + superficial.clots:
        labels.catheter_associated = labels.catheter_associated or "device" in clot.statement.marks

    hedged, contradicted = labels.pe_uncertain or labels.dvt_uncertain, pe.contradicted or dvt.contradicted
    # A positive that rests on vague words alone has not been placed either.
    unplaced = unplaced or _only_vague(pe.clots) or _only_vague(dvt.clots)
    if hedged or indeterminate or contradicted or unplaced:
        reasons = {
            "hedged": hedged,
            "indeterminate": indeterminate,
            "contradiction": contradicted,
            "unplaced_clot": unplaced,
        }
        labels.needs_review, labels.review_reason = True, ",".join(reason for reason in reasons if reasons[reason])
    return labels


def _only_vague(clots: list[Mention]) -> bool:
    return bool(clots) and all(clot.weight != "firm" and not clot.where.sites for clot in clots)
