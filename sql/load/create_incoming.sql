-- The rows of one file on their way into vte_source.report. Grain: one row of the file.
create temporary table incoming (
    place text,
    report_id text,
    patient_id text,
    encounter_id text,
    exam_time timestamptz,
    exam_name text,
    status text,
    addendum_to text,
    text text,
    position bigint generated always as identity
) on commit drop;
