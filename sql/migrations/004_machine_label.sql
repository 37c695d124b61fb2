-- The current label of each report, as the rules and the model gave it.

CREATE TABLE vte.machine_label (
    report_id text PRIMARY KEY,
    patient_id text NOT NULL,
    encounter_id text,
    exam_time timestamptz,
    exam_name text,
    report_status vte.report_status NOT NULL,
    pe_status vte.status NOT NULL,
    pe_present boolean NOT NULL,
    pe_chronicity vte.chronicity,
    pe_uncertain boolean,
    pe_known boolean,
    pe_location vte.pe_location,
    pe_side vte.side,
    pe_multiple boolean,
    dvt_status vte.status NOT NULL,
    dvt_present boolean NOT NULL,
    dvt_chronicity vte.chronicity,
    dvt_uncertain boolean,
    dvt_known boolean,
    dvt_side vte.side,
    dvt_extremity vte.extremity,
    dvt_level vte.dvt_level,
    dvt_class vte.dvt_class NOT NULL,
    exam_type vte.exam_type NOT NULL,
    superficial_thrombosis boolean NOT NULL,
    catheter_associated boolean NOT NULL,
    right_heart_strain boolean,
    limited boolean NOT NULL,
    needs_review boolean NOT NULL,
    review_reason text,
    pe_probability vte.probability,
    dvt_probability vte.probability,
    decided_by vte.decided_by NOT NULL,
    text_hash uuid NOT NULL,
    run_id integer NOT NULL,
    CONSTRAINT pe_present_follows_status CHECK (pe_present = (pe_status = 'positive')),
    CONSTRAINT dvt_present_follows_status CHECK (dvt_present = (dvt_status = 'positive')),
    CONSTRAINT pe_detail_only_when_positive CHECK (
        num_nonnulls(pe_chronicity, pe_uncertain, pe_known, pe_location, pe_side, pe_multiple) = 6 * pe_present::int
    ),
    CONSTRAINT dvt_detail_only_when_positive CHECK (
        num_nonnulls(dvt_chronicity, dvt_uncertain, dvt_known, dvt_side, dvt_extremity) = 5 * dvt_present::int
        AND (dvt_present OR (dvt_level IS NULL AND dvt_class = 'none'))
    ),
    CONSTRAINT review_has_a_reason CHECK (needs_review = (review_reason IS NOT NULL))
);

CREATE INDEX machine_label_patient ON vte.machine_label (patient_id);
CREATE INDEX machine_label_exam_time ON vte.machine_label (exam_time);

COMMENT ON TABLE vte.machine_label IS 'The current label of each report before any review. Query report_label instead.';
COMMENT ON COLUMN vte.machine_label.report_id IS 'The source''s id for the report, as text.';
COMMENT ON COLUMN vte.machine_label.patient_id IS 'The source''s id for the patient, as text.';
COMMENT ON COLUMN vte.machine_label.encounter_id IS 'The source''s id for the visit or stay, if it gives one.';
COMMENT ON COLUMN vte.machine_label.exam_time IS 'When the exam was done. Null if the source does not say.';
COMMENT ON COLUMN vte.machine_label.exam_name IS 'The source''s name for the exam, if it gives one.';
COMMENT ON COLUMN vte.machine_label.report_status IS
'preliminary, final, corrected, amended, or unspecified when the source gives no status.';
COMMENT ON COLUMN vte.machine_label.pe_status IS
'Pulmonary embolism on this exam: positive, negative, indeterminate or not_addressed.';
COMMENT ON COLUMN vte.machine_label.pe_present IS
'True exactly when pe_status is positive, which includes chronic and hedged clot.';
COMMENT ON COLUMN vte.machine_label.pe_chronicity IS
'Age of the PE as stated: acute, subacute, chronic, acute_on_chronic or unclassified.';
COMMENT ON COLUMN vte.machine_label.pe_uncertain IS 'True when all the PE reported is hedged. Null unless positive.';
COMMENT ON COLUMN vte.machine_label.pe_known IS
'True when all the PE was seen before and none is new. Null unless positive.';
COMMENT ON COLUMN vte.machine_label.pe_location IS
'Most proximal artery with clot: central, lobar, segmental, subsegmental or unspecified.';
COMMENT ON COLUMN vte.machine_label.pe_side IS
'Side of the PE: left, right, bilateral or unspecified. Null unless positive.';
COMMENT ON COLUMN vte.machine_label.pe_multiple IS
'More than one embolus, or more than one vessel. Null unless positive.';
COMMENT ON COLUMN vte.machine_label.dvt_status IS
'Deep vein thrombosis on this exam: positive, negative, indeterminate or not_addressed.';
COMMENT ON COLUMN vte.machine_label.dvt_present IS
'True exactly when dvt_status is positive, which includes chronic and hedged clot.';
COMMENT ON COLUMN vte.machine_label.dvt_chronicity IS
'Age of the DVT as stated: acute, subacute, chronic, acute_on_chronic or unclassified.';
COMMENT ON COLUMN vte.machine_label.dvt_uncertain IS 'True when all the DVT reported is hedged. Null unless positive.';
COMMENT ON COLUMN vte.machine_label.dvt_known IS
'True when all the DVT was seen before and none is new. Null unless positive.';
COMMENT ON COLUMN vte.machine_label.dvt_side IS
'Side of the DVT: left, right, bilateral or unspecified. Null unless positive.';
COMMENT ON COLUMN vte.machine_label.dvt_extremity IS
'Limbs with DVT: upper, lower, both or unspecified. Null unless positive.';
COMMENT ON COLUMN vte.machine_label.dvt_level IS
'Most proximal leg vein with clot: proximal, distal or unspecified. Null for the arm alone.';
COMMENT ON COLUMN vte.machine_label.dvt_class IS
'Where there is DVT that is not chronic alone: none, upper, lower, both or unspecified.';
COMMENT ON COLUMN vte.machine_label.exam_type IS
'ctpa, venous_ultrasound, vq or other, from the name of the exam or else the text.';
COMMENT ON COLUMN vte.machine_label.superficial_thrombosis IS
'Clot of any age in a superficial vein, which is not DVT.';
COMMENT ON COLUMN vte.machine_label.catheter_associated IS 'Venous clot on or around a line, port or lead.';
COMMENT ON COLUMN vte.machine_label.right_heart_strain IS 'As stated in words. Null where the report does not say.';
COMMENT ON COLUMN vte.machine_label.limited IS 'The report says that quality limits the search for clot.';
COMMENT ON COLUMN vte.machine_label.needs_review IS 'True when a person should check the label.';
COMMENT ON COLUMN vte.machine_label.review_reason IS 'Why a person should check it, as codes joined by commas.';
COMMENT ON COLUMN vte.machine_label.pe_probability IS
'The network''s own probability of PE. Null when the rules alone were run.';
COMMENT ON COLUMN vte.machine_label.dvt_probability IS
'The network''s own probability of DVT. Null when the rules alone were run.';
COMMENT ON COLUMN vte.machine_label.decided_by IS 'Who settled the statuses: rules, model or reviewer.';
COMMENT ON COLUMN vte.machine_label.text_hash IS
'Hash of the text and addenda that were labelled. A review is bound to it.';
COMMENT ON COLUMN vte.machine_label.run_id IS
'The run that scored the report, which gives the versions of the rules and the model.';

CREATE PROCEDURE vte.copy_label_comments(target regclass) LANGUAGE plpgsql AS $$
DECLARE
    shared record;
BEGIN
    FOR shared IN
        SELECT origin.attname, col_description(origin.attrelid, origin.attnum) AS meaning
        FROM pg_attribute AS origin
        JOIN pg_attribute AS namesake ON namesake.attname = origin.attname AND namesake.attrelid = target
        WHERE origin.attrelid = 'vte.machine_label'::regclass AND origin.attnum > 0
    LOOP
        EXECUTE format('COMMENT ON COLUMN %s.%I IS %L', target, shared.attname, shared.meaning);
    END LOOP;
END
$$;

COMMENT ON PROCEDURE vte.copy_label_comments IS 'Gives columns named as in machine_label the same comments.';
