"""Triton kernels for the encoder's steps where torch's own leave the card idle. Inference only."""

from itertools import groupby

import torch
import triton
import triton.language as tl
from torch import Tensor, nn

from vte_models.neural.packing import TokenBatch

LONGEST_TILE = 128


@triton.jit(do_not_specialize=["first_unit"])
def _attend(
    qkv: tl.tensor,
    offsets: tl.tensor,
    out: tl.tensor,
    first_unit: tl.int32,
    HEADS: tl.constexpr,
    WIDTH: tl.constexpr,
    BLOCK: tl.constexpr,
) -> None:
    unit, head = first_unit + tl.program_id(0) // HEADS, tl.program_id(0) % HEADS
    tokens = tl.load(offsets + unit).to(tl.int64) + tl.arange(0, BLOCK)
    inside = tokens < tl.load(offsets + unit + 1)
    columns = head * WIDTH + tl.arange(0, WIDTH)[None, :]
    source = qkv + tokens[:, None] * (3 * HEADS * WIDTH) + columns
    query = tl.load(source, inside[:, None], 0.0)
    key = tl.load(source + HEADS * WIDTH, inside[:, None], 0.0)
    value = tl.load(source + 2 * HEADS * WIDTH, inside[:, None], 0.0)
    scores = tl.where(inside[None, :], tl.dot(query, tl.trans(key)) * WIDTH**-0.5, float("-inf"))
    weights = tl.exp(scores - tl.max(scores, 1)[:, None])
    attended = tl.dot(weights.to(value.dtype), value) / tl.sum(weights, 1)[:, None]
    tl.store(out + tokens[:, None] * (HEADS * WIDTH) + columns, attended.to(value.dtype), inside[:, None])


def can_attend(qkv: Tensor, batch: TokenBatch) -> bool:
    return batch.longest <= LONGEST_TILE and qkv.shape[-1] in (16, 32, 64, 128)


def attend(qkv: Tensor, batch: TokenBatch) -> Tensor:
    """Flash attention works in tiles of 128 tokens, and a sentence has about 15. This takes a tile that just fits."""
    tokens, _, heads, width = qkv.shape
    out, first_unit = qkv.new_empty(tokens, heads * width), 0
    for tile, runs in groupby(batch.runs, lambda run: max(16, 1 << (run[1] - 1).bit_length())):
        units = sum(count for count, _ in runs)
        _attend[(units * heads,)](qkv, batch.offsets, out, first_unit, heads, width, tile, num_warps=tile // 16)
        first_unit += units
    return out


@triton.jit
def _add_norm(
    first: tl.tensor,
    second: tl.tensor,
    weight: tl.tensor,
    bias: tl.tensor,
    out: tl.tensor,
    epsilon: tl.constexpr,
    WIDTH: tl.constexpr,
    BLOCK: tl.constexpr,
) -> None:
    columns = tl.arange(0, BLOCK)
    inside, row = columns < WIDTH, tl.program_id(0).to(tl.int64) * WIDTH + columns
    total = tl.load(first + row, inside, 0.0).to(tl.float32) + tl.load(second + row, inside, 0.0).to(tl.float32)
    centred = tl.where(inside, total - tl.sum(total) / WIDTH, 0.0)
    scaled = centred * tl.rsqrt(tl.sum(centred * centred) / WIDTH + epsilon)
    tl.store(out + row, scaled * tl.load(weight + columns, inside) + tl.load(bias + columns, inside), inside)


def add_norm(first: Tensor, second: Tensor, norm: nn.LayerNorm) -> Tensor:
    """`norm(first + second)` in one pass over memory."""
    (tokens, width), out = first.shape, torch.empty_like(first)
    block = triton.next_power_of_2(width)
    _add_norm[(tokens,)](first, second, norm.weight, norm.bias, out, norm.eps, width, block, num_warps=2)
    return out
