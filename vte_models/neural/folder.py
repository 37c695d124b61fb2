"""Writes and loads a model folder: safetensors and JSON, complete in itself."""

import hashlib
from pathlib import Path
from typing import Any

import msgspec
import torch
from safetensors import SafetensorError
from safetensors.torch import load_file, save_file
from tokenizers import Tokenizer
from torch.overrides import TorchFunctionMode

from vte_models.neural.card import CARD, TOKENIZER, WEIGHTS, Card, damaged, read_card
from vte_models.neural.devices import default_device
from vte_models.neural.network import Network
from vte_models.neural.predictor import Predictor


class _NoRandomWeights(TorchFunctionMode):
    """They take longer to draw than the real ones to load. The "meta" device would import torch's compiler instead."""

    def __torch_function__(self, function: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        return None if getattr(function, "__module__", "") == "torch.nn.init" else function(*args, **kwargs or {})


def write_model(folder: Path, network: Network, tokenizer: Tokenizer, card: Card) -> Card:
    """Fills an existing folder, and returns the card with its version. The card goes last, as the mark of a whole."""
    save_file({name: weights.contiguous() for name, weights in network.state_dict().items()}, folder / WEIGHTS)
    tokenizer.save(str(folder / TOKENIZER), pretty=False)
    digest = hashlib.sha256(msgspec.json.encode([card.design, card.combination]))
    for name in (WEIGHTS, TOKENIZER):
        digest.update((folder / name).read_bytes())
    card = msgspec.structs.replace(card, version=digest.hexdigest()[:12])
    (folder / CARD).write_bytes(msgspec.json.format(msgspec.json.encode(card)))
    return card


def load_network(folder: Path) -> Network:
    design = read_card(folder).design
    with _NoRandomWeights():
        network = Network(design)
    try:
        network.load_state_dict(load_file(folder / WEIGHTS), assign=True)
    except (SafetensorError, RuntimeError):
        raise damaged(folder, f"{WEIGHTS} is cut short or belongs to another model") from None
    return network


def load_predictor(
    folder: Path, device: str | None = None, threads: int | None = None, reuse: bool = True
) -> Predictor:
    """`threads` limits torch in this whole process; give 1 where each core has a process of its own."""
    if threads:
        torch.set_num_threads(threads)
    return Predictor(load_network(folder), device or default_device(), reuse)
