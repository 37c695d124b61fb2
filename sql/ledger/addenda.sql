-- The addenda that are read with these reports.
SELECT
    merged_into,
    report_id
FROM vte.report_state
WHERE merged_into = any(:report_ids);
