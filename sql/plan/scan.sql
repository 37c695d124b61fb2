-- Receives one row for each row of the source: ids and a fingerprint, never text.
CREATE TEMPORARY TABLE scan (
    fingerprint uuid NOT NULL,
    exam_time timestamptz,
    report_id text,
    patient_id text,
    addendum_to text,
    status text,
    problem text
);
