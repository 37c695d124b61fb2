-- Inpatient stays in the VISIT_OCCURRENCE table of an OMOP CDM 5.4 database.
-- Grain: one row a visit.
-- Limits: `visit_occurrence` must be on the warehouse account's search path. If your site codes its inpatient
-- visits otherwise, copy this file and change the filter.
SELECT
    visit_occurrence_id AS stay_id,
    person_id AS patient_id,
    coalesce(visit_start_datetime, visit_start_date) AS admitted_at,
    -- The end date may not be null, so an open stay has the date of the extract and the type "Still patient".
    CASE WHEN visit_type_concept_id <> 32220 THEN coalesce(visit_end_datetime, visit_end_date) END AS discharged_at
FROM visit_occurrence
WHERE
    visit_concept_id IN (
        9201,  -- Inpatient Visit
        262,  -- Emergency Room and Inpatient Visit
        8717,  -- Inpatient Hospital
        32037  -- Intensive Care
    );
