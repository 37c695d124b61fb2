import pytest

from tests.job.hospital import Site


@pytest.fixture
def site(warehouse, spark, vte_here, tmp_path, monkeypatch):
    """A hospital whose reports sit in a table of the warehouse's database, with no key to keep bad rows out."""
    query = tmp_path / "site.sql"
    query.write_text("SELECT * FROM report")
    monkeypatch.setenv("VTE_SOURCE_QUERY", str(query))
    return Site(warehouse, vte_here, query)


@pytest.fixture
def new_rules(tmp_path):
    """Settings for a vocabulary that knows a word for clot which the shipped one does not."""
    folder = tmp_path / "vocabulary"
    folder.mkdir()
    (folder / "site.toml").write_text('[clot]\nthrombus = ["gloop"]\n')
    return {"VTE_VOCABULARY": folder}
