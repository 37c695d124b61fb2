-- Adds the incoming reports that are new. In a file with no patients at all, each report is one.
-- Beside real patient ids, a made-up one could be somebody else's, so a blank stays blank.
INSERT INTO vte_source.report (report_id, patient_id, encounter_id, exam_time, exam_name, status, addendum_to, text)
SELECT
    incoming.report_id,
    CASE WHEN :has_patients THEN incoming.patient_id ELSE incoming.report_id END AS patient_id,
    incoming.encounter_id,
    incoming.exam_time,
    incoming.exam_name,
    incoming.status,
    incoming.addendum_to,
    incoming.text
FROM incoming
WHERE NOT EXISTS (
    SELECT FROM vte_source.report AS stored
    WHERE stored.report_id = incoming.report_id
);
