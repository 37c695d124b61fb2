import json

import pytest

from vte_models.errors import VteError
from vte_models.evaluation.baselines import fit_baselines, load_baselines
from vte_models.fictional import generate

PE = "Acute pulmonary embolism in the right main pulmonary artery. SECRETWORD."
CLEAR = "No pulmonary embolism."


def saved(folder, rows):
    path = folder / "labelled.jsonl"
    numbered = [{"report_id": f"secret{number}"} | row for number, row in enumerate(rows)]
    path.write_text("\n".join(json.dumps(row, default=str) for row in numbered))
    return path


@pytest.fixture(scope="module")
def fictional():
    return list(generate(150, seed=2, mix="training", prevalence=0.6))


@pytest.fixture
def few(tmp_path):
    rows = [
        {"text": PE, "pe_present": True, "pe_location": "central"},
        {"text": PE, "pe_present": False, "pe_location": "lobar"},
        {"text": CLEAR, "pe_status": "positive", "pe_location": "lobar"},
        {"text": CLEAR, "pe_status": "negative"},
        {"text": CLEAR},
        {"text": "", "pe_present": True},
    ]
    return saved(tmp_path, rows)


def test_only_the_labels_given_are_scored_and_no_patient_data_is_shown(few, tmp_path, vte_here):
    result = vte_here("evaluate", few, "--rules-only", "--out", tmp_path / "out")
    stored = (tmp_path / "out/evaluation.json").read_text()
    assert "secret" not in (stored + result.stdout + result.stderr).lower()
    assert sorted(path.name for path in (tmp_path / "out").iterdir()) == [
        "calibration.png",
        "evaluation.json",
        "roc.png",
    ]
    evaluation = json.loads(stored)
    assert (evaluation["reports"], evaluation["rejected"]) == (5, {"empty_text": 1})
    assert list(evaluation["tasks"]) == ["pe", "central_pe", "subsegmental_pe"]
    assert evaluation["tasks"]["pe"]["rules"]["counts"] == {"tp": 1, "fp": 1, "fn": 1, "tn": 1}
    assert list(evaluation["columns"]) == ["pe_status", "pe_present", "pe_location"]
    assert evaluation["columns"]["pe_location"]["rules"]["confusion"] == {
        "central": {"central": 1},
        "lobar": {"null": 1},
    }
    assert evaluation["review"]["wrong"] == 2
    assert "PE present: 2 of 4 reports" in result.stdout


def test_errors_are_listed_where_asked(few, tmp_path, vte_here):
    vte_here("evaluate", few, "--rules-only", "--errors", tmp_path / "errors.jsonl")
    errors = [json.loads(line) for line in (tmp_path / "errors.jsonl").read_text().splitlines()]
    assert [tuple(row.values())[:5] for row in errors if row["reader"] == "rules"] == [
        ("secret5", "rules", "reject_reason", None, "empty_text"),
        ("secret1", "rules", "pe_present", "false", "true"),
        ("secret2", "rules", "pe_status", "positive", "negative"),
        ("secret2", "rules", "pe_present", "true", "false"),
        ("secret2", "rules", "pe_location", "lobar", "null"),
    ]
    assert errors[1]["text"] == PE
    assert {"Yu", "scored rule set"} < {row["reader"] for row in errors}
    assert vte_here("evaluate", few, "--rules-only", "--errors", few).returncode == 3


def test_every_reader_is_scored_with_a_model_and_its_baselines(fictional, tmp_path, vte_here):
    from jobs.models import install
    from jobs.settings import load_settings
    from tests.tiny_model import build_tiny_model

    model = install(load_settings(), build_tiny_model(tmp_path / "model"))
    fit_baselines(generate(400, seed=3, mix="training", prevalence=0.5)).save(model.folder)
    assert vte_here("evaluate", saved(tmp_path, fictional), "--out", tmp_path).returncode == 0
    readers = json.loads((tmp_path / "evaluation.json").read_text())["tasks"]["pe"]
    assert set(readers) == {
        *("rules", "network", "combined", "published"),
        *("scored rule set", "Yu", "Yu refitted", "Naive Bayes"),
    }
    assert readers["published"] == readers["rules"]
    assert readers["Yu refitted"]["auc"]["value"] > 0.8
    assert readers["Naive Bayes"]["auc"]["value"] > 0.8


def test_baselines_leave_out_rare_tasks_and_refuse_a_later_format(tmp_path):
    baselines = fit_baselines(
        [{"text": text, "pe_present": text == PE, "dvt_present": False} for text in (PE, CLEAR) * 9]
    )
    assert (list(baselines.yu), list(baselines.naive_bayes)) == (["presence"], ["pe"])
    assert load_baselines(tmp_path) is None
    baselines.save(tmp_path)
    assert load_baselines(tmp_path) == baselines
    baselines.format += 1
    baselines.save(tmp_path)
    with pytest.raises(VteError, match="later release"):
        load_baselines(tmp_path)


def test_one_command_makes_the_papers_tables(fictional, tmp_path, vte_here):
    from tests.tiny_model import build_tiny_encoder

    encoder = build_tiny_encoder(tmp_path / "bert")
    options = "--papers", "--encoder", encoder, "--epochs", 1, "--replicates", 3, "--out", tmp_path
    assert vte_here("evaluate", saved(tmp_path, fictional), *options).returncode == 0
    first, second, third, yu = (table["rows"] for table in json.loads((tmp_path / "papers.json").read_text())["tables"])
    assert [row[0] for row in first] == [f"{encoder} + {head}" for head in ("Bi-LSTM", "LSTM", "Linear")]
    assert [row[0] for row in second] == ["No augmentation", "Random swapping", "Synonym replacement"]
    assert third[1] == ["DL", *second[2][1:]]
    assert [row[:2] for row in yu[:2]] == [["PE present", "N"], ["", "B"]]
    assert float(yu[0][-1].split()[0]) > 0.8
