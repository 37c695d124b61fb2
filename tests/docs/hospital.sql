-- The tables of a hospital that the manual's examples name, filled from the demo's reports.
CREATE SCHEMA ris;
CREATE TABLE ris.report AS
SELECT report_id AS accession, patient_id AS mrn, exam_time AS performed_at, exam_name AS exam, 'F' AS status, text AS body
FROM vte_source.report;

CREATE SCHEMA adt;
CREATE TABLE adt.admission AS
SELECT encounter_id AS account_number, patient_id AS mrn, 'inpatient' AS patient_class,
    min(exam_time) - interval '3 days' AS admit_time, max(exam_time) AS discharge_time
FROM vte_source.report
GROUP BY encounter_id, patient_id;

CREATE TABLE visit_occurrence AS
SELECT account_number AS visit_occurrence_id, mrn AS person_id, 9201 AS visit_concept_id, 32817 AS visit_type_concept_id,
    admit_time::date AS visit_start_date, admit_time::timestamp AS visit_start_datetime,
    discharge_time::date AS visit_end_date, discharge_time::timestamp AS visit_end_datetime
FROM adt.admission;

CREATE SCHEMA cdm;
CREATE TABLE cdm.note AS
SELECT row_number() OVER ()::integer AS note_id, patient_id AS person_id, encounter_id AS visit_occurrence_id,
    exam_time::date AS note_date, exam_time::timestamp AS note_datetime, exam_name AS note_title, text AS note_text,
    32841 AS note_type_concept_id, 0 AS note_class_concept_id
FROM vte_source.report;
ALTER TABLE cdm.note ADD PRIMARY KEY (note_id);
CREATE VIEW note AS TABLE cdm.note;
CREATE TABLE cdm.note_nlp (
    note_nlp_id integer PRIMARY KEY, note_id integer NOT NULL, section_concept_id integer, snippet varchar(250),
    "offset" varchar(50), lexical_variant varchar(250) NOT NULL, note_nlp_concept_id integer,
    note_nlp_source_concept_id integer, nlp_system varchar(250), nlp_date date NOT NULL, nlp_datetime timestamp,
    term_exists varchar(1), term_temporal varchar(50), term_modifiers varchar(2000)
);

CREATE ROLE ann LOGIN;
CREATE ROLE bob LOGIN;
