-- What each key stands for, and whether that text is still the labelled one.
SELECT
    request.review_key,
    request.report_id,
    request.text_hash,
    request.sample_id,
    label.report_id IS NOT NULL AS is_current
FROM vte.review_request AS request
LEFT JOIN vte.machine_label AS label ON request.report_id = label.report_id AND request.text_hash = label.text_hash
WHERE request.review_key = any(:keys);
