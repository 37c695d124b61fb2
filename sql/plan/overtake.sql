-- Tells an earlier run, still at work, which of its planned rows this later scan has found otherwise.
-- Without it, that run could publish a row that has since gone back to what is published.
UPDATE :plan SET outdated = TRUE
WHERE report_id IN (
    SELECT planned.report_id
    FROM :plan AS planned
    LEFT JOIN scan ON planned.report_id = scan.report_id
    WHERE planned.row_fingerprint IS DISTINCT FROM scan.fingerprint
);
