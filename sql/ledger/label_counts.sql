-- The headline counts of the current labels.
SELECT
    count(*) FILTER (WHERE pe_present) AS pe_positive,
    count(*) FILTER (WHERE dvt_present) AS dvt_positive,
    count(*) FILTER (WHERE needs_review) AS needs_review
FROM vte.report_label;
