-- The counts and keys of one staged batch, as one row.
WITH planned AS (
    SELECT
        report_id,
        state,
        reason
    FROM :plan
    WHERE place BETWEEN :first AND :last AND (state IS NULL OR state = 'rejected')
),

mentions AS (
    SELECT
        report_id,
        count(*) AS findings,
        sum(number) AS numbers
    FROM :findings
    GROUP BY report_id
),

paired AS (
    SELECT
        planned.report_id AS planned_id,
        planned.state AS planned_state,
        staged.report_id AS staged_id,
        staged.findings,
        staged.patient_id,
        staged.state AS staged_state,
        coalesce(planned.reason, staged.reason) AS reason,
        coalesce(mentions.findings, 0) AS staged_findings,
        coalesce(mentions.numbers, 0) AS numbers
    FROM planned
    FULL JOIN :labels AS staged ON planned.report_id = staged.report_id
    LEFT JOIN mentions ON staged.report_id = mentions.report_id
)

SELECT
    count(staged_id) AS staged,
    count(*) FILTER (WHERE planned_state IS NULL AND (planned_id IS NULL OR staged_id IS NULL)) AS unmatched_ids,
    count(staged_id) - count(DISTINCT staged_id COLLATE "C") AS repeated_ids,
    count(*) FILTER (WHERE staged_state = 'labelled' AND patient_id IS NULL) AS missing_patients,
    (SELECT count(*) FROM :findings) - coalesce(sum(findings), 0) AS stray_findings,
    count(*) FILTER (WHERE findings <> staged_findings OR numbers <> findings::bigint * (findings + 1) / 2)
        AS misnumbered_findings,
    count(*) FILTER (
        WHERE reason IS NOT NULL AND NOT EXISTS (
            SELECT 1 FROM vte.report_state AS published
            WHERE published.report_id = paired.planned_id AND published.reason = paired.reason
        )
    ) AS new_rejects
FROM paired;
