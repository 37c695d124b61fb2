-- The counts behind the summary's headline and charts. Those of CTPAs are defined as in vte.ctpa_yield.
-- Grain: a month in the session's zone (null for no date), preliminary or not, and the versions that gave the labels.
-- The rows are first tallied by their values, so that the filters below see thousands of rows and not millions.
WITH tally AS (
    SELECT
        date_trunc('month', exam_time) AS start,
        report_status = 'preliminary' AS preliminary,
        rules_version,
        model_version,
        exam_type,
        pe_status,
        dvt_status,
        pe_location = 'subsegmental' AS subsegmental,
        decided_by = 'reviewer' AS reviewed,
        count(*)::int AS reports
    FROM vte.report_label
    WHERE :in_range
    GROUP BY start, preliminary, rules_version, model_version, exam_type, pe_status, dvt_status, subsegmental, reviewed
)

SELECT
    CASE WHEN isfinite(start) THEN (12 * extract(YEAR FROM start) + extract(MONTH FROM start) - 1)::int END AS month,
    preliminary,
    rules_version,
    model_version,
    sum(reports) AS reports,
    sum(reports) FILTER (WHERE reviewed) AS reviewed,
    sum(reports) FILTER (WHERE exam_type = 'ctpa') AS ctpa,
    sum(reports) FILTER (WHERE exam_type = 'venous_ultrasound') AS venous_ultrasound,
    sum(reports) FILTER (WHERE exam_type = 'vq') AS vq,
    sum(reports) FILTER (WHERE exam_type = 'other') AS other,
    sum(reports) FILTER (WHERE exam_type = 'ctpa' AND pe_status = 'positive') AS ctpa_positive,
    sum(reports) FILTER (WHERE exam_type = 'ctpa' AND subsegmental) AS ctpa_subsegmental,
    sum(reports) FILTER (WHERE exam_type = 'ctpa' AND pe_status = 'indeterminate') AS ctpa_indeterminate,
    sum(reports) FILTER (WHERE pe_status <> 'not_addressed') AS pe_addressed,
    sum(reports) FILTER (WHERE pe_status = 'positive') AS pe_positive,
    sum(reports) FILTER (WHERE pe_status = 'indeterminate') AS pe_indeterminate,
    sum(reports) FILTER (WHERE dvt_status <> 'not_addressed') AS dvt_addressed,
    sum(reports) FILTER (WHERE dvt_status = 'positive') AS dvt_positive,
    sum(reports) FILTER (WHERE dvt_status = 'indeterminate') AS dvt_indeterminate
FROM tally
GROUP BY start, preliminary, rules_version, model_version;
