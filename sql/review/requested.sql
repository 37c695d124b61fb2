-- What each key stands for, any review of that text so far, and whether that text is still the labelled one.
SELECT
    request.review_key,
    request.report_id,
    request.text_hash,
    request.sample_id,
    request.answer,
    to_jsonb(review.*) - 'report_id' - 'text_hash' - 'reviewed_at' AS review,
    label.report_id IS NOT NULL AS is_current
FROM vte.review_request AS request
LEFT JOIN vte.review ON request.report_id = review.report_id AND request.text_hash = review.text_hash
LEFT JOIN vte.machine_label AS label ON request.report_id = label.report_id AND request.text_hash = label.text_hash
WHERE request.review_key = any(:keys);
