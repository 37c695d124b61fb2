-- The evidence behind each label. It points into the source text and holds none of it.

CREATE TABLE vte.finding (
    number integer NOT NULL,
    start_offset integer NOT NULL,
    end_offset integer NOT NULL,
    sentence_start integer NOT NULL,
    sentence_end integer NOT NULL,
    report_id text NOT NULL,
    source_report_id text NOT NULL,
    section vte.section NOT NULL,
    kind vte.finding_kind NOT NULL,
    assertion vte.assertion NOT NULL,
    rule text NOT NULL,
    cue text,
    vessel text,
    level text,
    side vte.side NOT NULL,
    chronicity vte.chronicity NOT NULL,
    known boolean NOT NULL,
    PRIMARY KEY (report_id, number),
    CONSTRAINT offsets_in_order CHECK (
        start_offset >= 0 AND end_offset > start_offset AND sentence_start >= 0 AND sentence_end > sentence_start
    )
);

COMMENT ON TABLE vte.finding IS 'Each statement about clot in a labelled report, whether affirmed or denied.';
COMMENT ON COLUMN vte.finding.number IS 'The place of the finding within its report, from 1.';
COMMENT ON COLUMN vte.finding.start_offset IS 'Characters of source_report_id''s text before the words for clot.';
COMMENT ON COLUMN vte.finding.end_offset IS 'Characters up to the end of those words.';
COMMENT ON COLUMN vte.finding.sentence_start IS 'Characters before the sentence that holds them.';
COMMENT ON COLUMN vte.finding.sentence_end IS 'Characters up to the end of that sentence.';
COMMENT ON COLUMN vte.finding.report_id IS 'The labelled report.';
COMMENT ON COLUMN vte.finding.source_report_id IS 'The source row that holds the evidence: the report or an addendum.';
COMMENT ON COLUMN vte.finding.section IS 'The section of the report, such as findings or impression.';
COMMENT ON COLUMN vte.finding.kind IS 'pe, dvt, superficial, other_vein, not_vte, or unplaced.';
COMMENT ON COLUMN vte.finding.assertion IS
'present, possible, absent, resolved, not_assessed, historical or retracted.';
COMMENT ON COLUMN vte.finding.rule IS 'The rule that produced the finding.';
COMMENT ON COLUMN vte.finding.cue IS 'The phrase of the vocabulary that settled the assertion.';
COMMENT ON COLUMN vte.finding.vessel IS 'The vessel, by its name in the vocabulary.';
COMMENT ON COLUMN vte.finding.level IS
'A value of pe_location for an artery; proximal, distal or upper for a deep vein.';
COMMENT ON COLUMN vte.finding.side IS 'left, right, bilateral or unspecified.';
COMMENT ON COLUMN vte.finding.chronicity IS 'The age of this clot, as stated.';
COMMENT ON COLUMN vte.finding.known IS 'True when this clot was seen before.';
