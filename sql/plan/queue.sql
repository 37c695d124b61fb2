-- The families that have a difference in scope. They take their places newest first.
CREATE TEMPORARY TABLE queue AS
SELECT
    root_id,
    min(patient_id) AS patient_id,
    max(exam_time) AS exam_time,
    bool_or(missing) AS missing,
    row_number() OVER (ORDER BY max(exam_time) DESC NULLS LAST) AS place
FROM changed
WHERE in_scope AND (:withdraw_missing OR NOT missing OR NOT has_id)
GROUP BY root_id;

ANALYZE queue (missing, root_id);
