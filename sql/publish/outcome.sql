-- What becomes of each planned row of the batch, decided under the publishing lock.

CREATE TEMPORARY TABLE outcome ON COMMIT DROP AS
SELECT
    planned.report_id,
    planned.root_id,
    planned.patient_id,
    planned.exam_time,
    planned.fingerprint,
    published.state AS state_before,
    coalesce(planned.state, staged.state) AS state,
    coalesce(planned.reason, staged.reason) AS reason,
    staged.text_hash,
    CASE WHEN staged.text_hash IS NOT NULL THEN :run_id END AS scored_by,
    CASE WHEN published.run_id = any(:later_runs) THEN published.run_id ELSE :run_id END AS run_id,
    -- The row has changed since this run scanned it, as found when fetching it, by a later scan, or by a publisher.
    coalesce(
        staged.state = 'deferred'
        OR planned.outdated
        OR (
            published.run_id = any(:later_runs)
            AND (published.fingerprint, coalesce(published.merged_into, published.report_id))
            IS DISTINCT FROM (planned.fingerprint, planned.root_id)
        ),
        FALSE
    ) AS deferred,
    -- The same text has been read by a version that this run must not displace.
    coalesce(published.text_hash = staged.text_hash AND published.scored_by = any(:senior_runs), FALSE) AS kept
FROM :plan AS planned
LEFT JOIN :labels AS staged ON planned.report_id = staged.report_id
LEFT JOIN vte.report_state AS published ON planned.report_id = published.report_id
WHERE planned.place BETWEEN :first AND :last;

ANALYZE outcome (state, state_before, deferred, kept);

-- A family is published whole or not at all.
UPDATE outcome SET deferred = TRUE, kept = FALSE
WHERE root_id IN (
    SELECT changing.root_id FROM outcome AS changing
    WHERE changing.deferred
);

UPDATE outcome SET state = published.state, reason = published.reason, scored_by = published.scored_by
FROM vte.report_state AS published
WHERE outcome.kept AND outcome.report_id = published.report_id;

CREATE TEMPORARY TABLE unwritten ON COMMIT DROP AS
SELECT report_id FROM outcome
WHERE deferred OR kept;

CREATE TEMPORARY TABLE displaced ON COMMIT DROP AS
SELECT
    report_id,
    state,
    kept
FROM outcome
WHERE state_before = 'labelled' AND NOT deferred;

ANALYZE unwritten, displaced;
