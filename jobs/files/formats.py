"""Which format a file's name stands for."""

from pathlib import Path
from typing import Literal

from vte_models.errors import VteError

Format = Literal["csv", "tsv", "jsonl", "parquet"]

_BY_ENDING: dict[str, Format] = {
    ".csv": "csv",
    ".txt": "csv",
    ".tsv": "tsv",
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
    ".json": "jsonl",
    ".parquet": "parquet",
}


def is_gzipped(path: Path) -> bool:
    return path.suffix.lower() == ".gz"


def format_of(path: Path) -> Format:
    ending = Path(path.stem).suffix if is_gzipped(path) else path.suffix
    found = _BY_ENDING.get(ending.lower())
    if found is None:
        raise VteError(
            f"{path}: the name must end in .csv, .tsv, .jsonl or .parquet. Excel opens and saves 'CSV UTF-8'."
        )
    return found
