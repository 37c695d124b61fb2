"""Reads CSV, whichever delimiter and title lines a spreadsheet gave it."""

import csv
from collections.abc import Iterator, Sequence
from itertools import tee
from typing import TextIO

from jobs.files.headings import find_header
from vte_models.errors import VteError

_DELIMITERS = ",;\t|"

# An oversized report is the labeller's to reject; it must not stop the rest of the file.
csv.field_size_limit(2**31 - 1)


def delimited_rows(file: TextIO, required: Sequence[str]) -> Iterator[tuple[str, dict[str, str | None]]]:
    splits, again = tee(map(_widest_split, file))
    header, columns = find_header((cells for cells, _ in splits), required)
    delimiter = [next(again) for _ in range(header)][-1][1]
    width = max(position for position, column in enumerate(columns, 1) if column)
    reader = csv.reader(file, delimiter=delimiter, skipinitialspace=True, strict=True)
    line = header + 1
    try:
        for number, cells in enumerate(reader, header + 1):
            if any(map(str.strip, cells)):
                if len(cells) < width or any(map(str.strip, cells[len(columns) :])):
                    raise VteError(
                        f"line {line} has {len(cells)} cells but the header has {len(columns)}. Put text that"
                        " holds a line break or the delimiter in double quotes, and remove any footer."
                    )
                # A cell with line breaks puts an editor's count ahead of a spreadsheet's.
                place = f"row {number}" if number == line else f"row {number} (line {line})"
                yield place, {name: cell or None for name, cell in zip(columns, cells, strict=False)}
            line = header + reader.line_num + 1
    except csv.Error:
        raise VteError(
            f'line {line} has a quoted cell that does not end properly. Write a quote inside a cell as "".'
        ) from None


def _widest_split(line: str) -> tuple[list[str], str]:
    splits = [(next(csv.reader([line], delimiter=mark, skipinitialspace=True)), mark) for mark in _DELIMITERS]
    return max(splits, key=lambda split: len(split[0]))
