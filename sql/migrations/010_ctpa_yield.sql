-- The share of CT pulmonary angiograms that show PE.
-- Grain: one row a month, in the time zone of the session.
-- Limits: any PE counts, hedged, known and chronic too. Preliminary and undated reports do not count.

CREATE VIEW vte.ctpa_yield AS
SELECT
    date_trunc('month', exam_time)::date AS month,
    count(*) AS exams,
    count(*) FILTER (WHERE pe_present) AS positive,
    count(*) FILTER (WHERE pe_location = 'subsegmental') AS subsegmental_only,
    count(*) FILTER (WHERE pe_status = 'indeterminate') AS indeterminate,
    round(avg(pe_present::int), 4) AS yield
FROM vte.report_label
WHERE exam_type = 'ctpa' AND report_status <> 'preliminary' AND exam_time IS NOT NULL
GROUP BY date_trunc('month', exam_time)::date;

COMMENT ON VIEW vte.ctpa_yield IS 'The share of CT pulmonary angiograms that show PE, by month.';
COMMENT ON COLUMN vte.ctpa_yield.month IS 'The first day of the month, in the time zone of the session.';
COMMENT ON COLUMN vte.ctpa_yield.exams IS 'CT pulmonary angiograms with a report that is not preliminary.';
COMMENT ON COLUMN vte.ctpa_yield.positive IS 'Those positive for PE of any age.';
COMMENT ON COLUMN vte.ctpa_yield.subsegmental_only IS 'Those whose most proximal clot is subsegmental.';
COMMENT ON COLUMN vte.ctpa_yield.indeterminate IS 'Those that could not answer the question.';
COMMENT ON COLUMN vte.ctpa_yield.yield IS 'positive divided by exams.';
