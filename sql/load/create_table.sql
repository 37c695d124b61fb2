-- The table that `vte load` fills. It stands outside schema vte, whose readers may see labels but no report text.
-- Grain: one row a report, or an addendum that has an id of its own.

-- Loads take turns.
SELECT pg_advisory_xact_lock(hashtext('vte_source.report'));

CREATE SCHEMA IF NOT EXISTS vte_source;

CREATE TABLE IF NOT EXISTS vte_source.report (
    report_id text PRIMARY KEY,
    patient_id text,
    encounter_id text,
    exam_time timestamptz,
    exam_name text,
    status text,
    addendum_to text,
    text text
);

COMMENT ON TABLE vte_source.report IS 'Reports loaded from files by vte load. Holds patient text. Format 1.';
