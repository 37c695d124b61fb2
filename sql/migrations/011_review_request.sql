-- What was sent out for review, how validation samples were drawn, and the reviews that others replaced.

CREATE TABLE vte.review_sample (
    sample_id integer GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    drawn_at timestamptz NOT NULL DEFAULT now(),
    scope text NOT NULL,
    seed bigint NOT NULL
);

COMMENT ON TABLE vte.review_sample IS 'One row for each validation sample. Its reports are in review_request.';
COMMENT ON COLUMN vte.review_sample.sample_id IS 'The number of the sample.';
COMMENT ON COLUMN vte.review_sample.drawn_at IS 'When it was drawn.';
COMMENT ON COLUMN vte.review_sample.scope IS 'The dates and kinds of exam that it was drawn from, in words.';
COMMENT ON COLUMN vte.review_sample.seed IS 'The seed that draws it again from the same labels.';

CREATE TABLE vte.review_request (
    review_key text PRIMARY KEY,
    report_id text NOT NULL,
    text_hash uuid NOT NULL,
    answer jsonb,
    sample_id integer REFERENCES vte.review_sample ON DELETE CASCADE,
    stratum text,
    population bigint,
    pe_present boolean,
    dvt_present boolean,
    CONSTRAINT draw_is_whole CHECK (num_nulls(sample_id, stratum, population, pe_present, dvt_present) IN (0, 5))
);

CREATE INDEX review_request_sample ON vte.review_request (sample_id);

COMMENT ON TABLE vte.review_request IS 'One row for each report put in a review spreadsheet.';
COMMENT ON COLUMN vte.review_request.review_key IS 'The key of its row in the spreadsheet.';
COMMENT ON COLUMN vte.review_request.report_id IS 'The report.';
COMMENT ON COLUMN vte.review_request.text_hash IS 'Hash of the text and addenda that the spreadsheet shows.';
COMMENT ON COLUMN vte.review_request.answer IS 'The reviewer and labels of its row, as last imported. Null until then.';
COMMENT ON COLUMN vte.review_request.sample_id IS 'Its validation sample. Null for a report from review_queue.';
COMMENT ON COLUMN vte.review_request.stratum IS 'The group that it was drawn from. Null outside a sample.';
COMMENT ON COLUMN vte.review_request.population IS 'How many reports that group held. Null outside a sample.';
COMMENT ON COLUMN vte.review_request.pe_present IS 'The machine''s label when it was drawn. Null outside a sample.';
COMMENT ON COLUMN vte.review_request.dvt_present IS 'The machine''s label when it was drawn. Null outside a sample.';

CREATE TABLE vte.review_history (
    LIKE vte.review INCLUDING COMMENTS,
    replaced_at timestamptz NOT NULL DEFAULT now()
);

COMMENT ON TABLE vte.review_history IS 'Earlier rows of review, which an import replaced.';
COMMENT ON COLUMN vte.review_history.replaced_at IS 'When it did so.';
