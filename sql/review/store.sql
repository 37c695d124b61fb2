-- Stores reviews, and with each request the answer that it got. A review that is replaced goes to review_history.
CREATE TEMPORARY TABLE incoming ON COMMIT DROP AS
SELECT * FROM jsonb_populate_recordset(NULL::vte.review, :reviews); -- noqa: AM04

UPDATE incoming SET reviewed_at = now();

WITH replaced AS (
    DELETE FROM vte.review USING incoming
    WHERE review.report_id = incoming.report_id AND review.text_hash = incoming.text_hash
    RETURNING review.*
)

INSERT INTO vte.review_history
SELECT * FROM replaced; -- noqa: AM04

INSERT INTO vte.review
SELECT * FROM incoming; -- noqa: AM04

UPDATE vte.review_request SET answer = given.value
FROM jsonb_each(:answers) AS given
WHERE review_request.review_key = given.key;
