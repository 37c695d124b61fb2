-- The plan: every row of every family in the queue. Families are cut into batches whole.

CREATE TABLE :plan (
    exam_time timestamptz,
    fingerprint uuid,
    row_fingerprint uuid,
    place integer NOT NULL,
    outdated boolean NOT NULL DEFAULT FALSE,
    report_id text NOT NULL,
    root_id text NOT NULL,
    patient_id text,
    state text,
    reason text
);

INSERT INTO :plan (place, report_id, root_id, patient_id, exam_time, fingerprint, row_fingerprint, state, reason)
SELECT
    queue.place,
    wanted.report_id,
    wanted.root_id,
    wanted.patient_id,
    wanted.exam_time,
    wanted.fingerprint,
    wanted.row_fingerprint,
    wanted.state,
    wanted.reason
FROM queue
INNER JOIN wanted ON queue.root_id = wanted.root_id
UNION ALL
SELECT
    place,
    root_id AS report_id,
    root_id,
    patient_id,
    exam_time,
    NULL AS fingerprint,
    NULL AS row_fingerprint,
    'withdrawn' AS state,
    'deleted' AS reason
FROM queue
WHERE missing
ORDER BY place;

CREATE INDEX ON :plan (place);

ANALYZE :plan (place, report_id, root_id, state);

INSERT INTO vte.run_batch (run_id, batch, first_place, last_place, planned, to_score)
SELECT
    :run_id,
    (place - 1) / :batch_size + 1 AS batch,
    min(place) AS first_place,
    max(place) AS last_place,
    count(*) AS planned,
    count(*) FILTER (WHERE state IS NULL) AS to_score
FROM :plan
GROUP BY (place - 1) / :batch_size + 1;
