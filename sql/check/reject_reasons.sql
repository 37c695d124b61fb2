-- Why the reports of a staged batch were rejected, commonest first.
SELECT
    coalesce(planned.reason, staged.reason) AS reason,
    count(*) AS reports
FROM :plan AS planned
LEFT JOIN :labels AS staged ON planned.report_id = staged.report_id
WHERE planned.place BETWEEN :first AND :last AND 'rejected' IN (planned.state, staged.state)
GROUP BY coalesce(planned.reason, staged.reason)
ORDER BY reports DESC;
