"""The export to NOTE_NLP, against a table with the types and keys of CDM 5.4."""

import pytest
from sqlalchemy import make_url

from jobs.analysts import omop
from jobs.databases.connections import connect
from tests.job.hospital import CORRECTION, DVT, NO_PE, PE, Site

CDM = """
    CREATE TABLE concept (concept_id integer PRIMARY KEY);
    INSERT INTO concept VALUES (440417), (44782732), (4133004), (36712971), (4085025);
    CREATE TABLE note (note_id integer PRIMARY KEY, note_text text NOT NULL);
    CREATE TABLE note_nlp (
        note_nlp_id integer PRIMARY KEY, note_id integer NOT NULL, section_concept_id integer REFERENCES concept,
        snippet varchar(250), "offset" varchar(50), lexical_variant varchar(250) NOT NULL,
        note_nlp_concept_id integer REFERENCES concept, note_nlp_source_concept_id integer REFERENCES concept,
        nlp_system varchar(250), nlp_date date NOT NULL, nlp_datetime timestamp, term_exists varchar(1),
        term_temporal varchar(50), term_modifiers varchar(2000)
    )
"""
OTHER_ROW = "INSERT INTO note_nlp (note_nlp_id, note_id, lexical_variant, nlp_date, nlp_system) VALUES "
REVIEW = (
    "INSERT INTO vte.review (report_id, text_hash, reviewer, pe_status, pe_chronicity) "
    "SELECT report_id, text_hash, 'r', :status, :age FROM vte.report_label WHERE report_id = :id"
)


@pytest.fixture
def cdm(site):
    site.sql(CDM)
    return site


def publish(cdm):
    cdm.sql("TRUNCATE note; INSERT INTO note SELECT report_id::int, text FROM report WHERE report_id ~ '^[0-9]+$'")
    cdm.run()


def rows(cdm, where="true"):
    return cdm.sql(f"SELECT * FROM note_nlp WHERE {where} ORDER BY note_nlp_id DESC")


def said(cdm, note_id):
    return {(row.note_nlp_concept_id, row.term_exists) for row in rows(cdm, f"note_id = {note_id}")}


def test_rows_point_into_their_own_note_and_follow_reviews(cdm, monkeypatch):
    monkeypatch.setattr(omop, "NOTES_AT_ONCE", 3)
    filler = "mild scarring and " * 20
    cdm.add("1", f"HISTORY: Prior DVT.\r\nFINDINGS: Café 🙂  au lait.\r\n\r\n{PE}")
    cdm.add("2", NO_PE)
    cdm.add("10", CORRECTION, addendum_to="2")
    cdm.add("9", "ADDENDUM: Discussed with the ward.", addendum_to="2")
    cdm.add("3", "IMPRESSION: Chronic thrombus in the left popliteal vein. Thrombus in the great saphenous vein.")
    cdm.add("4", f"FINDINGS: There is {filler}an acute pulmonary embolism, with {filler}atelectasis.")
    cdm.add("5", PE, status="P")
    cdm.add("6", "IMPRESSION: Normal head.")
    cdm.add("7", NO_PE)
    cdm.add("8", "IMPRESSION: The pulmonary embolism has resolved.")
    publish(cdm)
    cdm.succeed("export", "omop")

    texts = dict(cdm.sql("TABLE note"))
    for row in rows(cdm):
        assert texts[row.note_id][int(row.offset) :].startswith(row.lexical_variant)
        assert "embol" in row.lexical_variant or "hromb" in row.lexical_variant
        assert row.lexical_variant in row.snippet and row.snippet in texts[row.note_id]
        assert row.nlp_system.startswith("vte-labeller rules=")
    assert len(rows(cdm, "note_id = 4")[0].snippet) == 250
    assert "side=right,level=lobar" in rows(cdm, "note_id = 1")[0].term_modifiers
    assert {note: said(cdm, note) for note in texts if said(cdm, note)} == {
        1: {(440417, "Y")},
        2: {(440417, "N")},
        10: {(440417, "Y")},
        3: {(36712971, "Y"), (4085025, "Y")},
        4: {(440417, "Y")},
        7: {(440417, "N")},
        8: {(440417, "Y")},
    }
    assert [row.note_id for row in rows(cdm, "term_temporal = 'past'")] == [8]

    reviews = {"1": "negative", "2": "negative", "4": "indeterminate", "6": "positive", "7": "positive"}
    for report, status in reviews.items():
        cdm.sql(REVIEW, id=report, status=status, age="chronic" if report == "6" else None)
    cdm.succeed("export", "omop")
    assert said(cdm, 1) == said(cdm, 10) == {(440417, "N")}
    assert said(cdm, 4) == {(440417, None)}
    assert said(cdm, 6) == {(44782732, "Y")}
    assert said(cdm, 7) == {(440417, "Y"), (440417, None)}
    cdm.sql("UPDATE vte.review SET pe_status = 'positive', pe_chronicity = 'chronic' WHERE report_id = '1'")
    cdm.sql("DELETE FROM vte.review WHERE report_id = '6'")
    cdm.succeed("export", "omop")
    assert (said(cdm, 1), said(cdm, 6)) == ({(44782732, "Y")}, set())


def test_a_repeat_changes_only_what_changed_and_never_another_systems_rows(cdm):
    for note in "1234":
        cdm.add(note, PE)
    publish(cdm)
    cdm.sql(OTHER_ROW + "(1, 1, 'a', now(), 'cTAKES'), (-3, 2, 'b', now(), NULL), (9, 3, 'c', now(), 'vte-labeller2')")
    cdm.sql(OTHER_ROW + "(2147483647, 99, 'd', now(), 'vte-labeller rules=elsewhere')")
    cdm.sql("UPDATE note_nlp SET term_modifiers = 'stamp=000000000000' WHERE note_id = 99")
    theirs = rows(cdm)
    assert "1 note has vte-labeller rows from another warehouse" in cdm.succeed("export", "omop").stderr
    first = rows(cdm)
    assert "0 rows written for 0 notes, 4 notes unchanged" in cdm.succeed("export", "omop").stdout
    assert rows(cdm) == first
    cdm.sql(OTHER_ROW + "(2, 4, 'next in their sequence', now(), 'cTAKES')")

    cdm.edit("2", text=DVT)
    cdm.edit("3", status="W")
    cdm.edit("4", text=NO_PE)
    publish(cdm)
    cdm.sql("UPDATE note SET note_text = 'Edited since. ' || note_text WHERE note_id = 4")
    result = cdm.succeed("export", "omop")
    assert "1 note unchanged, 1 removed" in result.stdout and "1 note was left out" in result.stderr
    ours = "note_nlp_id < -3"
    assert {(row.note_id, row.note_nlp_concept_id) for row in rows(cdm, ours)} == {(1, 440417), (2, 4133004)}
    assert rows(cdm, "note_id = 1") == [row for row in first if row.note_id == 1]
    assert rows(cdm, f"NOT {ours} AND note_nlp_id <> 2") == theirs


def test_a_report_whose_clot_is_in_an_addendum_alone_is_not_taken_for_a_missing_note(cdm):
    cdm.add("1", "IMPRESSION: Clear lungs.")
    cdm.add("2", CORRECTION, addendum_to="1")
    publish(cdm)
    assert "left out" not in cdm.succeed("export", "omop").stderr
    assert "1 note unchanged" in cdm.succeed("export", "omop").stdout
    assert (said(cdm, 1), said(cdm, 2)) == (set(), {(440417, "Y")})


def test_faults_are_explained_and_change_nothing(cdm):
    def refused(message, *options, **variables):
        result = cdm.vte("export", "omop", *options, **variables)
        assert result.returncode in (3, 4) and message in result.stderr, result.stderr
        assert "embol" not in result.stderr and not rows(cdm, "nlp_system <> ''")

    cdm.add("1", PE)
    cdm.add("2", DVT)
    cdm.add("A-7", PE)
    cdm.add("007", PE)
    publish(cdm)
    refused("2 of the report ids cannot be")
    cdm.edit("A-7", status="D")
    cdm.edit("007", status="D")
    publish(cdm)
    refused("no table note_nlp in schema cdm", "--schema", "cdm")
    refused("must be PostgreSQL", VTE_OMOP_URL="sqlite://")
    cdm.sql("DELETE FROM concept WHERE concept_id = 4133004")
    refused("into CONCEPT")
    cdm.sql(OTHER_ROW + "(-2147483648, 1, 'a', now(), NULL)")
    refused("No note_nlp_id is free")
    cdm.sql("UPDATE note SET note_text = 'Another note.'")
    refused("holds none of the 2 labelled texts")


def test_the_cdm_may_be_in_another_database_and_schema(site, new_database):
    site.add("1", PE)
    site.run()
    url = new_database()
    with connect(make_url(url)).execution_options(isolation_level="AUTOCOMMIT") as connection:
        other = Site(connection, None, None)
        other.sql(f'CREATE SCHEMA "Our CDM"; SET search_path = "Our CDM"; {CDM}')
        other.sql("INSERT INTO note VALUES (1, :text)", text=PE)
        site.succeed("export", "omop", "--schema", "Our CDM", VTE_OMOP_URL=url)
        assert said(other, 1) == {(440417, "Y")}
