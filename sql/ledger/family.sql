-- The report that an id belongs to, with the ids of its addenda.
SELECT
    coalesce(report.merged_into, report.report_id) AS report_id,
    array(
        SELECT addendum.report_id FROM vte.report_state AS addendum
        WHERE addendum.merged_into = coalesce(report.merged_into, report.report_id)
    ) AS addenda
FROM vte.report_state AS report
WHERE report.report_id = :report_id;
