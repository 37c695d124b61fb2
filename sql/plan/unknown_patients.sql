-- How many patients of the cohort have no row in the source.
SELECT count(*) AS patients
FROM cohort
WHERE NOT EXISTS (
    SELECT 1 FROM scan
    WHERE scan.patient_id = cohort.patient_id
);
