-- New PE that reaches no higher than the subsegmental arteries, in a patient with no other clot.
-- Grain: one row a report, the first to show that PE.
-- The PE is neither known nor chronic alone, and no exam in the `gap` before it showed PE. No exam within `nearby`
-- on either side of it, itself included, shows a more proximal PE, or DVT unless `allow_dvt` is set. Chronic clot
-- on another exam, and chronic DVT, rule nothing out. Days are counted on the hospital's clock.
-- Limits: these are candidates, from report text alone. DVT that nobody looked for cannot rule a report out: see
-- dvt_excluded. Preliminary and undated reports do not count.

CREATE FUNCTION vte.subsegmental_pe(
    nearby interval DEFAULT '7 days', gap interval DEFAULT '30 days', allow_dvt boolean DEFAULT FALSE
)
RETURNS TABLE (
    report_id text, patient_id text, encounter_id text, exam_time timestamptz, exam_type text, pe_side text,
    pe_multiple boolean, pe_uncertain boolean, dvt_excluded boolean
)
LANGUAGE sql STABLE AS $$
SELECT
    label.report_id, label.patient_id, label.encounter_id, label.exam_time, label.exam_type, label.pe_side,
    label.pe_multiple, label.pe_uncertain, around.veins_clear AND NOT around.dvt
FROM vte.report_label AS label
CROSS JOIN (SELECT (SELECT time_zone FROM vte.clock) AS zone) AS hospital
CROSS JOIN LATERAL (SELECT label.exam_time AT TIME ZONE hospital.zone AS local_time) AS this
CROSS JOIN LATERAL (
    SELECT
        bool_or(other.pe AND other.earlier AND other.local_time >= this.local_time - gap) AS repeat_imaging,
        bool_or(other.pe AND other.near AND other.pe_location IN ('central', 'lobar', 'segmental')) AS proximal,
        bool_or(other.near AND other.dvt_class <> 'none') AS dvt,
        bool_or(other.near AND other.dvt_status = 'negative' AND other.exam_type = 'venous_ultrasound') AS veins_clear
    FROM (
        SELECT
            exam.*,
            exam.exam_time AT TIME ZONE hospital.zone AS local_time,
            exam.pe_present AND exam.pe_chronicity <> 'chronic' AS pe,
            (exam.exam_time, exam.report_id) < (label.exam_time, label.report_id) AS earlier,
            exam.exam_time AT TIME ZONE hospital.zone
                BETWEEN this.local_time - nearby AND this.local_time + nearby AS near
        FROM vte.report_label AS exam
        WHERE exam.patient_id = label.patient_id AND exam.report_status <> 'preliminary'
    ) AS other
) AS around
WHERE
    label.pe_location = 'subsegmental' AND NOT label.pe_known AND label.pe_chronicity <> 'chronic'
    AND label.report_status <> 'preliminary' AND label.exam_time IS NOT NULL
    AND NOT around.repeat_imaging AND NOT around.proximal AND (allow_dvt OR NOT around.dvt)
$$;

COMMENT ON FUNCTION vte.subsegmental_pe IS
'Candidate reports of isolated subsegmental PE, for chosen windows. Has the columns of isolated_subsegmental_pe.';

CREATE VIEW vte.isolated_subsegmental_pe AS
SELECT * FROM vte.subsegmental_pe(); -- noqa: AM04

CALL vte.copy_label_comments('vte.isolated_subsegmental_pe');
COMMENT ON VIEW vte.isolated_subsegmental_pe IS
'First reports of new subsegmental PE, with no more proximal PE and no DVT within 7 days.';
COMMENT ON COLUMN vte.isolated_subsegmental_pe.dvt_excluded IS
'True when a venous ultrasound near that time was negative, and no exam then showed DVT.';
