"""Which reports a model learnt from, so that it is never validated on them. Only hashes are kept."""

from collections.abc import Iterable
from hashlib import sha256
from pathlib import Path

import msgspec

from vte_models.neural.card import damaged
from vte_models.rows import Row

FILE_NAME = "seen.json"


def record_seen(folder: Path, rows: Iterable[Row]) -> None:
    (folder / FILE_NAME).write_bytes(msgspec.json.encode(sorted(set(map(_mark, rows)))))


def unseen(folder: Path, rows: list[Row]) -> list[Row]:
    """The rows that the model in `folder` did not learn from. The starter has no record, and has seen none."""
    path = folder / FILE_NAME
    try:
        seen = msgspec.json.decode(path.read_bytes(), type=set[str]) if path.exists() else set()
    except msgspec.DecodeError:
        raise damaged(folder, f"{FILE_NAME} cannot be read") from None
    return [row for row in rows if _mark(row) not in seen]


def _mark(row: Row) -> str:
    """With the id, since many normal reports share one text."""
    return sha256(f"{row.get('report_id')}\n{row['text']}".encode(errors="surrogatepass")).hexdigest()[:16]
