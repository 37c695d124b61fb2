-- Puts a site's query behind vte.stay, with ids as text and times as instants.
-- A discharge at midnight on the hospital's clock is a date with no time, so the stay runs to the end of that day.
CALL vte.reset_stays();

CREATE OR REPLACE VIEW vte.stay AS
SELECT
    site.stay_id::text AS stay_id,
    site.patient_id::text AS patient_id,
    site.admitted_at,
    CASE
        WHEN (site.discharged_at AT TIME ZONE :zone)::time = '00:00'
            THEN ((site.discharged_at AT TIME ZONE :zone) + interval '23:59:59.999999') AT TIME ZONE :zone
        ELSE site.discharged_at
    END AS discharged_at,
    cast(:zone AS text) AS time_zone -- noqa: CV11
FROM (:stays) AS site;
