-- Stores reviews. One that says the same as before is left alone, and one that is replaced goes to review_history.
WITH incoming AS (
    SELECT * FROM jsonb_populate_recordset(NULL::vte.review, :reviews) -- noqa: AM04
),

replaced AS (
    DELETE FROM vte.review USING incoming
    WHERE
        review.report_id = incoming.report_id AND review.text_hash = incoming.text_hash
        AND to_jsonb(review.*) - 'reviewed_at' <> to_jsonb(incoming.*) - 'reviewed_at'
    RETURNING review.*
),

archived AS (
    INSERT INTO vte.review_history
    SELECT * FROM replaced -- noqa: AM04
    RETURNING 1
),

stored AS (
    INSERT INTO vte.review
    SELECT incoming.* FROM incoming -- noqa: AM04
    -- Reading the count makes the old rows leave before the new ones arrive.
    WHERE (SELECT count(*) FROM archived) >= 0
    ON CONFLICT DO NOTHING
    RETURNING 1
),

answered AS ( -- noqa: ST03
    UPDATE vte.review_request SET answered = TRUE
    WHERE review_key = any(:keys)
)

SELECT
    (SELECT count(*) FROM stored) AS stored,
    (SELECT count(*) FROM archived) AS replaced;
