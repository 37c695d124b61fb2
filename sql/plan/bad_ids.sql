-- Leaves the scan with one row an id. A row with no id is keyed by its fingerprint. Rows that share an id become
-- one reject, since nothing says which of them is the report. Either keeps the link to its parent, unless retracted.

UPDATE scan SET report_id = '(no id) ' || fingerprint, problem = 'missing_report_id'
WHERE report_id IS NULL;

ANALYZE scan (report_id, addendum_to, problem);

CREATE TEMPORARY TABLE repeated AS
SELECT report_id FROM scan
GROUP BY report_id
HAVING count(*) > 1;

ANALYZE repeated;

WITH copies AS (
    DELETE FROM scan USING repeated
    WHERE scan.report_id = repeated.report_id
    RETURNING scan.*
)

INSERT INTO scan (report_id, fingerprint, exam_time, patient_id, addendum_to, problem)
SELECT
    report_id,
    md5(string_agg(fingerprint::text, '' ORDER BY fingerprint))::uuid AS fingerprint,
    max(exam_time) AS exam_time,
    min(patient_id) AS patient_id,
    min(addendum_to) FILTER (WHERE status IS NULL OR status <> all(:retracted)) AS addendum_to,
    coalesce(min(problem), 'duplicate_report_id') AS problem
FROM copies
GROUP BY report_id;
