-- The rows of one file on their way into vte_source.report. Grain: one row of the file.
CREATE TEMPORARY TABLE incoming (
    place text,
    report_id text,
    patient_id text,
    encounter_id text,
    exam_time timestamptz,
    exam_name text,
    status text,
    addendum_to text,
    text text,
    position bigint GENERATED ALWAYS AS IDENTITY
) ON COMMIT DROP;
