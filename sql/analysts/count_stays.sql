-- What vte.stay holds, so that a wrong id or a stay that was never closed shows at once.
WITH labelled AS (SELECT DISTINCT patient_id FROM vte.machine_label)

SELECT
    count(*) AS stays,
    count(*) FILTER (WHERE stay.discharged_at IS NULL) AS still_open,
    count(*) FILTER (WHERE stay.admitted_at IS NULL OR stay.discharged_at < stay.admitted_at) AS unusable,
    count(labelled.patient_id) AS with_reports
FROM vte.stay
LEFT JOIN labelled ON stay.patient_id = labelled.patient_id;
