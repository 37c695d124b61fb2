-- How many reports are in each state, for each reason, and how many of them an older version read.
SELECT
    state,
    reason,
    count(*) AS reports,
    count(*) FILTER (WHERE scored_by = any(:stale_runs)) AS stale
FROM vte.report_state
GROUP BY state, reason
ORDER BY reports DESC;
