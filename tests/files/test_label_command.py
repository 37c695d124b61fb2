import json
import subprocess
import sys

import pyarrow.parquet as pq

from jobs.files import write_rows
from vte_models import Labeller
from vte_models.fictional import generate
from vte_models.labels import LABEL_COLUMNS

REPORTS = (
    "report_id,text,exam_name\n"
    "007,Acute embolus in the right lower lobe pulmonary artery.,CTPA\n"
    "007,No deep vein thrombosis.,\n"
    "9,,CTPA\n"
)


def saved(tmp_path):
    (tmp_path / "in.csv").write_text(REPORTS)
    return tmp_path / "in.csv"


def rows_of(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


def test_one_row_comes_out_for_each_row_in(tmp_path, vte_here):
    result = vte_here("label", saved(tmp_path), "--out", tmp_path / "out.jsonl", "--rules-only")
    assert result.returncode == 0
    assert "1 empty_text" in result.stderr
    rows = rows_of(tmp_path / "out.jsonl")
    assert list(rows[0]) == ["report_id", *LABEL_COLUMNS, "reject_reason"]
    assert [(row["report_id"], row["pe_status"], row["dvt_status"], row["reject_reason"]) for row in rows] == [
        ("007", "positive", "not_addressed", None),
        ("007", "not_addressed", "negative", None),
        ("9", None, None, "empty_text"),
    ]


def test_a_file_spread_over_cores_keeps_its_order_and_labels(tmp_path, vte):
    reports = [(report["report_id"], report["text"]) for report in generate(6500, mix="training", prevalence=0.5)]
    write_rows(tmp_path / "in.jsonl", {"report_id": str, "text": str}, reports)
    assert vte("label", tmp_path / "in.jsonl", "--out", tmp_path / "out.parquet", "--rules-only").returncode == 0
    written = pq.read_table(tmp_path / "out.parquet").to_pydict()
    assert written["report_id"] == [report_id for report_id, _ in reports]
    assert written["pe_status"] == [each.pe_status for each in Labeller().label([text for _, text in reports])]


def test_the_model_in_use_adds_probabilities(tmp_path, vte_here):
    from jobs.models import install
    from jobs.settings import load_settings
    from tests.tiny_model import build_tiny_model

    arguments = "label", saved(tmp_path), "--out", tmp_path / "out.jsonl"
    refused = vte_here(*arguments)
    assert refused.returncode and "vte train" in refused.stderr and "--rules-only" in refused.stderr
    install(load_settings(), build_tiny_model(tmp_path / "model"))
    assert vte_here(*arguments).returncode == 0
    assert 0 < rows_of(tmp_path / "out.jsonl")[0]["pe_probability"] < 1


def test_the_input_is_never_overwritten(tmp_path, vte_here):
    result = vte_here("label", saved(tmp_path), "--out", tmp_path / "in.csv", "--rules-only")
    assert result.returncode == 3
    assert (tmp_path / "in.csv").read_text() == REPORTS


def test_rules_only_imports_neither_torch_nor_spark(tmp_path):
    (tmp_path / "in.csv").write_text("report_id,text,pe_present\n1,No pulmonary embolism.,no\n")
    script = (
        "import sys; from jobs.cli import app\n"
        "app('label in.csv --out out.csv --rules-only'.split(), standalone_mode=False)\n"
        "app('evaluate in.csv --rules-only'.split(), standalone_mode=False)\n"
        "assert not {'torch', 'pyspark'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True, capture_output=True)
