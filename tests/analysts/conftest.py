import pytest
from sqlalchemy import text

from jobs.warehouse.migrate import current_warehouse
from tests.job.conftest import site  # noqa: F401
from tests.job.hospital import PE, Site
from vte_models import Labeller
from vte_models.labels import LABEL_COLUMNS


class Exams(Site):
    """Publishes labels without running the job, which the definitions do not depend on."""

    labeller = None

    def exam(self, report_id, when, body=PE, name="CT pulmonary angiogram", status="final"):
        """The patient is the report's id up to any slash. The time is UTC unless it says otherwise."""
        [labels] = self.labeller.label([body], [name])
        row = {column: getattr(labels, column) for column in LABEL_COLUMNS}
        row |= {"report_id": report_id, "patient_id": report_id.split("/")[0], "exam_time": when}
        row |= {"report_status": status, "run_id": 1, "text_hash": "0" * 32}
        self.sql(f"INSERT INTO vte.machine_label ({', '.join(row)}) VALUES (:{', :'.join(row)})", **row)

    def review(self, report_id, **labels):
        self.sql(
            f"INSERT INTO vte.review (report_id, text_hash, reviewer, {', '.join(labels)}) "
            f"SELECT report_id, text_hash, 'r', :{', :'.join(labels)} FROM vte.machine_label WHERE report_id = :id",
            id=report_id,
            **labels,
        )


@pytest.fixture(scope="session")
def labeller():
    return Labeller()


@pytest.fixture
def exams(settings, warehouse, vte_here, labeller, tmp_path):
    with current_warehouse(settings):
        warehouse.execute(text("SET TimeZone = UTC"))
    Exams.labeller = labeller
    return Exams(warehouse, vte_here, tmp_path / "query.sql")
