-- The ledger of runs: what each set out to do, its batches, and the results of its quality checks.

CREATE TABLE vte.run (
    run_id integer GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    kind text NOT NULL CHECK (kind IN ('nightly', 'backfill', 'preview')),
    status text NOT NULL DEFAULT 'running' CHECK (status IN ('running', 'succeeded', 'failed', 'abandoned')),
    error text,
    scope text NOT NULL,
    staged boolean NOT NULL,
    accept_rejects boolean NOT NULL,
    rules_version text NOT NULL,
    rules_since timestamptz NOT NULL,
    model_version text,
    model_since timestamptz,
    source_hash text NOT NULL,
    source_confirmed boolean,
    started_at timestamptz NOT NULL DEFAULT clock_timestamp(),
    scanned_at timestamptz,
    active_at timestamptz NOT NULL DEFAULT clock_timestamp(),
    finished_at timestamptz,
    source_rows bigint NOT NULL DEFAULT 0,
    held_withdrawals bigint NOT NULL DEFAULT 0,
    planned bigint NOT NULL DEFAULT 0,
    scored bigint NOT NULL DEFAULT 0,
    labelled bigint NOT NULL DEFAULT 0,
    rejected bigint NOT NULL DEFAULT 0,
    withdrawn bigint NOT NULL DEFAULT 0,
    merged bigint NOT NULL DEFAULT 0,
    deferred bigint NOT NULL DEFAULT 0,
    pe_positive bigint NOT NULL DEFAULT 0,
    dvt_positive bigint NOT NULL DEFAULT 0,
    disagreements bigint NOT NULL DEFAULT 0,
    unknown_headings bigint NOT NULL DEFAULT 0,
    CONSTRAINT model_has_a_date CHECK ((model_version IS NULL) = (model_since IS NULL)),
    CONSTRAINT counts_add_up CHECK (
        status <> 'succeeded' OR kind = 'preview' OR planned = labelled + rejected + withdrawn + merged + deferred
    )
);

COMMENT ON TABLE vte.run IS 'One row for each run of the job. Its counts grow as its batches are published.';
COMMENT ON COLUMN vte.run.run_id IS 'The number of the run.';
COMMENT ON COLUMN vte.run.kind IS 'nightly, backfill, or preview (which publishes nothing).';
COMMENT ON COLUMN vte.run.status IS 'running, succeeded, failed, or abandoned (killed, and cleared up by a later run).';
COMMENT ON COLUMN vte.run.error IS 'Why the run failed. Never holds patient data.';
COMMENT ON COLUMN vte.run.scope IS 'The dates and the size of the cohort that the run covered, in words.';
COMMENT ON COLUMN vte.run.staged IS 'True when each stage is a command of its own, as under Airflow.';
COMMENT ON COLUMN vte.run.accept_rejects IS 'True when an operator accepted a surge of rejected reports.';
COMMENT ON COLUMN vte.run.rules_version IS 'Hash of the rules and vocabulary, pinned when the run was planned.';
COMMENT ON COLUMN vte.run.rules_since IS 'When those rules were put in use.';
COMMENT ON COLUMN vte.run.model_version IS 'The model, pinned when the run was planned. Null for rules alone.';
COMMENT ON COLUMN vte.run.model_since IS 'When that model was put in use.';
COMMENT ON COLUMN vte.run.source_hash IS 'Hash of the source query and the database that it read.';
COMMENT ON COLUMN vte.run.source_confirmed IS 'Whether absence from this source means deletion. Null until planned.';
COMMENT ON COLUMN vte.run.started_at IS 'When the run started, which is before it read the source.';
COMMENT ON COLUMN vte.run.scanned_at IS 'When its scan of the source ended.';
COMMENT ON COLUMN vte.run.active_at IS 'When a stage last took up the run.';
COMMENT ON COLUMN vte.run.finished_at IS 'When the run ended.';
COMMENT ON COLUMN vte.run.source_rows IS 'Rows that the source query returned.';
COMMENT ON COLUMN vte.run.held_withdrawals IS 'Reports missing from a changed source, kept until an operator confirms.';
COMMENT ON COLUMN vte.run.planned IS 'Reports to settle: labelled + rejected + withdrawn + merged + deferred.';
COMMENT ON COLUMN vte.run.scored IS 'Reports in published batches whose text was fetched for labelling.';
COMMENT ON COLUMN vte.run.labelled IS 'Reports published with a label.';
COMMENT ON COLUMN vte.run.rejected IS 'Reports recorded in rejected_report.';
COMMENT ON COLUMN vte.run.withdrawn IS 'Reports retracted or deleted at the source.';
COMMENT ON COLUMN vte.run.merged IS 'Addenda read with their parent.';
COMMENT ON COLUMN vte.run.deferred IS 'Reports left to a later read, because they changed after the scan.';
COMMENT ON COLUMN vte.run.pe_positive IS 'Labelled reports that are positive for PE.';
COMMENT ON COLUMN vte.run.dvt_positive IS 'Labelled reports that are positive for DVT.';
COMMENT ON COLUMN vte.run.disagreements IS 'Labelled reports on which the rules and the model disagree.';
COMMENT ON COLUMN vte.run.unknown_headings IS 'Labelled reports with a finding under a heading the vocabulary lacks.';

CREATE TABLE vte.run_batch (
    run_id integer NOT NULL REFERENCES vte.run,
    batch integer NOT NULL,
    stage text NOT NULL DEFAULT 'planned' CHECK (stage IN ('planned', 'scored', 'checked', 'published')),
    first_place integer NOT NULL,
    last_place integer NOT NULL,
    planned integer NOT NULL,
    to_score integer NOT NULL CHECK (to_score <= planned),
    PRIMARY KEY (run_id, batch)
);

COMMENT ON TABLE vte.run_batch IS 'The batches of a run, newest reports first. Each is published in one transaction.';
COMMENT ON COLUMN vte.run_batch.run_id IS 'The run.';
COMMENT ON COLUMN vte.run_batch.batch IS 'The number of the batch within its run, from 1.';
COMMENT ON COLUMN vte.run_batch.stage IS 'How far it has come: planned, scored, checked or published.';
COMMENT ON COLUMN vte.run_batch.first_place IS
'Its first place in the order of the run. Addenda share their parent''s.';
COMMENT ON COLUMN vte.run_batch.last_place IS 'Its last place in that order.';
COMMENT ON COLUMN vte.run_batch.planned IS 'Reports that it settles.';
COMMENT ON COLUMN vte.run_batch.to_score IS 'Those of them that go to the labeller.';

CREATE TABLE vte.quality_check (
    run_id integer NOT NULL REFERENCES vte.run,
    batch integer NOT NULL,
    name text NOT NULL,
    severity text NOT NULL CHECK (severity IN ('stop', 'warn')),
    passed boolean NOT NULL,
    detail text NOT NULL,
    PRIMARY KEY (run_id, batch, name)
);

COMMENT ON TABLE vte.quality_check IS 'The result of every quality check. Holds counts, never patient data.';
COMMENT ON COLUMN vte.quality_check.run_id IS 'The run.';
COMMENT ON COLUMN vte.quality_check.batch IS 'The batch checked, or 0 for a check of the whole run.';
COMMENT ON COLUMN vte.quality_check.name IS 'What was checked.';
COMMENT ON COLUMN vte.quality_check.severity IS
'stop: a failure keeps the batch from being published. warn: it does not.';
COMMENT ON COLUMN vte.quality_check.passed IS 'Whether the check passed.';
COMMENT ON COLUMN vte.quality_check.detail IS 'What was observed.';
