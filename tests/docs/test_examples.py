"""Every page's examples, run in order against PostgreSQL, Spark and Airflow. CONTRIBUTING.md gives the conventions."""

import os
import shutil
import sys
from functools import partial
from pathlib import Path

import pytest
import torch

from jobs import cli, models
from jobs.analysts.stays import define_stays
from jobs.databases.connections import connect
from jobs.databases.embedded import EmbeddedServer
from jobs.settings import Settings
from jobs.warehouse.database import read_sql
from tests.docs.blocks import PAGES, blocks
from tests.docs.hospital import write_files
from tests.docs.runner import Reader
from tests.tiny_model import build_tiny_model
from vte_models.training import settings as training
from vte_models.training import starter, train

EXAMPLES = {
    page.stem: found
    for page in PAGES
    if (found := [block for block in blocks(page) if not block.not_run and block.language != "text"])
}
# A page starts on a copy of the demo's warehouse, with a model in use, unless it is named here.
EMBEDDED = {"README", "install"}
NO_LABELS_YET = {"connect", "omop"}
# What a page takes for granted.
BEFORE = {
    "airflow": "mkdir -p airflow/dags && airflow db migrate",
    "training": "vte review export --sample 40 --seed 1 --out done.xlsx && vte review import done.xlsx --reviewer rv01",
}


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("files")
    write_files(folder)
    return folder


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """A home with a server of its own, since the pages make roles and stop the server."""
    settings = Settings(home=tmp_path_factory.mktemp("site"))
    yield settings
    EmbeddedServer(settings).stop()


def new_database(site, name, template):
    url = EmbeddedServer(site).start()
    with connect(url).execution_options(isolation_level="AUTOCOMMIT") as connection:
        connection.exec_driver_sql(f'CREATE DATABASE "{name}" TEMPLATE {template}')
    return url.set(drivername="postgresql", database=name)


@pytest.fixture(scope="module")
def templates(site, files, spark):
    def vte(url, *arguments):
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("VTE_HOME", str(site.home))
            patch.setenv("VTE_WAREHOUSE_URL", url.render_as_string())
            assert not cli.app(list(arguments), standalone_mode=False)

    url = new_database(site, "unlabelled", "template0")
    vte(url, "load", str(files / "reports.csv"))
    with connect(url) as connection, connection.begin():
        connection.exec_driver_sql(Path(__file__).with_name("hospital.sql").read_text())
    url = new_database(site, "labelled", "unlabelled")
    vte(url, "run", "--rules-only")
    with connect(url) as connection:
        define_stays(connection, read_sql("demo/stays"), "UTC")


@pytest.fixture(autouse=True)
def short_training(monkeypatch):
    """The same training, on a sliver of the fictional material."""
    written = starter.written_reports()[:30]
    for module in (train, starter):
        monkeypatch.setattr(module, "written_reports", lambda: written)
    monkeypatch.setattr(
        training, "TrainingSettings", partial(training.TrainingSettings, epochs=1, fictional_tokens=2000)
    )
    threads = torch.get_num_threads()
    torch.set_num_threads(1)  # on so small a network, further threads only wait for each other
    yield
    torch.set_num_threads(threads)


@pytest.mark.parametrize("page", EXAMPLES)
def test_the_examples_run(page, site, files, templates, tmp_path, monkeypatch, vte_here):
    url = new_database(site, page, "unlabelled" if page in NO_LABELS_YET else "labelled").render_as_string()
    shutil.rmtree(site.folder("models"))
    models.install(site, build_tiny_model(tmp_path / "tiny"))
    monkeypatch.chdir(shutil.copytree(files, tmp_path / "work", symlinks=True))
    monkeypatch.delenv("VTE_CONFIG")
    monkeypatch.setenv("VTE_HOME", str(site.home))
    monkeypatch.setenv("VTE_WAREHOUSE_URL", "" if page in EMBEDDED else url)
    monkeypatch.setenv("AIRFLOW_HOME", str(Path("airflow").resolve()))
    monkeypatch.setenv("AIRFLOW__CORE__LOAD_EXAMPLES", "false")
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)

    reader = Reader(url, vte_here, monkeypatch)
    reader.shell(BEFORE.get(page, ""))
    for block in EXAMPLES[page]:
        try:
            reader.follow(block)
        except Exception as error:
            error.add_note(f"In the block at {block.place}")
            raise
