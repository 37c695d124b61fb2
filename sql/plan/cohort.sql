-- The patients that a backfill is limited to. Empty when it names none.
CREATE TEMPORARY TABLE cohort AS
SELECT DISTINCT unnest(cast(:patients AS text[])) AS patient_id;

ANALYZE cohort;
