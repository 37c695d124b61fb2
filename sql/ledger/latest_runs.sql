-- The latest runs that could publish, newest first, each with the checks that it did not pass.
SELECT
    run.*, -- noqa: AM04
    array(
        SELECT concat(name, ': ', detail)
        FROM vte.quality_check AS result
        WHERE result.run_id = run.run_id AND NOT result.passed
        ORDER BY result.batch, result.name
    ) AS failed_checks
FROM vte.run
WHERE run.kind <> 'preview'
ORDER BY run.run_id DESC
LIMIT :runs;
