"""Lays units and reports end to end, so that neither the encoder nor the LSTM computes on padding."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from vte_models.neural.devices import send
from vte_models.neural.units import TOKEN_BYTES


@dataclass
class TokenBatch:
    """The tokens of several units in one row. Units sorted by length make the fewest `runs`."""

    ids: Tensor
    positions: Tensor
    offsets: Tensor  # where each unit starts, then the total
    runs: list[tuple[int, int]]  # (units, length) for each stretch of equally long units

    @classmethod
    def of(cls, units: Sequence[bytes], device: torch.device) -> "TokenBatch":
        ids = np.frombuffer(bytearray().join(units), dtype=np.int32)
        lengths = np.fromiter(map(len, units), np.int32, len(units)) // TOKEN_BYTES
        offsets = np.concatenate([[0], lengths.cumsum()], dtype=np.int32)
        positions = np.arange(len(ids), dtype=np.int32) - offsets[:-1].repeat(lengths)
        firsts = np.flatnonzero(np.diff(lengths, prepend=0))
        runs = zip(np.diff(firsts, append=len(units)).tolist(), lengths[firsts].tolist(), strict=True)
        return cls(send(ids, device), send(positions, device), send(offsets, device), list(runs))

    @property
    def longest(self) -> int:
        return max(length for _, length in self.runs)

    def by_run(self, rows: Tensor) -> list[Tensor]:
        """One row a token becomes one [units, length, ...] view a run."""
        parts = rows.split([count * length for count, length in self.runs])
        return [part.unflatten(0, run) for part, run in zip(parts, self.runs, strict=True)]


@dataclass
class ReportBatch:
    """The units of several reports in the order that an LSTM takes them: every first unit, every second, and so on."""

    rows: Tensor  # for each unit, the row of its vector
    sections: Tensor
    reports: Tensor  # for each unit, the report it belongs to
    step_sizes: Tensor
    size: int

    @classmethod
    def of(cls, rows: np.ndarray, sections: np.ndarray, counts: np.ndarray, device: torch.device) -> "ReportBatch":
        """`rows` and `sections` list the units report by report; `counts` says how many each report has."""
        reports = np.arange(len(counts)).repeat(counts)
        steps = np.arange(len(rows)) - (counts.cumsum() - counts)[reports]
        order = np.lexsort((-counts[reports], steps))
        rows_sent, sections_sent, reports_sent = send(np.stack([rows, sections, reports])[:, order].copy(), device)
        return cls(rows_sent, sections_sent, reports_sent, torch.from_numpy(np.bincount(steps)), len(counts))


def take_within(sizes_so_far: np.ndarray, start: int, budget: int) -> int:
    """Where a batch that begins at `start` ends, given cumulative sizes. It holds at least one item."""
    spent = sizes_so_far[start - 1] if start else 0
    return max(start + 1, int(np.searchsorted(sizes_so_far, spent + budget, side="right")))


def batches_within(sizes: Sequence[int], budget: int) -> Iterator[slice]:
    sizes_so_far, start = np.cumsum(sizes), 0
    while start < len(sizes):
        end = take_within(sizes_so_far, start, budget)
        yield slice(start, end)
        start = end
