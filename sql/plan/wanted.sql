-- What report_state should hold, given the scan. A family is a report (its root) with the addenda read into it.
-- An addendum whose parent is absent, or whose parents form a loop, is the root of its own family.
-- An addendum with a bad id cannot be fetched, and might reverse its report, so both are rejected.

CREATE TEMPORARY TABLE addendum AS
WITH RECURSIVE link AS (
    SELECT child.*
    FROM scan AS child
    INNER JOIN scan AS parent ON child.addendum_to = parent.report_id
    WHERE child.addendum_to IS NOT NULL AND child.addendum_to <> child.report_id
),

descent AS (
    SELECT
        link.report_id,
        link.fingerprint,
        link.status,
        link.problem,
        link.addendum_to AS root_id
    FROM link
    WHERE
        NOT EXISTS (
            SELECT 1 FROM link AS above
            WHERE above.report_id = link.addendum_to
        )
    UNION ALL
    SELECT
        link.report_id,
        link.fingerprint,
        link.status,
        link.problem,
        descent.root_id
    FROM descent
    INNER JOIN link ON descent.report_id = link.addendum_to
)

SELECT
    report_id,
    fingerprint,
    root_id,
    problem
FROM descent
WHERE status IS NULL OR status <> all(:retracted);

CREATE TEMPORARY TABLE family AS
SELECT
    root_id,
    string_agg(report_id || fingerprint, '' ORDER BY report_id) AS addenda,
    bool_or(problem IS NOT NULL) AS incomplete
FROM addendum
GROUP BY root_id;

DELETE FROM addendum
WHERE problem IS NOT NULL;

ANALYZE addendum, family;

-- The state is null where it takes the text to settle it.
CREATE TEMPORARY VIEW wanted AS
SELECT
    scan.report_id,
    scan.patient_id,
    scan.exam_time,
    scan.addendum_to,
    scan.fingerprint AS row_fingerprint,
    addendum.root_id AS merged_into,
    coalesce(addendum.root_id, scan.report_id) AS root_id,
    CASE
        WHEN family.addenda IS NULL THEN scan.fingerprint
        ELSE md5(family.addenda || scan.fingerprint)::uuid
    END AS fingerprint,
    CASE
        WHEN scan.problem IS NOT NULL THEN 'rejected'
        WHEN scan.status = any(:retracted) THEN 'withdrawn'
        WHEN addendum.root_id IS NOT NULL THEN 'merged'
        WHEN family.incomplete THEN 'rejected'
    END AS state,
    CASE
        WHEN scan.problem IS NOT NULL THEN scan.problem
        WHEN scan.status = any(:retracted) THEN 'retracted'
        WHEN family.incomplete THEN 'rejected_addendum'
    END AS reason
FROM scan
LEFT JOIN addendum ON scan.report_id = addendum.report_id
LEFT JOIN family ON scan.report_id = family.root_id;
