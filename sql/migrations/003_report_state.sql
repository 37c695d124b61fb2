-- What became of every source row. A run compares the source with this table alone.
-- The large tables carry no foreign keys: PostgreSQL checks those row by row, at more than the cost of the insert.
-- One transaction writes them all, after the keys have been checked for the whole batch.

CREATE TABLE vte.report_state (
    fingerprint uuid,
    exam_time timestamptz,
    run_id integer NOT NULL,
    scored_by integer,
    text_hash uuid,
    report_id text PRIMARY KEY,
    patient_id text,
    state text NOT NULL CHECK (state IN ('labelled', 'rejected', 'withdrawn', 'merged')),
    reason text,
    merged_into text,
    CONSTRAINT reason_given CHECK ((reason IS NOT NULL) = (state IN ('rejected', 'withdrawn'))),
    CONSTRAINT parent_given CHECK ((merged_into IS NOT NULL) = (state = 'merged'))
);

CREATE INDEX report_state_rejected ON vte.report_state (reason) WHERE state = 'rejected';
CREATE INDEX report_state_parent ON vte.report_state (merged_into) WHERE merged_into IS NOT NULL;

COMMENT ON TABLE vte.report_state IS 'One row for each report ever seen, in exactly one state.';
COMMENT ON COLUMN vte.report_state.fingerprint IS 'Hash of its text, metadata and addenda. Null once deleted.';
COMMENT ON COLUMN vte.report_state.exam_time IS 'When the exam was done.';
COMMENT ON COLUMN vte.report_state.run_id IS 'The run whose read of the source this row reflects.';
COMMENT ON COLUMN vte.report_state.scored_by IS 'The run whose rules and model read the text. Null if none did.';
COMMENT ON COLUMN vte.report_state.text_hash IS 'Hash of the text and addenda that were read.';
COMMENT ON COLUMN vte.report_state.report_id IS 'The source''s id, or "(no id)" and the fingerprint if it has none.';
COMMENT ON COLUMN vte.report_state.patient_id IS 'The source''s patient id.';
COMMENT ON COLUMN vte.report_state.state IS
'labelled, rejected, withdrawn, or merged (an addendum read with its parent).';
COMMENT ON COLUMN vte.report_state.reason IS 'Why it was rejected; or why it was withdrawn: retracted or deleted.';
COMMENT ON COLUMN vte.report_state.merged_into IS 'The report that this addendum is read with.';

CREATE VIEW vte.rejected_report AS
SELECT
    CASE WHEN reason <> 'missing_report_id' THEN report_id END AS report_id,
    patient_id,
    exam_time,
    reason,
    fingerprint,
    run_id
FROM vte.report_state
WHERE state = 'rejected';

COMMENT ON VIEW vte.rejected_report IS 'Reports that have no label, with the reason. A row leaves when it is mended.';
COMMENT ON COLUMN vte.rejected_report.report_id IS 'The source''s id. Null where it has none.';
COMMENT ON COLUMN vte.rejected_report.patient_id IS 'The source''s patient id.';
COMMENT ON COLUMN vte.rejected_report.exam_time IS 'When the exam was done.';
COMMENT ON COLUMN vte.rejected_report.reason IS 'Why it was rejected, as a code.';
COMMENT ON COLUMN vte.rejected_report.fingerprint IS 'Hash of the bad row, which is not tried again until it changes.';
COMMENT ON COLUMN vte.rejected_report.run_id IS 'The run that rejected it.';
