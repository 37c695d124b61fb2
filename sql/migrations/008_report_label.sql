-- The view that analysts query: each report's review laid over its machine label.
-- Grain: one current row a report.
-- Detail that a reviewer leaves out comes from the machine where that too said positive, and is else unspecified.

CREATE VIEW vte.report_label AS
WITH overlaid AS NOT MATERIALIZED (
    SELECT
        machine.report_id,
        machine.patient_id,
        machine.encounter_id,
        machine.exam_time,
        machine.exam_name,
        machine.report_status,
        machine.exam_type,
        machine.review_reason,
        machine.pe_probability,
        machine.dvt_probability,
        machine.decided_by,
        machine.text_hash,
        machine.run_id,
        review.reviewer IS NOT NULL AS reviewed,
        coalesce(review.pe_status, machine.pe_status) AS pe_status,
        coalesce(review.pe_chronicity, machine.pe_chronicity, 'unclassified') AS pe_chronicity,
        coalesce(review.pe_uncertain, machine.pe_uncertain, FALSE) AS pe_uncertain,
        coalesce(review.pe_known, machine.pe_known, FALSE) AS pe_known,
        coalesce(review.pe_location, machine.pe_location, 'unspecified') AS pe_location,
        coalesce(review.pe_side, machine.pe_side, 'unspecified') AS pe_side,
        coalesce(review.pe_multiple, machine.pe_multiple, FALSE) AS pe_multiple,
        coalesce(review.dvt_status, machine.dvt_status) AS dvt_status,
        coalesce(review.dvt_chronicity, machine.dvt_chronicity, 'unclassified') AS dvt_chronicity,
        coalesce(review.dvt_uncertain, machine.dvt_uncertain, FALSE) AS dvt_uncertain,
        coalesce(review.dvt_known, machine.dvt_known, FALSE) AS dvt_known,
        coalesce(review.dvt_side, machine.dvt_side, 'unspecified') AS dvt_side,
        coalesce(review.dvt_extremity, machine.dvt_extremity, 'unspecified') AS dvt_extremity,
        coalesce(review.dvt_level, machine.dvt_level) AS dvt_level,
        machine.dvt_class,
        coalesce(review.superficial_thrombosis, machine.superficial_thrombosis) AS superficial_thrombosis,
        coalesce(review.catheter_associated, machine.catheter_associated) AS catheter_associated,
        coalesce(review.right_heart_strain, machine.right_heart_strain) AS right_heart_strain,
        coalesce(review.limited, machine.limited) AS limited,
        review.dvt_status IS NOT NULL AS dvt_reviewed
    FROM vte.machine_label AS machine
    LEFT JOIN vte.review ON machine.report_id = review.report_id AND machine.text_hash = review.text_hash
)

SELECT
    label.report_id,
    label.patient_id,
    label.encounter_id,
    label.exam_time,
    label.exam_name,
    label.report_status::text AS report_status,
    label.pe_status::text AS pe_status,
    label.pe_status = 'positive' AS pe_present,
    CASE WHEN label.pe_status = 'positive' THEN label.pe_chronicity END AS pe_chronicity,
    CASE WHEN label.pe_status = 'positive' THEN label.pe_uncertain END AS pe_uncertain,
    CASE WHEN label.pe_status = 'positive' THEN label.pe_known END AS pe_known,
    CASE WHEN label.pe_status = 'positive' THEN label.pe_location END AS pe_location,
    CASE WHEN label.pe_status = 'positive' THEN label.pe_side END AS pe_side,
    CASE WHEN label.pe_status = 'positive' THEN label.pe_multiple END AS pe_multiple,
    label.dvt_status::text AS dvt_status,
    label.dvt_status = 'positive' AS dvt_present,
    CASE WHEN label.dvt_status = 'positive' THEN label.dvt_chronicity END AS dvt_chronicity,
    CASE WHEN label.dvt_status = 'positive' THEN label.dvt_uncertain END AS dvt_uncertain,
    CASE WHEN label.dvt_status = 'positive' THEN label.dvt_known END AS dvt_known,
    CASE WHEN label.dvt_status = 'positive' THEN label.dvt_side END AS dvt_side,
    CASE WHEN label.dvt_status = 'positive' THEN label.dvt_extremity END AS dvt_extremity,
    CASE
        WHEN NOT label.dvt_reviewed THEN label.dvt_level
        WHEN label.dvt_status = 'positive' AND label.dvt_extremity <> 'upper'
            THEN coalesce(label.dvt_level, 'unspecified')
    END AS dvt_level,
    CASE
        WHEN NOT label.dvt_reviewed THEN label.dvt_class
        WHEN label.dvt_status = 'positive' AND label.dvt_chronicity <> 'chronic' THEN label.dvt_extremity
        ELSE 'none'
    END AS dvt_class,
    label.exam_type::text AS exam_type,
    label.superficial_thrombosis,
    label.catheter_associated,
    label.right_heart_strain,
    label.limited OR 'indeterminate' IN (label.pe_status, label.dvt_status) AS limited,
    label.review_reason IS NOT NULL AND NOT label.reviewed AS needs_review,
    CASE WHEN NOT label.reviewed THEN label.review_reason END AS review_reason,
    label.pe_probability::real AS pe_probability,
    label.dvt_probability::real AS dvt_probability,
    CASE WHEN label.reviewed THEN 'reviewer' ELSE label.decided_by END AS decided_by,
    run.rules_version,
    run.model_version,
    label.run_id,
    label.text_hash
FROM overlaid AS label
LEFT JOIN vte.run ON label.run_id = run.run_id;

CALL vte.copy_label_comments('vte.report_label');
COMMENT ON VIEW vte.report_label IS 'One current row for each labelled report, with any review laid over it.';
COMMENT ON COLUMN vte.report_label.rules_version IS 'Hash of the rules and vocabulary that read the report.';
COMMENT ON COLUMN vte.report_label.model_version IS 'The model that read the report. Null for rules alone.';
