-- Adds the incoming reports that are new. In a file with no patients at all, each report is one.
-- Beside real patient ids, a made-up one could be somebody else's, so a blank stays blank.
insert into vte_source.report (report_id, patient_id, encounter_id, exam_time, exam_name, status, addendum_to, text)
select
    incoming.report_id,
    case when :has_patients then incoming.patient_id else incoming.report_id end as patient_id,
    incoming.encounter_id,
    incoming.exam_time,
    incoming.exam_name,
    incoming.status,
    incoming.addendum_to,
    incoming.text
from incoming
where not exists (
    select from vte_source.report as stored
    where stored.report_id = incoming.report_id
);
