-- The places of the first two incoming rows that share an id and differ. A row that is only repeated is no clash.
SELECT
    earlier.place AS earlier_place,
    later.place AS later_place
FROM repeats AS later
INNER JOIN incoming AS earlier ON later.report_id = earlier.report_id
WHERE to_jsonb(earlier) - 'place' - 'position' != to_jsonb(later) - 'place' - 'position'
ORDER BY later.position
LIMIT 1;
