-- The reports of a validation sample: the one asked for, or else the latest that has an answer.
-- The reviewer's statuses are null until the row is imported. They are of the text that was drawn.
WITH chosen AS (
    SELECT coalesce(:sample_id, max(sample_id)) AS sample_id FROM vte.review_request
    WHERE answered
)

SELECT
    sample.sample_id,
    sample.drawn_at,
    sample.scope,
    request.report_id,
    request.text_hash,
    request.stratum,
    request.population,
    request.pe_present AS pe_verdict,
    request.dvt_present AS dvt_verdict,
    review.pe_status = 'positive' AS pe_truth,
    review.dvt_status = 'positive' AS dvt_truth
FROM chosen
INNER JOIN vte.review_sample AS sample ON chosen.sample_id = sample.sample_id
INNER JOIN vte.review_request AS request ON chosen.sample_id = request.sample_id
LEFT JOIN vte.review
    ON request.answered AND request.report_id = review.report_id AND request.text_hash = review.text_hash
ORDER BY request.review_key;
