"""Times `vte label --rules-only` as users run it, on small and large files of fictional reports.

python benchmarks/label_file.py [--reports 100000]
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from jobs.files import write_rows
from vte_models.fictional import generate

COLUMNS = dict.fromkeys(("report_id", "exam_name", "text"), str)


def write_reports(path: Path, count: int) -> None:
    write_rows(path, COLUMNS, ([report[column] for column in COLUMNS] for report in generate(count, mix="vte")))


def measure(folder: Path, count: int, ending: str) -> str:
    source, out = folder / f"reports.{ending}", folder / f"labels.{ending}"
    # Written apart, since Linux counts this process's peak memory towards its children's.
    with ProcessPoolExecutor(1) as pool:
        pool.submit(write_reports, source, count).result()
    command: list[Path | str] = [Path(sys.executable).with_name("vte"), "label", source, "--out", out, "--rules-only"]
    start = time.perf_counter()
    _, status, usage = os.wait4(subprocess.Popen(command, stderr=subprocess.DEVNULL).pid, 0)
    seconds = time.perf_counter() - start
    if status:
        sys.exit("vte label failed.")
    megabytes = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    return (
        f"{count:9,} {ending:8} {seconds:7.2f} s {count / seconds:7,.0f} reports/s, largest process {megabytes:.0f} MB"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--reports", type=int, default=100_000)
    large = parser.parse_args().reports
    with tempfile.TemporaryDirectory() as folder:
        for count, ending in ((10, "csv"), (large, "csv"), (large, "jsonl"), (large, "parquet")):
            print(measure(Path(folder), count, ending), flush=True)


if __name__ == "__main__":
    main()
