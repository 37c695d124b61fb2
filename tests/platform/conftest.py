import socket
import time

import pytest

from jobs.warehouse.loading import load_reports

REPORTS = {
    "pe": "IMPRESSION: Acute pulmonary embolism in the right lower lobe.",
    "clear": "IMPRESSION: No pulmonary embolism.",
    "dvt": "IMPRESSION: Acute deep vein thrombosis of the left popliteal vein.",
    "empty": "",
}


@pytest.fixture
def load(settings):
    """Loads reports given as id=text, a day apart from 1 March 2024; with no arguments, the four above."""

    def call(**texts):
        rows = [
            {"report_id": name, "text": text, "exam_time": f"2024-03-{day:02} 12:00"}
            for day, (name, text) in enumerate((REPORTS | texts).items(), 1)
        ]
        load_reports(settings, [(row["report_id"], row) for row in rows])

    return call


@pytest.fixture
def labels(warehouse):
    """Chosen columns of vte.report_label, by report_id."""

    def call(columns):
        rows = warehouse.exec_driver_sql(f"select report_id, {columns} from vte.report_label")
        return {row[0]: row[1] if len(row) == 2 else tuple(row[1:]) for row in rows}

    return call


@pytest.fixture
def model(settings, tmp_path):
    from jobs.models import install
    from tests.tiny_model import build_tiny_model

    return install(settings, build_tiny_model(tmp_path / "tiny"))


@pytest.fixture(scope="session")
def free_port():
    def call():
        with socket.create_server(("127.0.0.1", 0)) as listener:
            return listener.getsockname()[1]

    return call


@pytest.fixture(scope="session")
def wait_for():
    def call(condition):
        deadline = time.monotonic() + 120
        while not condition():
            assert time.monotonic() < deadline, "a server did not come up"
            time.sleep(0.2)

    return call
