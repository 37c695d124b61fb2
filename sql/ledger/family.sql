-- The report that an id belongs to, itself or an addendum's parent, and anything that keeps analysts from counting it.
SELECT
    report.report_id,
    CASE
        WHEN report.state <> 'labelled' THEN report.state || ' (' || report.reason || '), so it has no published label'
        WHEN label.report_status = 'preliminary' THEN 'preliminary, so the definitions leave it out'
    END AS standing
FROM vte.report_state AS asked
INNER JOIN vte.report_state AS report ON coalesce(asked.merged_into, asked.report_id) = report.report_id
LEFT JOIN vte.machine_label AS label ON report.report_id = label.report_id
WHERE asked.report_id = :report_id;
