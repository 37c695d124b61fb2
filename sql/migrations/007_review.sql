-- A person's labels. The job never writes here, so they outlast any re-scoring.

CREATE TABLE vte.review (
    report_id text NOT NULL,
    text_hash uuid NOT NULL,
    reviewer text NOT NULL,
    reviewed_at timestamptz NOT NULL DEFAULT now(),
    pe_status vte.status,
    pe_chronicity vte.chronicity,
    pe_uncertain boolean,
    pe_known boolean,
    pe_location vte.pe_location,
    pe_side vte.side,
    pe_multiple boolean,
    dvt_status vte.status,
    dvt_chronicity vte.chronicity,
    dvt_uncertain boolean,
    dvt_known boolean,
    dvt_side vte.side,
    dvt_extremity vte.extremity,
    dvt_level vte.dvt_level,
    superficial_thrombosis boolean,
    catheter_associated boolean,
    right_heart_strain boolean,
    limited boolean,
    PRIMARY KEY (report_id, text_hash),
    CONSTRAINT a_status_is_given CHECK (num_nonnulls(pe_status, dvt_status) > 0),
    CONSTRAINT pe_detail_only_when_positive CHECK (
        pe_status IS NOT DISTINCT FROM 'positive'
        OR num_nonnulls(pe_chronicity, pe_uncertain, pe_known, pe_location, pe_side, pe_multiple) = 0
    ),
    CONSTRAINT dvt_detail_only_when_positive CHECK (
        dvt_status IS NOT DISTINCT FROM 'positive'
        OR num_nonnulls(dvt_chronicity, dvt_uncertain, dvt_known, dvt_side, dvt_extremity, dvt_level) = 0
    )
);

CALL vte.copy_label_comments('vte.review');
COMMENT ON TABLE vte.review IS 'Labels given by a person. A null label was not reviewed, and the machine''s stands.';
COMMENT ON COLUMN vte.review.text_hash IS
'The text_hash of the report when it was reviewed. The review lapses with it.';
COMMENT ON COLUMN vte.review.reviewer IS 'Who reviewed the report.';
COMMENT ON COLUMN vte.review.reviewed_at IS 'When the review was recorded.';
