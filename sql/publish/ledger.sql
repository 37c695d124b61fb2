-- Records the state of each report, and adds the batch to the counts of its run.

DELETE FROM vte.report_state USING outcome
WHERE report_state.report_id = outcome.report_id AND outcome.state_before IS NOT NULL AND NOT outcome.deferred;

INSERT INTO vte.report_state (
    report_id, patient_id, exam_time, fingerprint, text_hash, state, reason, merged_into, scored_by, run_id
)
SELECT
    report_id,
    patient_id,
    exam_time,
    fingerprint,
    text_hash,
    state,
    reason,
    nullif(root_id, report_id) AS merged_into,
    scored_by,
    run_id
FROM outcome
WHERE NOT deferred;

WITH settled AS (
    SELECT
        count(*) FILTER (WHERE NOT deferred AND state = 'labelled') AS labelled,
        count(*) FILTER (WHERE NOT deferred AND state = 'rejected') AS rejected,
        count(*) FILTER (WHERE NOT deferred AND state = 'withdrawn') AS withdrawn,
        count(*) FILTER (WHERE NOT deferred AND state = 'merged') AS merged,
        count(*) FILTER (WHERE deferred) AS deferred
    FROM outcome
),

kept AS (
    SELECT
        count(*) FILTER (WHERE label.pe_present) AS pe_positive,
        count(*) FILTER (WHERE label.dvt_present) AS dvt_positive
    FROM displaced
    INNER JOIN vte.machine_label AS label ON displaced.report_id = label.report_id
    WHERE displaced.kept
),

seen AS (
    SELECT
        count(*) FILTER (WHERE staged.pe_present) AS pe_positive,
        count(*) FILTER (WHERE staged.dvt_present) AS dvt_positive,
        count(*) FILTER (WHERE staged.review_reason LIKE '%model%') AS disagreements,
        count(*) FILTER (WHERE staged.unknown_headings > 0) AS unknown_headings
    FROM :labels AS staged
    WHERE NOT EXISTS (
        SELECT 1 FROM unwritten
        WHERE unwritten.report_id = staged.report_id
    )
)

UPDATE vte.run SET
    scored = run.scored + :to_score,
    labelled = run.labelled + settled.labelled,
    rejected = run.rejected + settled.rejected,
    withdrawn = run.withdrawn + settled.withdrawn,
    merged = run.merged + settled.merged,
    deferred = run.deferred + settled.deferred,
    pe_positive = run.pe_positive + seen.pe_positive + kept.pe_positive,
    dvt_positive = run.dvt_positive + seen.dvt_positive + kept.dvt_positive,
    disagreements = run.disagreements + seen.disagreements,
    unknown_headings = run.unknown_headings + seen.unknown_headings
FROM settled, seen, kept
WHERE run.run_id = :run_id;
