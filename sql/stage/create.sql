-- Where the scores of one batch wait to be checked. The tables have no constraints, so that it is a quality check
-- that reports a bad value. They are unlogged: a crash empties all three together, and the counts then fail.

DROP TABLE IF EXISTS :parts, :labels, :findings;

-- A Spark task claims its part in the transaction that writes it, so a task that runs twice writes once.
CREATE UNLOGGED TABLE :parts (first_place integer PRIMARY KEY);

CREATE UNLOGGED TABLE :labels (
    report_id text,
    patient_id text,
    encounter_id text,
    exam_time timestamptz,
    exam_name text,
    report_status text,
    text_hash uuid,
    state text,
    reason text,
    findings integer,
    unknown_headings integer,
    pe_status text,
    pe_present boolean,
    pe_chronicity text,
    pe_uncertain boolean,
    pe_known boolean,
    pe_location text,
    pe_side text,
    pe_multiple boolean,
    dvt_status text,
    dvt_present boolean,
    dvt_chronicity text,
    dvt_uncertain boolean,
    dvt_known boolean,
    dvt_side text,
    dvt_extremity text,
    dvt_level text,
    dvt_class text,
    exam_type text,
    superficial_thrombosis boolean,
    catheter_associated boolean,
    right_heart_strain boolean,
    limited boolean,
    needs_review boolean,
    review_reason text,
    pe_probability real,
    dvt_probability real,
    decided_by text
) WITH (autovacuum_enabled = FALSE);

CREATE UNLOGGED TABLE :findings (
    report_id text,
    number integer,
    source_report_id text,
    text_length integer,
    part integer,
    start_offset integer,
    end_offset integer,
    sentence_start integer,
    sentence_end integer,
    section text,
    kind text,
    assertion text,
    rule text,
    cue text,
    vessel text,
    level text,
    side text,
    chronicity text,
    known boolean
) WITH (autovacuum_enabled = FALSE);
