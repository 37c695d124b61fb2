-- The reviews that are in force.
SELECT review.* -- noqa: AM04
FROM vte.review
INNER JOIN vte.machine_label AS label ON review.report_id = label.report_id AND review.text_hash = label.text_hash
ORDER BY review.report_id;
