-- Radiology reports in the NOTE table of an OMOP CDM 5.4 database. Plain SQL, for any make of database.
-- Grain: one row a note. NOTE has no status and no link from an addendum to its report.
-- Limits: `note` must be on the account's search path. Only notes coded as radiology are read, because a discharge
-- summary speaks of clot found on other exams. If your site codes them otherwise, copy this file and change the filter.
select
    note_id as report_id,
    person_id as patient_id,
    visit_occurrence_id as encounter_id,
    coalesce(note_datetime, note_date) as exam_time,
    note_title as exam_name,
    note_text as text
from note
where
    note_type_concept_id in (
        32841,  -- EHR radiology report
        44814641  -- Radiology report, in older vocabularies
    )
    or note_class_concept_id = 36716202;  -- Radiology studies report
