-- The distinct combinations of labels in a staged batch. Checking each once is as strict as checking every row and
-- far quicker, and no id ever reaches the checker. The last columns say whether the labels agree with each other.
WITH combination AS (
    SELECT DISTINCT
        state,
        reason,
        report_status,
        :compared_labels,
        pe_probability BETWEEN 0 AND 1 AND dvt_probability BETWEEN 0 AND 1 AS probabilities_in_range,
        num_nonnulls(pe_probability, dvt_probability) AS probabilities
    FROM :labels
)

SELECT
    *,
    state <> 'labelled' OR num_nulls(
        report_status, pe_status, pe_present, dvt_status, dvt_present, dvt_class, exam_type, superficial_thrombosis,
        catheter_associated, limited, needs_review, decided_by
    ) = 0 AS labels_are_complete,
    (state = 'rejected') = (reason IS NOT NULL) AS rejects_have_a_reason,
    pe_present = (pe_status = 'positive') AND dvt_present = (dvt_status = 'positive') AS presence_follows_status,
    num_nonnulls(pe_chronicity, pe_uncertain, pe_known, pe_location, pe_side, pe_multiple) = 6 * pe_present::int
    AND num_nonnulls(dvt_chronicity, dvt_uncertain, dvt_known, dvt_side, dvt_extremity) = 5 * dvt_present::int
    AND (dvt_present OR (dvt_level IS NULL AND dvt_class = 'none')) AS detail_only_when_positive,
    limited OR 'indeterminate' NOT IN (pe_status, dvt_status) AS indeterminate_is_limited,
    needs_review = (review_reason IS NOT NULL) AS review_has_a_reason,
    state <> 'labelled' OR probabilities = :probabilities AS probabilities_follow_the_model
FROM combination;
