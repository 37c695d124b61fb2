-- The reports that `vte load` has put into the warehouse.
-- Grain: one row a report, or an addendum that has an id of its own.
select
    report_id,
    patient_id,
    encounter_id,
    exam_time,
    exam_name,
    status,
    addendum_to,
    text
from vte_source.report
