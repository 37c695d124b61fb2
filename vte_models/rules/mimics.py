"""Once a report has called it tumour or septic emboli, its plain "thrombus" or "emboli" are the same thing."""

from vte_models.rules.mentions import Mention


def spread_mimics(mentions: list[Mention], mimics: list[Mention]) -> None:
    rules = {mimic.rule for mimic in mimics}
    tumours = [mimic.where.sites for mimic in mimics if mimic.rule == "not_thrombotic_tumour"]
    in_lung = any("pe" in sites or not sites for sites in tumours)
    in_veins = any("pe" not in sites for sites in tumours)
    invaded = {site.vessel for sites in tumours for site in sites.get("dvt", ())}
    for mention in mentions:
        statement = mention.statement
        named = statement.head.code in ("pe", "dvt") or "bland" in statement.marks
        if named or not mention.affirms or mention.kind == "not_vte":
            continue
        if tumours and mention.kind == "pe":
            same = in_lung
        elif tumours:
            # Tumour grows along the organs' veins into the cava. A limb's vein is its own matter unless it was named.
            veins = mention.where.sites.get("dvt", ())
            same = in_veins and (not veins or any(site.caval or site.vessel in invaded for site in veins))
        elif "not_thrombotic_foreign_body" in rules:
            same = mention.kind in ("pe", "unplaced") and statement.head.code in ("embolus", "defect", "material")
            same = same and "thromb" not in statement.head.phrase and "acute" not in statement.marks
        else:
            placed = mention.where.in_artery if "not_thrombotic_septic" in rules else mention.where.sites
            same = mention.kind in ("pe", "unplaced") and not placed
        if same:
            mention.kind, mention.rule = "not_vte", mimics[0].rule
