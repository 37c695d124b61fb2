-- Radiology reports of MIMIC-IV-Note, in PostgreSQL under the schema name of its own build scripts.
-- Grain: one row a report (note_type RR) or addendum (AR). An exam with several names gets them all, in order.
-- Limits: MIMIC has no status. Index note_id in both tables first, or each fetch of texts scans them.
select
    radiology.note_id as report_id,
    radiology.subject_id as patient_id,
    radiology.hadm_id as encounter_id,
    -- An addendum is charted at its exam's time, so only the time it was stored puts several in order.
    coalesce(case when radiology.note_type = 'AR' then radiology.storetime end, radiology.charttime) as exam_time,
    string_agg(detail.field_value, '; ' order by detail.field_ordinal)
    filter (where detail.field_name = 'exam_name') as exam_name,
    min(detail.field_value) filter (where detail.field_name = 'parent_note_id') as addendum_to,
    radiology.text
from mimiciv_note.radiology
left join mimiciv_note.radiology_detail as detail
    on radiology.note_id = detail.note_id and detail.field_name in ('exam_name', 'parent_note_id')
group by
    radiology.note_id,
    radiology.subject_id,
    radiology.hadm_id,
    radiology.note_type,
    radiology.charttime,
    radiology.storetime,
    radiology.text;
