-- The distinct combinations of values among the staged findings of a batch.
SELECT DISTINCT
    section,
    kind,
    assertion,
    side,
    chronicity,
    coalesce(
        start_offset >= 0 AND end_offset > start_offset AND end_offset <= text_length
        AND sentence_start >= 0 AND sentence_end > sentence_start AND sentence_end <= text_length,
        FALSE
    ) AS offsets_inside_the_text,
    num_nulls(source_report_id, section, kind, assertion, rule, side, chronicity, known) = 0 AS findings_are_complete
FROM :findings;
