-- The site's hospital stays, which the definitions read through this one view.
-- Grain: one row a stay. Stays may overlap.
-- Limits: the site owns the view and fills it with `vte db stays`, so no later migration may replace or drop it.
-- Until then it fails when read, because no rows would pass for a hospital with no hospital-associated clot.

-- IMMUTABLE makes a constant argument fail while the query is planned, even if no row would ever reach the view.
CREATE FUNCTION vte.require_stays(defined boolean) RETURNS boolean LANGUAGE plpgsql IMMUTABLE AS $$
BEGIN
    IF NOT defined THEN
        RAISE object_not_in_prerequisite_state USING MESSAGE =
            'vte.stay does not hold this site''s hospital stays yet. '
            'Define it with `vte db stays omop` or `vte db stays FILE.sql`.';
    END IF;
    RETURN TRUE;
END
$$;

-- A procedure, so that the view can be made again after a DROP ... CASCADE of the site's own tables took it along.
CREATE PROCEDURE vte.reset_stays() LANGUAGE plpgsql AS $$
BEGIN
    CREATE OR REPLACE VIEW vte.stay AS
    SELECT
        NULL::text AS stay_id,
        NULL::text AS patient_id,
        NULL::timestamptz AS admitted_at,
        NULL::timestamptz AS discharged_at,
        NULL::text AS time_zone
    WHERE vte.require_stays(FALSE);

    COMMENT ON VIEW vte.stay IS 'The site''s hospital stays, as defined with vte db stays. Fails until then.';
    COMMENT ON COLUMN vte.stay.stay_id IS 'The site''s id for the stay, as text.';
    COMMENT ON COLUMN vte.stay.patient_id IS 'The patient, by the same id as in report_label.';
    COMMENT ON COLUMN vte.stay.admitted_at IS 'When the stay began. The start of the day if only that is known.';
    COMMENT ON COLUMN vte.stay.discharged_at IS
    'When it ended. The end of the day if only that is known, and null while the patient is in hospital.';
    COMMENT ON COLUMN vte.stay.time_zone IS 'The hospital''s time zone, in which days are counted.';
END
$$;

CALL vte.reset_stays();
