-- How many reports of the queue would go to the labeller.
SELECT count(*) AS reports
FROM queue
INNER JOIN wanted ON queue.root_id = wanted.report_id
WHERE wanted.state IS NULL;
