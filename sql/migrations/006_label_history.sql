-- Labels that were once current. A row is added only when what an analyst would see changes.

CREATE TABLE vte.label_history (
    LIKE vte.machine_label INCLUDING COMMENTS,
    change text NOT NULL CHECK (change IN ('relabelled', 'metadata', 'withdrawn', 'rejected', 'merged')),
    replaced_by integer NOT NULL,
    replaced_at timestamptz NOT NULL,
    PRIMARY KEY (report_id, replaced_by)
);

CREATE INDEX label_history_replaced_by ON vte.label_history (replaced_by);

COMMENT ON TABLE vte.label_history IS 'Earlier rows of machine_label, each with what ended it.';
COMMENT ON COLUMN vte.label_history.change IS
'relabelled; metadata (patient, encounter, time, exam name or status alone); withdrawn; rejected; or merged.';
COMMENT ON COLUMN vte.label_history.replaced_by IS 'The run that replaced or removed this label.';
COMMENT ON COLUMN vte.label_history.replaced_at IS 'When it did so.';
