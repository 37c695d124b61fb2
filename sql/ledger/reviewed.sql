-- The reviews that are in force, each with the ids of its report's addenda.
SELECT
    review.*, -- noqa: AM04
    array(
        SELECT addendum.report_id FROM vte.report_state AS addendum
        WHERE addendum.merged_into = review.report_id
    ) AS addenda
FROM vte.review
INNER JOIN vte.machine_label AS label ON review.report_id = label.report_id AND review.text_hash = label.text_hash
ORDER BY review.report_id;
