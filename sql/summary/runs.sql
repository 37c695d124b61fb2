-- The latest runs that could publish, newest first. A check counts once a run, and fails if it did in any batch.
-- A run's error stays out, since it can name a host, an account or a path.
SELECT
    run.run_id,
    run.kind,
    run.status,
    run.started_at,
    run.labelled,
    run.rejected,
    run.withdrawn,
    result.checks,
    result.checks_failed
FROM vte.run,
    LATERAL (
        SELECT
            count(DISTINCT checked.name) AS checks,
            count(DISTINCT checked.name) FILTER (WHERE NOT checked.passed) AS checks_failed
        FROM vte.quality_check AS checked
        WHERE checked.run_id = run.run_id
    ) AS result
WHERE run.kind <> 'preview'
ORDER BY run.run_id DESC
LIMIT :runs;
