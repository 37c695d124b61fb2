"""Runs a trained network: batches by token budget, encodes a recurring sentence once, survives out of memory."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain

import numpy as np
import torch
from torch import Tensor

from vte_models.errors import VteError
from vte_models.neural.devices import fast_precision
from vte_models.neural.network import Network, log_probabilities
from vte_models.neural.packing import ReportBatch, TokenBatch, take_within
from vte_models.neural.prediction import NOTHING_READ, OUTPUTS, Prediction
from vte_models.neural.units import TOKEN_BYTES, Units

# A GPU needs large batches to fill it; a CPU is fastest when a batch's activations stay in its cache.
TOKEN_BUDGETS = {"cuda": 65_536, "cpu": 1_024}
REMEMBERED_UNITS = 50_000


class Predictor:
    def __init__(self, network: Network, device: str, reuse: bool = True, precision: torch.dtype | None = None) -> None:
        self.device = torch.device(device)
        self.network = network.to(self.device).eval()
        network.encoder.use_precision(precision or fast_precision(self.device))
        self.token_budget = TOKEN_BUDGETS[self.device.type]
        self._reuse = reuse
        self._rows: dict[bytes, int] = {}
        self._vectors = torch.empty(0)

    def predict(self, reports: Sequence[Units]) -> list[Prediction]:
        return next(self.predict_each([reports]))

    def predict_each(self, chunks: Iterable[Sequence[Units]]) -> Iterator[list[Prediction]]:
        """Queues each chunk on the device before it collects the one before, so a GPU never waits for the caller."""
        queued: list[Callable[[], list[Prediction]]] = []
        for chunk in chunks:
            queued.append(self._queue(chunk))
            if len(queued) > 1:
                yield queued.pop(0)()
        yield from (collect() for collect in queued)

    @torch.inference_mode()
    def _queue(self, reports: Sequence[Units]) -> Callable[[], list[Prediction]]:
        read = [report for report in reports if report.tokens]
        result = self._probabilities(read).to("cpu", non_blocking=True) if read else torch.empty(0, len(OUTPUTS))
        copied = torch.cuda.current_stream(self.device).record_event() if self.device.type == "cuda" else None

        def collect() -> list[Prediction]:
            if copied:
                copied.synchronize()
            values = iter(result.tolist())
            return [Prediction(next(values) if report.tokens else NOTHING_READ) for report in reports]

        return collect

    def _probabilities(self, reports: Sequence[Units]) -> Tensor:
        rows = self._encode(list(chain.from_iterable(report.tokens for report in reports)))
        sections = np.frombuffer(b"".join(report.sections for report in reports), np.uint8)
        counts = np.array([len(report.sections) for report in reports])
        starts = np.concatenate([[0], counts.cumsum()])

        def classify(part: slice) -> Tensor:
            units = slice(starts[part.start], starts[part.stop])
            batch = ReportBatch.of(rows[units], sections[units], counts[part], self.device)
            return log_probabilities(self.network.classifier(self._vectors, batch)).exp()

        return torch.cat([result for _, result in self._in_batches(counts, classify)])

    def _encode(self, units: list[bytes]) -> np.ndarray:
        """Puts the vector of every unit in `_vectors`, and returns their rows."""
        if not self._reuse or len(self._rows) + len(units) > len(self._vectors):
            self._rows = {}
        if len(units) > len(self._vectors):
            size = (max(len(units), REMEMBERED_UNITS), self.network.design.encoder.width)
            self._vectors = torch.empty(size, device=self.device)
        new = [unit for unit in dict.fromkeys(units) if unit not in self._rows] if self._reuse else units
        lengths = np.fromiter(map(len, new), np.int64, len(new)) // TOKEN_BYTES
        order, first = lengths.argsort(kind="stable"), len(self._rows)
        new = [new[index] for index in order.tolist()]

        def encode(part: slice) -> Tensor:
            batch = TokenBatch.of(new[part], self.device)
            return self.network.unit_vectors(self.network.encoder(batch), batch)

        for part, vectors in self._in_batches(lengths[order], encode):
            self._vectors[first:][part] = vectors
        if not self._reuse:
            return order.argsort()
        self._rows.update(zip(new, range(first, first + len(new)), strict=True))
        return np.fromiter(map(self._rows.__getitem__, units), np.int64, len(units))

    def _in_batches(self, sizes: np.ndarray, work: Callable[[slice], Tensor]) -> Iterator[tuple[slice, Tensor]]:
        sizes_so_far, start = sizes.cumsum(), 0
        while start < len(sizes):
            part = slice(start, take_within(sizes_so_far, start, self.token_budget))
            try:
                result = work(part)
            except torch.OutOfMemoryError:
                if part.stop - start == 1:
                    raise VteError(
                        f"The device {self.device} has too little free memory for one report. "
                        "Stop other programs that use it, or hide it with CUDA_VISIBLE_DEVICES= to run on the CPU."
                    ) from None
                self.token_budget = int(sizes[part].sum()) // 2
                continue
            yield part, result
            start = part.stop
