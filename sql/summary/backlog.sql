-- How many reports await review, for each combination of reasons.
SELECT
    review_reason,
    count(*) AS reports
FROM vte.review_queue
WHERE :in_range
GROUP BY review_reason;
