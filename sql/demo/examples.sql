-- A few of the demo's reports with their evidence. Grain: one report for each of PE and DVT, affirmed and denied.
SELECT DISTINCT ON (finding.kind, verdict.status)
    label.report_id,
    concat_ws(
        ', ',
        upper(finding.kind) || ' ' || verdict.status,
        nullif(verdict.side, 'unspecified'),
        nullif(verdict.level, 'unspecified'),
        nullif(verdict.chronicity, 'unclassified')
    ) AS label,
    round(verdict.probability::numeric, 2) AS network,
    -- A finding spans only the words for clot, so the rest of its sentence is put around it.
    btrim(regexp_replace(
        substring(left(report.text, finding.start_offset) FROM '[^.:]{0,160}$')
        || substring(substr(report.text, finding.start_offset + 1) FROM '^[^.]{0,160}'),
        '\s+', ' ', 'g'
    )) AS evidence
FROM vte.report_label AS label
CROSS JOIN
    LATERAL (
        VALUES
        ('pe', label.pe_status, label.pe_side, label.pe_location::text, label.pe_chronicity, label.pe_probability),
        ('dvt', label.dvt_status, label.dvt_side, label.dvt_level::text, label.dvt_chronicity, label.dvt_probability)
    ) AS verdict (kind, status, side, level, chronicity, probability)
INNER JOIN vte.finding ON label.report_id = finding.report_id AND verdict.kind = finding.kind
INNER JOIN vte_source.report ON finding.source_report_id = report.report_id
WHERE
    label.report_id = any(:ids)
    AND (verdict.status::text, finding.assertion::text) IN (('positive', 'present'), ('negative', 'absent'))
ORDER BY finding.kind DESC, verdict.status DESC, label.report_id ASC, finding.number DESC;
