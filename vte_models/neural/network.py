"""The network: BERT gives a vector for each unit, a Bi-LSTM reads them in order, and five heads label the report."""

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import PackedSequence

from vte_models.neural.design import Design
from vte_models.neural.encoder import Encoder
from vte_models.neural.packing import ReportBatch, TokenBatch
from vte_models.neural.prediction import HEADS, OUTPUTS
from vte_models.neural.units import SECTIONS


class Classifier(nn.Module):
    """Unit vectors in, the logits of every head out. Deng's LSTM and linear baselines are its other settings."""

    def __init__(self, design: Design) -> None:
        super().__init__()
        width, both_ways = design.encoder.width, design.head == "bilstm"
        self.norm = nn.LayerNorm(width)
        self.sections = nn.Embedding(len(SECTIONS), width)
        nn.init.zeros_(self.sections.weight)
        self.dropout = nn.Dropout(0.1)
        self.reader: nn.Module = (
            nn.Sequential(nn.Linear(width, design.hidden_size), nn.ReLU())
            if design.head == "linear"
            else nn.LSTM(width, design.hidden_size, num_layers=2, bidirectional=both_ways)
        )
        state_width = design.hidden_size * (2 if both_ways else 1)
        # Most sentences speak for themselves. A path around the LSTM leaves it only the context to learn.
        has_shortcut = design.form == "sentences" and design.head != "linear"
        self.shortcut = nn.Linear(width, state_width) if has_shortcut else None
        self.heads = nn.Linear(state_width, len(OUTPUTS))

    @torch.no_grad()
    def standardise(self, vectors: Tensor) -> None:
        """Starts by centring and scaling each feature. A frozen encoder's vectors are too alike to learn from as is."""
        normed = self.norm(vectors)
        scale = 1 / (normed.std(0, correction=0) + 0.05)
        self.norm.weight.copy_(scale)
        self.norm.bias.copy_(-normed.mean(0) * scale)

    def forward(self, vectors: Tensor, batch: ReportBatch) -> Tensor:
        units = self.dropout(self.norm(vectors[batch.rows].float()) + self.sections(batch.sections))
        if isinstance(self.reader, nn.LSTM):
            states = self.reader(PackedSequence(units, batch.step_sizes))[0].data
        else:
            states = self.reader(units)
        if self.shortcut:
            states = states + self.shortcut(units).relu()
        # The maximum lets one sentence decide a report, however many others surround it.
        pooled = states.new_zeros(batch.size, states.shape[1])
        owners = batch.reports[:, None].expand_as(states)
        return self.heads(pooled.scatter_reduce(0, owners, states, "amax", include_self=False))


class Network(nn.Module):
    def __init__(self, design: Design, encoder: Encoder | None = None) -> None:
        super().__init__()
        self.design = design
        self.encoder = encoder or Encoder(design.encoder)
        self.classifier = Classifier(design)

    def unit_vectors(self, hidden: Tensor, batch: TokenBatch) -> Tensor:
        """One vector a unit, from the encoder's one vector a token."""
        if self.design.form == "report":
            return hidden[batch.offsets[:-1]].float()
        # The mean alone would drown one telling word in a long sentence.
        return torch.cat([run.mean(1, dtype=torch.float32).add(run.amax(1), alpha=0.5) for run in batch.by_run(hidden)])


def log_probabilities(logits: Tensor) -> Tensor:
    """A softmax within each head."""
    heads = logits.split([len(values) for values in HEADS.values()], dim=1)
    return torch.cat([head.log_softmax(1) for head in heads], dim=1)
