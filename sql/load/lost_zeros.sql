-- The place of the first incoming row that would load a stored report again, under its id without leading zeros.
SELECT incoming.place
FROM vte_source.report AS stored
INNER JOIN incoming ON ltrim(stored.report_id, '0') = incoming.report_id
WHERE
    starts_with(stored.report_id, '0') AND stored.text = incoming.text
    AND ltrim(stored.patient_id, '0') = ltrim(coalesce(incoming.patient_id, stored.patient_id), '0')
    AND NOT EXISTS (
        SELECT FROM vte_source.report AS namesake
        WHERE namesake.report_id = incoming.report_id
    )
ORDER BY incoming.position
LIMIT 1;
