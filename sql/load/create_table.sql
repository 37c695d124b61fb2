-- The table that `vte load` fills. It stands outside schema vte, whose readers may see labels but no report text.
-- Grain: one row a report, or an addendum that has an id of its own.

-- Loads take turns.
select pg_advisory_xact_lock(hashtext('vte_source.report'));

create schema if not exists vte_source;

create table if not exists vte_source.report (
    report_id text primary key,
    patient_id text,
    encounter_id text,
    exam_time timestamptz,
    exam_name text,
    status text,
    addendum_to text,
    text text
);

comment on table vte_source.report is 'Reports loaded from files by vte load. Holds patient text. Format 1.';
