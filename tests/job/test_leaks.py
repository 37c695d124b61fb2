"""Failures at every stage, each of which would quote a report or a patient if nothing stopped it."""

import json

from sqlalchemy import make_url

from jobs.warehouse.staging import staging_tables
from tests.job.hospital import PE

TEXT, PATIENT, PASSWORD = MARKERS = ("zebratext", "zebrapatient", "zebrapassword")
SOUND = "SELECT * FROM report"
FAILS_ON_TEXT = "SELECT report_id, patient_id, exam_time, text::int AS text FROM report"
FAILS_ON_PATIENT = "SELECT report_id, patient_id, patient_id::date AS exam_time, text FROM report"


def test_no_marker_reaches_an_output_the_ledger_a_log_or_a_file(site, settings, postgres, vte, tmp_path):
    site.add("a", f"{TEXT}: {TEXT} {PE} {TEXT} embolus {TEXT}.", patient_id=PATIENT)
    site.add("b", TEXT * 200_000, patient_id=PATIENT)
    scratch = tmp_path / "tmp"
    scratch.mkdir()
    url = make_url(settings.warehouse_url).set(password=PASSWORD)
    outputs = []

    def call(code, *arguments, **variables):
        """In a process of its own, so that whatever Java and the Spark workers print is caught too."""
        result = vte(*arguments, TMPDIR=scratch, VTE_WAREHOUSE_URL=url.render_as_string(False), **variables)
        outputs.append(result.stdout + result.stderr)
        assert result.returncode == code, result.stderr
        return result

    call(5, "run", "--rules-only", VTE_SOURCE_URL=url.set(database="absent").render_as_string(False))
    site.query.write_text(FAILS_ON_PATIENT)
    assert "InvalidDatetimeFormat" in call(4, "stage", "plan", "--rules-only").stderr

    site.query.write_text(SOUND)
    run_id = json.loads(call(0, "stage", "plan", "--rules-only").stdout)["run_id"]
    site.query.write_text(FAILS_ON_TEXT)
    assert "InvalidTextRepresentation" in call(4, "stage", "score", run_id).stderr
    ledger = "SELECT t::text FROM vte.run t UNION ALL SELECT t::text FROM vte.quality_check t"
    outputs.append(str(site.sql(ledger)))

    site.query.write_text(SOUND)
    site.stages(run_id, "score")
    site.sql("UPDATE {labels} SET pe_status = patient_id".format(**staging_tables(run_id, 1)))
    call(6, "stage", "check", run_id)
    outputs.append(str(site.sql(ledger)))

    site.stages(run_id, "score", "check")
    site.sql("ALTER TABLE vte.machine_label ADD CONSTRAINT quotes_the_row CHECK (patient_id::int > 0)")
    call(1, "stage", "publish", run_id)
    outputs.append(str(site.sql(ledger)))
    site.sql("ALTER TABLE vte.machine_label DROP CONSTRAINT quotes_the_row")
    site.stages(run_id, "publish", "finish")
    call(0, "status", "--json")
    assert site.states() == {"a": "labelled", "b": "rejected too_long"}

    outputs.append(str(site.sql(f"{ledger} UNION ALL SELECT t::text FROM vte.finding t")))
    files = [path for path in tmp_path.rglob("*") if path.is_file()] + [postgres.data / "server.log"]
    outputs += [path.read_text(errors="replace") for path in files]
    assert [marker for marker in MARKERS for output in outputs if marker in output] == []
    assert not list(scratch.iterdir())
