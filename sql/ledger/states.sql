-- How many source rows are in each state, for each reason, and how many of them a backfill would read again.
SELECT
    report_state.state,
    report_state.reason,
    count(*) AS reports,
    count(*) FILTER (WHERE report_state.scored_by = any(:stale_runs) OR renamed.report_id IS NOT NULL) AS stale
FROM vte.report_state
LEFT JOIN (:renamed_labels) AS renamed ON report_state.report_id = renamed.report_id
GROUP BY report_state.state, report_state.reason
ORDER BY reports DESC;
