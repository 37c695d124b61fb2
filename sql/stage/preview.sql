-- How the staged labels differ from the published ones: a count for each column and pair of values.
-- The column "report" counts whole reports, by whether any of their labels would change.
WITH compared AS (
    SELECT
        staged.report_id,
        CASE
            WHEN published.report_id IS NULL THEN 'unlabelled'
            ELSE 'labelled'
        END AS state_before,
        CASE
            WHEN staged.state <> 'labelled' OR published.report_id IS NULL THEN staged.state
            WHEN ((:published_labels) IS DISTINCT FROM (:staged_labels)) THEN 'relabelled'
            ELSE 'unchanged'
        END AS state_after
    FROM :labels AS staged
    LEFT JOIN vte.machine_label AS published ON staged.report_id = published.report_id
),

relabelled AS MATERIALIZED (
    SELECT
        to_jsonb(published) AS was,
        to_jsonb(staged) AS becomes
    FROM compared
    INNER JOIN :labels AS staged ON compared.report_id = staged.report_id
    INNER JOIN vte.machine_label AS published ON compared.report_id = published.report_id
    WHERE compared.state_after = 'relabelled'
)

SELECT
    'report' AS label,
    state_before AS was,
    state_after AS becomes,
    count(*) AS reports
FROM compared
GROUP BY state_before, state_after
UNION ALL
SELECT
    label.name AS label,
    relabelled.was ->> label.name AS was,
    relabelled.becomes ->> label.name AS becomes,
    count(*) AS reports
FROM relabelled
CROSS JOIN unnest(:names) AS label (name)
WHERE relabelled.was -> label.name <> relabelled.becomes -> label.name
GROUP BY label.name, relabelled.was ->> label.name, relabelled.becomes ->> label.name;
