-- How the demo's reports were labelled. Grain: one row for PE and one for DVT.
SELECT
    verdict.label,
    count(*) FILTER (WHERE verdict.status = 'positive') AS positive,
    count(*) FILTER (WHERE verdict.status = 'negative') AS negative,
    count(*) FILTER (WHERE verdict.status = 'indeterminate') AS indeterminate,
    count(*) FILTER (WHERE verdict.status = 'not_addressed') AS not_addressed
FROM vte.report_label
CROSS JOIN LATERAL (VALUES ('PE', report_label.pe_status), ('DVT', report_label.dvt_status)) AS verdict (label, status)
WHERE report_label.report_id = any(:ids)
GROUP BY verdict.label
ORDER BY verdict.label DESC;
