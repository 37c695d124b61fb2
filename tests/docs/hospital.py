"""The files that the manual's examples name, made from the demo's reports, and a reviewer who knows their labels."""

import csv

from jobs import demo
from tests.docs.blocks import ROOT
from tests.review.sheets import read_sheet, save
from tests.tiny_model import build_tiny_encoder, build_tiny_model
from vte_models.fictional import generate
from vte_models.training.settings import DEFAULT_ENCODERS

REPORTS = {row["report_id"]: row for row in generate(demo.REPORTS, seed=demo.SEED, mix="hospital", prevalence=0.25)}


def write_files(folder):
    rows = list(REPORTS.values())
    write_csv(
        folder / "reports.csv", rows, ["report_id", "patient_id", "encounter_id", "exam_time", "exam_name", "text"]
    )
    write_csv(
        folder / "labelled.csv",
        generate(40, seed=1, mix="vte", prevalence=0.5),
        [name for name in rows[0] if name != "patient_id"],
    )
    write_csv(folder / "patients.csv", rows[:10], ["patient_id"])
    (folder / "report.txt").write_text(rows[0]["text"])
    build_tiny_model(folder / "model", seed=1)
    # A folder of the default encoder's name is found before the hub is asked.
    for name in ("encoder", DEFAULT_ENCODERS[0]):
        build_tiny_encoder(folder / name, layers=1)
    (folder / "benchmarks").symlink_to(ROOT / "benchmarks")


def write_csv(path, rows, columns):
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, columns, extrasaction="ignore")
        writer.writeheader()
        writer.writerows(rows)


def fill_in(workbook):
    rows = read_sheet(workbook)
    save(
        workbook,
        [row | {name: REPORTS[row["report_id"]][name] for name in ("pe_status", "dvt_status")} for row in rows],
    )
