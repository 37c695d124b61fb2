-- The reports that wait for a person: those that the machine flagged, and those whose text changed after a review.
-- Grain: one row a report. A report leaves when its current text has been reviewed.
-- Limits: preliminary reports wait until they are signed. A wrong label that nothing flagged is not here; a
-- validation sample measures those.

CREATE INDEX machine_label_flagged ON vte.machine_label (exam_time) WHERE needs_review;

CREATE VIEW vte.review_queue AS
WITH reviewed AS NOT MATERIALIZED (
    SELECT DISTINCT report_id FROM vte.review
),

candidate AS (
    SELECT
        label.*,
        label.review_reason AS reasons
    FROM vte.machine_label AS label
    WHERE
        label.needs_review AND NOT EXISTS (
            SELECT FROM vte.review
            WHERE review.report_id = label.report_id
        )
    UNION ALL
    SELECT
        label.*,
        concat_ws(',', 'text_changed', label.review_reason) AS reasons
    FROM vte.machine_label AS label
    INNER JOIN reviewed ON label.report_id = reviewed.report_id
    WHERE
        NOT EXISTS (
            SELECT FROM vte.review
            WHERE review.report_id = label.report_id AND review.text_hash = label.text_hash
        )
)

SELECT
    report_id,
    patient_id,
    encounter_id,
    exam_time,
    exam_name,
    exam_type::text AS exam_type,
    pe_status::text AS pe_status,
    dvt_status::text AS dvt_status,
    reasons AS review_reason,
    text_hash
FROM candidate
WHERE report_status <> 'preliminary';

CALL vte.copy_label_comments('vte.review_queue');
COMMENT ON VIEW vte.review_queue IS 'Signed reports that are flagged, or whose text changed after their review.';
COMMENT ON COLUMN vte.review_queue.review_reason IS
'Why it waits, as codes joined by commas: those of report_label, and text_changed.';
