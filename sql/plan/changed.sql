-- The rows where the source and the warehouse differ, and the stale ones that a backfill renews.
-- A row is in scope by where it is now or by where it was published, so that moving out of a scope is seen too.
CREATE TEMPORARY TABLE changed AS
SELECT
    coalesce(wanted.report_id, published.report_id) AS report_id,
    coalesce(published.merged_into, wanted.addendum_to) AS parent_id,
    coalesce(wanted.root_id, published.report_id) AS root_id,
    coalesce(wanted.exam_time, published.exam_time) AS exam_time,
    published.patient_id,
    wanted.fingerprint,
    wanted.report_id IS NULL AS missing,
    (published.reason IS DISTINCT FROM 'missing_report_id') AS has_id,
    CASE
        WHEN wanted.report_id IS NULL OR wanted.state = 'withdrawn' THEN 'withdrawn'
        WHEN published.report_id IS NULL OR published.state = 'withdrawn' THEN 'new'
        WHEN
            wanted.fingerprint = published.fingerprint
            AND (published.scored_by = any(:stale_runs) OR renamed.report_id IS NOT NULL) THEN 'stale'
        ELSE 'changed'
    END AS cause,
    coalesce((wanted.report_id IS NOT NULL AND :wanted_in_scope), FALSE)
    OR coalesce((published.report_id IS NOT NULL AND :published_in_scope), FALSE) AS in_scope
FROM wanted
FULL JOIN vte.report_state AS published ON wanted.report_id = published.report_id
LEFT JOIN (:renamed_labels) AS renamed ON published.report_id = renamed.report_id
WHERE
    CASE
        WHEN wanted.report_id IS NULL THEN published.state <> 'withdrawn'
        ELSE
            wanted.fingerprint IS DISTINCT FROM published.fingerprint
            OR wanted.merged_into IS DISTINCT FROM published.merged_into
            OR published.scored_by = any(:stale_runs)
            OR renamed.report_id IS NOT NULL
    END;

ANALYZE changed (missing, in_scope, root_id, parent_id);

-- An addendum brings its parent into scope even as it leaves it, or the parent would keep the addendum's label.
UPDATE changed SET in_scope = TRUE
WHERE NOT in_scope AND report_id IN (
    SELECT addenda.parent_id FROM changed AS addenda
    WHERE addenda.in_scope AND addenda.parent_id IS NOT NULL
);
