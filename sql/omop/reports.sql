-- What the notes of some reports must hold, and what NOTE_NLP says of the run that read them.
SELECT
    label.report_id,
    -- In the order in which they were hashed.
    array(
        SELECT addendum.report_id FROM vte.report_state AS addendum
        WHERE addendum.merged_into = label.report_id
        ORDER BY addendum.exam_time NULLS FIRST, length(report_id), report_id COLLATE "C"
    ) AS addenda,
    replace(label.text_hash::text, '-', '') AS text_hash,
    concat_ws(' ', 'rules=' || run.rules_version, 'model=' || run.model_version) AS version,
    (run.started_at AT TIME ZONE :zone)::date::text AS day,
    (run.started_at AT TIME ZONE :zone)::text AS moment
FROM vte.machine_label AS label
INNER JOIN vte.run ON label.run_id = run.run_id
WHERE label.report_id = any(:reports);
