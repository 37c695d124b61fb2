-- Records the rows of a spreadsheet. A report that is exported from the queue again keeps its key.
INSERT INTO vte.review_request
SELECT * FROM jsonb_populate_recordset(NULL::vte.review_request, :requests) -- noqa: AM04
ON CONFLICT (review_key) DO NOTHING;
