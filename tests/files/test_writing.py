import csv

import pytest

from jobs.files import read_labelled, write_rows
from vte_models.errors import VteError

COLUMNS = {"report_id": str, "text": str, "pe_present": bool}


@pytest.mark.parametrize("ending", ["csv", "tsv", "jsonl", "parquet"])
def test_rows_come_back_as_written_from_a_private_file(tmp_path, ending):
    path = tmp_path / f"out.{ending}"
    path.write_text("older, and readable by all")
    path.chmod(0o644)
    write_rows(path, COLUMNS, [("007", 'a, "b"\r\nç', True), ("-8", "c", None)])
    assert read_labelled(path) == [
        {"report_id": "007", "text": 'a, "b"\r\nç', "pe_present": True},
        {"report_id": "-8", "text": "c"},
    ]
    assert path.stat().st_mode & 0o777 == 0o600


def test_a_spreadsheet_finds_no_formula(tmp_path):
    cells = ["=1+1", "+1", "- No PE", "@x", "\t=1"]
    write_rows(tmp_path / "out.csv", {"text": str}, [(cell,) for cell in cells])
    with (tmp_path / "out.csv").open(newline="") as file:
        assert [row["text"] for row in csv.DictReader(file)] == [f"'{cell}" for cell in cells]


@pytest.mark.parametrize("ending", ["csv", "jsonl", "parquet"])
def test_a_failure_leaves_the_earlier_file_and_nothing_else(tmp_path, ending):
    def rows():
        yield "1", "a", True
        raise KeyboardInterrupt

    path = tmp_path / f"out.{ending}"
    path.write_text("earlier")
    with pytest.raises(KeyboardInterrupt):
        write_rows(path, COLUMNS, rows())
    assert list(tmp_path.iterdir()) == [path]
    assert path.read_text() == "earlier"


@pytest.mark.parametrize(("name", "cause"), [("nowhere/a.csv", "no folder"), ("a.csv.gz", "gzip"), ("a", "must end")])
def test_a_name_that_cannot_be_written_is_refused(tmp_path, name, cause):
    with pytest.raises(VteError, match=cause):
        write_rows(tmp_path / name, COLUMNS, [])
