-- Fictional stays around the demo's exams. Grain: one row a stay.
-- Each begins up to five days before its first exam and ends two days after its last. One visit in four is left
-- out, as an outpatient's. The view fails once other patients are labelled, whose stays it cannot know.
select
    encounter_id as stay_id,
    patient_id,
    min(exam_time) - get_byte(decode(md5(encounter_id), 'hex'), 0) % 120 * interval '1 hour' as admitted_at,
    max(exam_time) + interval '48 hours' as discharged_at
from vte_source.report
where
    patient_id like 'P2014-%'
    and md5(encounter_id) >= '4'
    and vte.require_stays(not exists (
        select from vte.machine_label
        where machine_label.patient_id not like 'P2014-%'
    ))
group by encounter_id, patient_id;
