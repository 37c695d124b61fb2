-- The newest reports that wait for review, with the machine's labels and the length of the whole queue.
WITH taken AS (
    SELECT
        queue.report_id,
        queue.review_reason,
        count(*) OVER () AS waiting
    FROM vte.review_queue AS queue
    WHERE :in_scope AND queue.exam_type = any(:exam_types)
    ORDER BY queue.exam_time DESC NULLS LAST, queue.report_id ASC
    LIMIT :most
)

SELECT
    label.*, -- noqa: AM04
    taken.review_reason AS queued_for,
    taken.waiting
FROM taken
INNER JOIN vte.machine_label AS label ON taken.report_id = label.report_id
ORDER BY label.exam_time DESC NULLS LAST, label.report_id ASC;
