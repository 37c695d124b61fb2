-- Sets aside the incoming rows whose id an earlier row has.
ANALYZE incoming (report_id, position);  -- autovacuum never sees a temporary table

CREATE TEMPORARY TABLE repeats (LIKE incoming) ON COMMIT DROP;

WITH repeated AS (
    SELECT
        report_id,
        min(position) AS first_position
    FROM incoming
    GROUP BY report_id
    HAVING count(*) > 1
),

removed AS (
    DELETE FROM incoming USING repeated
    WHERE incoming.report_id = repeated.report_id AND incoming.position > repeated.first_position
    RETURNING incoming.*
)

INSERT INTO repeats
SELECT * FROM removed;  -- noqa: AM04

ANALYZE repeats (report_id);
