"""Times the analysts' definitions in psql, on the warehouse that scale.py has kept.

    python benchmarks/scale.py 1000000 --keep FOLDER
    python benchmarks/definitions.py 1000000 FOLDER

Each query has a psql process of its own, with PostgreSQL's stock planner settings, and returns all its rows. One
report in a hundred is reviewed. Every visit is a stay, and no index serves the stays' patient id.
"""

import time
from pathlib import Path
from statistics import median

import typer
from archive import Archive

STOCK_SETTINGS = "-c work_mem=4MB -c random_page_cost=4 -c jit=on -c TimeZone=America/Chicago"
TIME_COLUMNS = {
    "vte_episode": "started_at",
    "hospital_associated_vte": "started_at",
    "ctpa_yield": "month",
    "isolated_subsegmental_pe": "exam_time",
    "review_queue": "exam_time",
}
REVIEWS = """
    INSERT INTO vte.review (report_id, text_hash, reviewer, pe_status)
    SELECT report_id, text_hash, 'benchmark', pe_status FROM vte.machine_label WHERE report_id LIKE '%00'
    ON CONFLICT DO NOTHING;
    ANALYZE vte.review;
"""


def timed(archive: Archive, query: str) -> tuple[float, int]:
    started = time.perf_counter()
    rows = archive.psql(query, STOCK_SETTINGS)
    return time.perf_counter() - started, len(rows)


def time_view(archive: Archive, view: str, column: str) -> None:
    filters = {"one month": f"{column} >= '2024-03-01' AND {column} < '2024-04-01'"}
    if view != "ctpa_yield":
        [patient] = archive.psql(f"SELECT min(patient_id) FROM vte.{view} WHERE {filters['one month']}")
        filters["one patient"] = f"patient_id = '{patient}'"
    if view == "hospital_associated_vte":
        filters["one month's admissions"] = filters["one month"].replace(column, "admitted_at")
    for title, condition in filters.items():
        runs = [timed(archive, f"SELECT * FROM vte.{view} WHERE {condition}") for _ in range(3)]
        print(f"== {view}, {title}: {median(run[0] for run in runs):.2f} s, {runs[0][1]:,} rows", flush=True)


def main(size: int, folder: Path, mixed: bool = False) -> None:
    archive = Archive(folder, size, mixed)
    archive.server.start()
    try:
        archive.vte("db", "stays", archive.write("stays.sql", "SELECT * FROM cdm.visit")).wait()
        archive.psql(REVIEWS)
        for view, column in TIME_COLUMNS.items():
            time_view(archive, view, column)
    finally:
        archive.server.stop()


if __name__ == "__main__":
    typer.run(main)
