-- The headline counts of the current labels.
SELECT
    count(*) FILTER (WHERE pe_present) AS pe_positive,
    count(*) FILTER (WHERE dvt_present) AS dvt_positive,
    (SELECT count(*) FROM vte.review_queue) AS needs_review
FROM vte.report_label;
