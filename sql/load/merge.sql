-- Adds the incoming reports, replaces those that differ, and returns the counts: new, changed, unchanged.
-- A column that the file lacks keeps its stored value. In a file with no patients at all, each report is one.
-- Beside real patient ids, a made-up one could be somebody else's, so a blank stays blank.
with offered as (
    select
        incoming.report_id,
        incoming.text,
        stored.report_id is null as is_new,
        case
            when 'patient_id' = any(%(columns)s) then incoming.patient_id
            when stored.report_id is null then incoming.report_id
            else stored.patient_id
        end as patient_id,
        case when 'encounter_id' = any(%(columns)s) then incoming.encounter_id else stored.encounter_id end
            as encounter_id,
        case when 'exam_time' = any(%(columns)s) then incoming.exam_time else stored.exam_time end as exam_time,
        case when 'exam_name' = any(%(columns)s) then incoming.exam_name else stored.exam_name end as exam_name,
        case when 'status' = any(%(columns)s) then incoming.status else stored.status end as status,
        case when 'addendum_to' = any(%(columns)s) then incoming.addendum_to else stored.addendum_to end
            as addendum_to
    from incoming
    left join vte_source.report as stored on incoming.report_id = stored.report_id
    where incoming.position in (
        select min(repeats.position) from incoming as repeats
        group by repeats.report_id
    )
),

written as (
    insert into vte_source.report as report (
        report_id, patient_id, encounter_id, exam_time, exam_name, status, addendum_to, text
    )
    select
        report_id,
        patient_id,
        encounter_id,
        exam_time,
        exam_name,
        status,
        addendum_to,
        text
    from offered
    on conflict (report_id) do update
        set
            patient_id = excluded.patient_id,
            encounter_id = excluded.encounter_id,
            exam_time = excluded.exam_time,
            exam_name = excluded.exam_name,
            status = excluded.status,
            addendum_to = excluded.addendum_to,
            text = excluded.text
        where report is distinct from excluded
    returning report.report_id
)

select
    count(*) filter (where offered.is_new) as new,
    count(written.report_id) filter (where not offered.is_new) as changed,
    count(*) - count(written.report_id) as unchanged
from offered
left join written on offered.report_id = written.report_id;
