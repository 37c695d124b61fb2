-- The share of the demo's CT pulmonary angiograms that show PE. Grain: one row a year.
SELECT
    extract(YEAR FROM month) AS year,
    sum(exams) AS exams,
    sum(positive) AS positive,
    round(sum(positive) / sum(exams), 2) AS yield
FROM vte.ctpa_yield
GROUP BY year
ORDER BY year;
