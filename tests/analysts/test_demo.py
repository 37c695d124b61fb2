"""The demo, under the rules alone."""

import pytest
from sqlalchemy.exc import DBAPIError

from jobs import demo
from jobs.databases.connections import connect
from jobs.databases.embedded import EmbeddedServer
from jobs.settings import Settings
from tests.job.hospital import Site


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    settings = Settings(home=tmp_path_factory.mktemp("demo"))
    server = EmbeddedServer(settings)
    try:
        demo.main(settings, rules_only=True)
        yield server
    finally:
        server.stop()


@pytest.fixture
def shown(server):
    with connect(server.url).execution_options(isolation_level="AUTOCOMMIT") as connection:
        yield Site(connection, None, None)


def test_the_demos_stays_never_stand_in_for_a_sites(server, shown, capsys):
    def printed():
        demo.show_results(server, [report for (report,) in shown.sql("SELECT report_id FROM vte.report_label")])
        return capsys.readouterr().out

    assert "after_discharge" in printed()
    rename = "UPDATE vte.machine_label SET patient_id = reverse(patient_id) WHERE report_id LIKE '%001'"
    shown.sql(rename)
    with pytest.raises(DBAPIError, match="vte db stays"):
        shown.sql("TABLE vte.hospital_associated_vte")
    assert "after_discharge" not in printed()
    shown.sql(rename)

    own = "SELECT 'ours' stay_id, 'p' patient_id, now() admitted_at, now() discharged_at"
    with connect(server.url) as connection:
        demo.define_stays(connection, own, "UTC")
    assert "after_discharge" not in printed()
    assert shown.sql("SELECT stay_id FROM vte.stay") == [("ours",)]
    shown.sql("CALL vte.reset_stays()")
    assert "after_discharge" in printed()
