-- How many reports in scope the warehouse holds and has not withdrawn.
SELECT count(*) AS reports
FROM vte.report_state AS published
WHERE published.state <> 'withdrawn' AND :published_in_scope;
