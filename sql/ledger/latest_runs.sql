-- The latest runs that could publish, newest first, each with the checks that it did not pass.
WITH failed AS (
    SELECT
        run_id,
        array_agg(name || ': ' || detail ORDER BY batch, name) AS checks
    FROM vte.quality_check
    WHERE NOT passed
    GROUP BY run_id
)

SELECT
    run.*, -- noqa: AM04
    coalesce(failed.checks, '{}') AS failed_checks
FROM vte.run
LEFT JOIN failed ON run.run_id = failed.run_id
WHERE run.kind <> 'preview'
ORDER BY run.run_id DESC
LIMIT :runs;
