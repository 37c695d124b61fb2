-- How the staged labels differ from the published ones: a count for each column and pair of values.
-- The column "report" counts whole reports, by whether any of their labels would change.
WITH compared AS (
    SELECT
        to_jsonb(published) AS was,
        to_jsonb(staged) AS becomes,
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
    compared.was ->> label.name AS was,
    compared.becomes ->> label.name AS becomes,
    count(*) AS reports
FROM compared
CROSS JOIN unnest(:names) AS label (name)
WHERE compared.state_after = 'relabelled' AND compared.was -> label.name <> compared.becomes -> label.name
GROUP BY label.name, compared.was ->> label.name, compared.becomes ->> label.name;
