-- Takes out of scope the unlabelled rows that a backfill under way has yet to publish, just as they now are.
-- A batch or less is not worth waiting for.
WITH backlog AS (
    SELECT changed.report_id
    FROM changed
    INNER JOIN :plan AS planned ON changed.report_id = planned.report_id AND changed.fingerprint = planned.fingerprint
    WHERE
        changed.in_scope
        AND changed.cause = 'new'
        AND NOT planned.outdated
        AND planned.place > (
            SELECT coalesce(max(run_batch.last_place), 0) FROM vte.run_batch
            WHERE run_batch.run_id = :backfill AND run_batch.stage = 'published'
        )
)

UPDATE changed SET in_scope = FALSE
FROM backlog
WHERE changed.report_id = backlog.report_id AND (SELECT count(*) FROM backlog) > :batch_size;
