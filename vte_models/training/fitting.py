"""The training loop. The encoder's frozen layers read each unit once; only the tuned ones run in every epoch."""

import copy
import random
from collections.abc import Iterable, Sequence
from contextlib import AbstractContextManager
from typing import Any, Protocol, TypeVar

import numpy as np
import torch
from torch import Tensor

from vte_models.neural.design import Design
from vte_models.neural.devices import default_device, fast_precision
from vte_models.neural.encoder import Encoder
from vte_models.neural.network import Network, log_probabilities
from vte_models.neural.packing import ReportBatch, TokenBatch, batches_within
from vte_models.neural.prediction import COLUMNS, NOTHING_READ, Prediction
from vte_models.neural.units import TOKEN_BYTES, Units
from vte_models.training.examples import Example
from vte_models.training.settings import TrainingSettings

Step = TypeVar("Step")


class Track(Protocol):
    """Wraps the steps of a long task in a progress bar."""

    def __call__(self, steps: Sequence[Step], description: str, /) -> Iterable[Step]: ...


_HEAD_WEIGHTS = {"pe_status": 1.0, "dvt_status": 1.0, "pe_chronicity": 0.3, "pe_location": 0.3, "dvt_class": 0.3}
_WARM_UP = 0.06
_READING_TOKENS = 2048


def untracked(steps: Sequence[Step], description: str) -> Iterable[Step]:
    return steps


def _weighted_sum(by_head: Tensor) -> Tensor:
    return (by_head * by_head.new_tensor(list(_HEAD_WEIGHTS.values()))).sum()


class Fitter:
    """Fits networks on one encoder. What its frozen layers have read is kept from one fit to the next."""

    def __init__(self, encoder: Encoder, settings: TrainingSettings, track: Track = untracked) -> None:
        self._device = torch.device(settings.device or default_device())
        self._encoder = encoder.to(self._device).requires_grad_(False)
        self._frozen = max(len(encoder.layers) - settings.tuned_layers, 0)
        self._tuning = self._frozen < len(encoder.layers)
        self._track = track
        self._states: dict[bytes, Tensor] = {}  # a vector for each token, or for the unit if no layer is tuned

    def fit(
        self,
        design: Design,
        train: list[Example],
        once: list[Example],
        validation: list[Example],
        settings: TrainingSettings,
    ) -> Network:
        """Each epoch reads all of `train` and its share of `once`. The one that does best on `validation` is kept."""
        torch.manual_seed(settings.seed)
        network = Network(design, copy.deepcopy(self._encoder) if self._tuning else self._encoder).to(self._device)
        tuned = network.encoder.layers[self._frozen :].requires_grad_(True)
        learners = torch.nn.ModuleList([tuned, network.classifier])
        self._read(network, [example.units for example in train + once + validation])
        if not self._tuning:
            vectors = [self._states[unit] for example in train for unit in example.units.tokens]
            network.classifier.standardise(torch.cat(vectors).to(self._device))
        steps = _steps(train, once, settings)
        groups = [
            {"params": list(tuned.parameters()), "lr": settings.encoder_rate},
            {"params": list(network.classifier.parameters()), "lr": settings.classifier_rate},
        ]
        optimiser = torch.optim.AdamW(groups, betas=(0.9, 0.98), fused=True)
        schedule = torch.optim.lr_scheduler.LambdaLR(
            optimiser, lambda step: min((step + 1) / (_WARM_UP * len(steps)), 1 - step / len(steps))
        )
        typical_batch = (len(train) * settings.epochs + len(once)) / len(steps)
        fewest, best = torch.inf, None
        for batch, ends_epoch in self._track(steps, "Training"):
            (_weighted_sum(self._surprise(network.train(), batch)) / typical_batch).backward()
            torch.nn.utils.clip_grad_norm_(learners.parameters(), 1.0, foreach=True)
            optimiser.step()
            optimiser.zero_grad()
            schedule.step()
            if ends_epoch and validation and (errors := self._expected_errors(network, validation)) < fewest:
                fewest, best = errors, copy.deepcopy(learners.state_dict())
        if best:
            learners.load_state_dict(best)
        return network.eval()

    @torch.no_grad()
    def predict(self, network: Network, reports: list[Units]) -> list[Prediction]:
        self._read(network.eval(), reports)
        read = [report for report in reports if report.tokens]
        parts = batches_within([report.size for report in read], _READING_TOKENS)
        values = (row for part in parts for row in self._log_probabilities(network, read[part]).exp().tolist())
        return [Prediction(next(values) if report.tokens else NOTHING_READ) for report in reports]

    @torch.no_grad()
    def _read(self, network: Network, reports: list[Units]) -> None:
        units = dict.fromkeys(unit for report in reports for unit in report.tokens)
        new = [unit for unit in sorted(units, key=len) if unit not in self._states]
        lengths = [len(unit) // TOKEN_BYTES for unit in new]
        for part in self._track(list(batches_within(lengths, _READING_TOKENS)), "Reading") if new else ():
            batch = TokenBatch.of(new[part], self._device)
            with self._fast():
                hidden = self._encoder(batch, self._frozen)
            if self._tuning:
                self._states.update(zip(new[part], hidden.half().cpu().split(lengths[part]), strict=True))
            else:
                self._states.update(zip(new[part], network.unit_vectors(hidden, batch).cpu().split(1), strict=True))

    def _log_probabilities(self, network: Network, reports: list[Units]) -> Tensor:
        units = sorted(dict.fromkeys(unit for report in reports for unit in report.tokens), key=len)
        hidden = torch.cat([self._states[unit] for unit in units]).to(self._device).float()
        if self._tuning:
            batch = TokenBatch.of(units, self._device)
            with self._fast():
                for layer in network.encoder.layers[self._frozen :]:
                    hidden = layer(hidden, batch)
            hidden = network.unit_vectors(hidden, batch)
        row_of = {unit: row for row, unit in enumerate(units)}
        rows = np.array([row_of[unit] for report in reports for unit in report.tokens])
        sections = np.frombuffer(b"".join(report.sections for report in reports), np.uint8)
        counts = np.array([len(report.tokens) for report in reports])
        return log_probabilities(network.classifier(hidden, ReportBatch.of(rows, sections, counts, self._device)))

    def _surprise(self, network: Network, batch: list[Example]) -> Tensor:
        """For each example and head, the negative log probability of what the labels allow: zero with no label."""
        batch = [part for example in batch for part in (example, *example.parts)]
        allowed = torch.tensor([example.allowed for example in batch], device=self._device)
        logs = self._log_probabilities(network, [example.units for example in batch]).masked_fill(~allowed, -torch.inf)
        return -torch.stack([logs[:, COLUMNS[head]].logsumexp(1) for head in _HEAD_WEIGHTS], dim=1)

    @torch.no_grad()
    def _expected_errors(self, network: Network, examples: list[Example]) -> float:
        """Unlike the loss, this is bounded for each report, so one confident mistake cannot pick an untrained epoch."""
        parts = batches_within([example.units.size for example in examples], _READING_TOKENS)
        surprise = torch.cat([self._surprise(network.eval(), examples[part]) for part in parts])
        return _weighted_sum(1 - (-surprise).exp()).item()

    def _fast(self) -> AbstractContextManager[Any]:
        # Gradients underflow in float16, so training is in bfloat16 or, where that is not native, in float32.
        if self._device.type == "cuda":
            native = torch.cuda.is_bf16_supported(including_emulation=False)
        else:
            native = fast_precision(self._device) == torch.bfloat16
        return torch.autocast(self._device.type, torch.bfloat16, enabled=native)


def _steps(train: list[Example], once: list[Example], settings: TrainingSettings) -> list[tuple[list[Example], bool]]:
    """Every batch of every epoch, and whether it ends its epoch."""
    shuffler, steps = random.Random(settings.seed), []
    for epoch in range(settings.epochs):
        order = train + once[epoch :: settings.epochs]
        shuffler.shuffle(order)
        parts = batches_within([example.units.size for example in order], settings.batch_tokens)
        steps += [(order[part], part.stop == len(order)) for part in parts]
    return steps
