-- The reports of a validation sample: the one asked for, or else the latest that has an answer.
-- The answers are those of the sample's own spreadsheet. A later review may have seen the machine's labels.
WITH chosen AS (
    SELECT coalesce(:sample_id, max(sample_id)) AS sample_id FROM vte.review_request
    WHERE answer IS NOT NULL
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
    request.answer
FROM chosen
INNER JOIN vte.review_sample AS sample ON chosen.sample_id = sample.sample_id
INNER JOIN vte.review_request AS request ON chosen.sample_id = request.sample_id
ORDER BY request.review_key;
