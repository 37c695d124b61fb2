-- How many source rows are in each state, for each reason.
SELECT
    state,
    reason,
    count(*) AS reports
FROM vte.report_state
WHERE :in_range
GROUP BY state, reason;
