-- Each quality check of these runs: the runs in which it failed, and what it saw the latest time.
SELECT
    name,
    severity,
    array_agg(DISTINCT run_id) FILTER (WHERE NOT passed) AS failures,
    (array_agg(detail ORDER BY run_id DESC, batch DESC) FILTER (WHERE NOT passed))[1] AS detail
FROM vte.quality_check
WHERE run_id = any(:run_ids)
GROUP BY name, severity
ORDER BY severity, name;
