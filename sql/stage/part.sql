-- The planned rows of one Spark task: reports to score, and addenda.
SELECT
    report_id,
    root_id,
    replace(row_fingerprint::text, '-', '') AS fingerprint
FROM :plan
WHERE place BETWEEN :first AND :last AND (state IS NULL OR state = 'merged');
