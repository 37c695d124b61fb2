"""Which format a file's name stands for."""

from pathlib import Path
from typing import Literal

from vte_models.errors import VteError

Format = Literal["csv", "tsv", "jsonl", "parquet", "workbook"]

_BY_ENDING: dict[str, Format] = {
    ".csv": "csv",
    ".txt": "csv",
    ".tsv": "tsv",
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
    ".json": "jsonl",
    ".parquet": "parquet",
    ".xlsx": "workbook",
    ".xls": "workbook",
    ".ods": "workbook",
}


def is_gzipped(path: Path) -> bool:
    return path.suffix.lower() == ".gz"


def format_of(path: Path) -> Format:
    ending = Path(path.stem).suffix if is_gzipped(path) else path.suffix
    found = _BY_ENDING.get(ending.lower())
    if found is None:
        raise VteError(f"{path}: the name must end in .csv, .tsv, .jsonl, .parquet or .xlsx.")
    return found
