"""BERT over packed tokens. It computes what `transformers.BertModel` does, without padding or that import."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from vte_models.neural.design import EncoderShape
from vte_models.neural.devices import can_fuse
from vte_models.neural.packing import TokenBatch


def attend(qkv: Tensor, batch: TokenBatch) -> Tensor:
    """Attention within each unit. `qkv` is [tokens, 3, heads, head width]."""
    # On a CPU, attention over so few tokens is faster in float32 than in bfloat16.
    with torch.autocast("cpu", enabled=False):
        runs = batch.by_run(qkv if qkv.is_cuda else qkv.float())
        runs = [functional.scaled_dot_product_attention(*run.permute(2, 0, 3, 1, 4)) for run in runs]
    return torch.cat([run.transpose(1, 2).flatten(0, 1).flatten(1) for run in runs]).to(qkv.dtype)


class Layer(nn.Module):
    def __init__(self, shape: EncoderShape) -> None:
        super().__init__()
        self.attention_heads = shape.attention_heads
        self.qkv = nn.Linear(shape.width, 3 * shape.width)
        self.mix = nn.Linear(shape.width, shape.width)
        self.attention_norm = nn.LayerNorm(shape.width, shape.norm_epsilon)
        self.widen = nn.Linear(shape.width, shape.inner_width)
        self.narrow = nn.Linear(shape.inner_width, shape.width)
        self.output_norm = nn.LayerNorm(shape.width, shape.norm_epsilon)

    def forward(self, hidden: Tensor, batch: TokenBatch) -> Tensor:
        precision = self.qkv.weight.dtype
        qkv = self.qkv(hidden.to(precision)).unflatten(1, (3, self.attention_heads, -1))
        hidden = self.attention_norm(hidden + self.mix(attend(qkv, batch)))
        return self.output_norm(hidden + self.narrow(functional.gelu(self.widen(hidden.to(precision)))))


class Encoder(nn.Module):
    def __init__(self, shape: EncoderShape) -> None:
        super().__init__()
        self.words = nn.Embedding(shape.vocabulary_size, shape.width)
        self.positions = nn.Embedding(shape.positions, shape.width)
        self.norm = nn.LayerNorm(shape.width, shape.norm_epsilon)
        self.layers = nn.ModuleList(Layer(shape) for _ in range(shape.layers))

    def forward(self, batch: TokenBatch, layers: int | None = None) -> Tensor:
        """One vector a token, after the first `layers` layers or after all."""
        if layers is None and can_fuse(self.words.weight):
            with torch.cuda.device(batch.ids.device):  # Triton launches on the current device, wherever its inputs are
                return self._fused(batch)
        hidden = self.norm(self.words(batch.ids) + self.positions(batch.positions))
        for layer in self.layers[:layers]:
            hidden = layer(hidden, batch)
        return hidden

    def _fused(self, batch: TokenBatch) -> Tensor:
        """The same on a GPU, with GELU fused into its matrix product and each sum into its norm."""
        from vte_models.neural import kernels

        hidden = kernels.add_norm(self.words(batch.ids), self.positions(batch.positions), self.norm)
        for layer in self.layers:
            assert isinstance(layer, Layer)
            qkv = layer.qkv(hidden).unflatten(1, (3, layer.attention_heads, -1))
            attended = kernels.attend(qkv, batch) if kernels.can_attend(qkv, batch) else attend(qkv, batch)
            hidden = kernels.add_norm(hidden, layer.mix(attended), layer.attention_norm)
            widened = torch._addmm_activation(layer.widen.bias, hidden, layer.widen.weight.t(), use_gelu=True)
            hidden = kernels.add_norm(hidden, layer.narrow(widened), layer.output_norm)
        return hidden

    def use_precision(self, precision: torch.dtype) -> None:
        """bfloat16 is too coarse for the sums between layers, so only the matrix products take it."""
        for module in self.modules():
            if precision != torch.bfloat16 or isinstance(module, nn.Linear):
                module.to(precision)
