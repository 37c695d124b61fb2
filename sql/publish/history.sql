-- Keeps each label that is about to go or change. New probabilities or versions alone are no change.
WITH compared AS (
    SELECT
        published.*,
        CASE
            WHEN displaced.state <> 'labelled' THEN displaced.state
            WHEN NOT displaced.kept AND ((:published_labels) IS DISTINCT FROM (:staged_labels)) THEN 'relabelled'
            WHEN ((:published_metadata) IS DISTINCT FROM (:staged_metadata)) THEN 'metadata'
        END AS change
    FROM displaced
    INNER JOIN vte.machine_label AS published ON displaced.report_id = published.report_id
    LEFT JOIN :labels AS staged ON displaced.report_id = staged.report_id
)

INSERT INTO vte.label_history (
    report_id, :metadata, :label_columns, text_hash, run_id, change, replaced_by, replaced_at
)
SELECT
    report_id,
    :metadata,
    :label_columns,
    text_hash,
    run_id,
    change,
    :run_id AS replaced_by,
    clock_timestamp() AS replaced_at
FROM compared
WHERE change IS NOT NULL;
