-- Fictional stays around the demo's exams. Grain: one row a stay.
-- Each begins up to five days before its first exam and ends two days after its last. One visit in four is left
-- out, as an outpatient's. The view fails once other patients are labelled, whose stays it cannot know.
SELECT
    encounter_id AS stay_id,
    patient_id,
    min(exam_time) - get_byte(decode(md5(encounter_id), 'hex'), 0) % 120 * interval '1 hour' AS admitted_at,
    max(exam_time) + interval '48 hours' AS discharged_at
FROM vte_source.report
WHERE
    patient_id LIKE 'P2014-%'
    AND md5(encounter_id) >= '4'
    AND vte.require_stays(NOT EXISTS (
        SELECT FROM vte.machine_label
        WHERE machine_label.patient_id NOT LIKE 'P2014-%'
    ))
GROUP BY encounter_id, patient_id;
