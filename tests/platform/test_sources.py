"""Each shipped query, through the whole job, on tables shaped like the real ones."""

from datetime import UTC, datetime

import pytest

PE, CLEAR = "IMPRESSION: Acute pulmonary embolism.", "IMPRESSION: No pulmonary embolism."


@pytest.fixture
def run(vte_here, spark):
    def call(query):
        ran = vte_here("run", "--rules-only", VTE_SOURCE_QUERY=query, VTE_SOURCE_TIMEZONE="America/New_York")
        assert ran.returncode == 0, ran.stderr

    return call


def test_omop(warehouse, run, labels):
    warehouse.exec_driver_sql(f"""
        create table note (
            note_id integer not null, person_id integer not null, note_date date not null, note_datetime timestamp,
            note_type_concept_id integer not null, note_class_concept_id integer not null, note_title varchar(250),
            note_text text not null, encoding_concept_id integer not null default 32678,
            language_concept_id integer not null default 4180186, provider_id integer, visit_occurrence_id integer,
            visit_detail_id integer, note_source_value varchar(50), note_event_id integer,
            note_event_field_concept_id integer
        );
        insert into note (
            note_id, person_id, note_date, note_datetime, note_type_concept_id, note_class_concept_id, note_title,
            note_text, visit_occurrence_id
        ) values
            (1, 10, '2024-01-05', '2024-01-05 09:30', 32841, 0, 'CTPA', '{PE}', 100),
            (2, 11, '2024-01-06', null, 32817, 36716202, null, '{CLEAR}', null),
            (3, 10, '2024-01-09', null, 32823, 0, 'Discharge summary', '{PE}', 100)
    """)
    run("omop")
    assert labels("patient_id, encounter_id, exam_time, exam_name, pe_status") == {
        "1": ("10", "100", datetime(2024, 1, 5, 14, 30, tzinfo=UTC), "CTPA", "positive"),
        "2": ("11", None, datetime(2024, 1, 6, 5, tzinfo=UTC), None, "negative"),
    }


def test_mimic(warehouse, run, labels):
    warehouse.exec_driver_sql(f"""
        create schema mimiciv_note;
        create table mimiciv_note.radiology (
            note_id varchar(25) not null, subject_id integer not null, hadm_id integer, note_type varchar(2) not null,
            note_seq smallint not null, charttime timestamp not null, storetime timestamp, text text not null
        );
        create table mimiciv_note.radiology_detail (
            note_id varchar(25) not null, subject_id integer not null, field_name varchar(255) not null,
            field_value text not null, field_ordinal integer not null
        );
        insert into mimiciv_note.radiology values
            ('10-RR-1', 10, 200, 'RR', 1, '2180-01-06 10:00', '2180-01-06 11:00', 'INDICATION: ___ dyspnea. {CLEAR}'),
            ('10-AR-2', 10, 200, 'AR', 2, '2180-01-06 10:00', '2180-01-07 08:00',
             'ADDENDUM: On further review there is an acute pulmonary embolism in the left lower lobe.'),
            ('11-RR-1', 11, null, 'RR', 1, '2150-02-01 10:00', null, '{CLEAR}');
        insert into mimiciv_note.radiology_detail values
            ('10-RR-1', 10, 'exam_name', 'CT ABDOMEN', 2), ('10-RR-1', 10, 'exam_name', 'CTA CHEST', 1),
            ('10-RR-1', 10, 'exam_code', 'Q1', 1), ('10-RR-1', 10, 'cpt_code', '71275', 1),
            ('10-RR-1', 10, 'addendum_note_id', '10-AR-2', 1), ('10-AR-2', 10, 'parent_note_id', '10-RR-1', 1)
    """)
    run("mimic")
    assert labels("encounter_id, exam_time, exam_name, pe_status") == {
        "10-RR-1": ("200", datetime(2180, 1, 6, 15, tzinfo=UTC), "CTA CHEST; CT ABDOMEN", "positive"),
        "11-RR-1": (None, datetime(2150, 2, 1, 15, tzinfo=UTC), None, "negative"),
    }


def test_clarity(warehouse, run, labels):
    warehouse.exec_driver_sql("""
        create table order_proc (
            order_proc_id numeric(18) primary key, pat_id varchar(18), pat_enc_csn_id numeric(18),
            description varchar(254), order_type_c integer, order_status_c integer, radiology_status_c integer,
            order_time timestamp, proc_bgn_time timestamp
        );
        create table order_narrative (order_proc_id numeric(18), line integer, narrative varchar(1000));
        create table order_impression (order_proc_id numeric(18), line integer, impression varchar(1000));
        insert into order_proc values
            (1, 'Z1', 71, 'CTA CHEST', 5, 5, 99, '2024-01-05', '2024-01-05 09:00'),
            (2, 'Z2', 72, 'CTA CHEST', 5, 2, 70, '2024-01-06', null),
            (3, 'Z3', 73, 'CTA CHEST', 5, 4, 99, '2024-01-07', null),
            (4, 'Z4', 74, 'CTA CHEST, NOT YET READ', 5, 2, 30, '2024-01-08', null),
            (5, 'Z5', 75, 'D-DIMER', 7, 5, null, '2024-01-09', null);
        insert into order_narrative values
            (1, 3, 'HISTORY: Prior pulmonary embolism.'), (1, 2, null), (1, 1, 'CT angiogram of the chest.'),
            (3, 1, 'Pulmonary embolism.'), (5, 1, 'May indicate pulmonary embolism.');
        insert into order_impression values
            (1, 2, 'pulmonary embolism.'), (1, 1, 'There is no evidence of'), (2, 1, 'Acute pulmonary embolism.')
    """)
    run("clarity")
    assert labels("encounter_id, report_status, pe_status") == {
        "1": ("71", "final", "negative"),
        "2": ("72", "preliminary", "positive"),
    }
    assert set(warehouse.exec_driver_sql("select section from vte.finding where report_id = '2'").scalars()) == {
        "impression"
    }
