-- A few of the demo's reports with their evidence. Grain: one report for each of PE and DVT, affirmed and denied.
select distinct on (finding.kind, verdict.status)
    label.report_id,
    concat_ws(
        ', ',
        upper(finding.kind) || ' ' || verdict.status,
        nullif(verdict.side, 'unspecified'),
        nullif(verdict.level, 'unspecified'),
        nullif(verdict.chronicity, 'unclassified')
    ) as label,
    round(verdict.probability::numeric, 2) as network,
    -- A finding spans only the words for clot, so the rest of its sentence is put around it.
    btrim(regexp_replace(
        substring(left(report.text, finding.start_offset) from '[^.:]{0,160}$')
        || substring(substr(report.text, finding.start_offset + 1) from '^[^.]{0,160}'),
        '\s+', ' ', 'g'
    )) as evidence
from vte.report_label as label
cross join
    lateral (
        values
        ('pe', label.pe_status, label.pe_side, label.pe_location::text, label.pe_chronicity, label.pe_probability),
        ('dvt', label.dvt_status, label.dvt_side, label.dvt_level::text, label.dvt_chronicity, label.dvt_probability)
    ) as verdict (kind, status, side, level, chronicity, probability)
inner join vte.finding on label.report_id = finding.report_id and verdict.kind = finding.kind
inner join vte_source.report on finding.source_report_id = report.report_id
where
    label.report_id = any(:ids)
    and (verdict.status::text, finding.assertion::text) in (('positive', 'present'), ('negative', 'absent'))
order by finding.kind desc, verdict.status desc, label.report_id asc, finding.number desc;
