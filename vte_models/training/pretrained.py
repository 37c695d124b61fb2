"""Fetches a published BERT and converts it for our encoder. Only training needs `transformers` or a network."""

import json
import re
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from pickle import UnpicklingError
from typing import Any

import torch
from huggingface_hub import snapshot_download
from safetensors import SafetensorError
from tokenizers import Tokenizer
from transformers import BertConfig, BertModel, BertTokenizer
from transformers.utils import logging

from vte_models.errors import VteError
from vte_models.neural.design import EncoderShape
from vte_models.neural.encoder import Encoder
from vte_models.training.settings import DEFAULT_ENCODERS

_SMALL_FILES = ("config.json", "vocab.txt", "tokenizer*.json", "special_tokens_map.json", "added_tokens.json")
_LAYER_NAMES = {
    "mix": "attention.output.dense",
    "attention_norm": "attention.output.LayerNorm",
    "widen": "intermediate.dense",
    "narrow": "output.dense",
    "output_norm": "output.LayerNorm",
}


class EncoderUnavailable(VteError):
    def __init__(self, name: str) -> None:
        super().__init__(
            f"Could not get the encoder {name}: it is not a folder that holds a model, not in the Hugging Face cache, "
            "and could not be downloaded. Check the name, or download it on a machine that reaches the hub and give "
            "its folder with --encoder."
        )


def choose_encoders(named: Sequence[str], say: Callable[[str], None]) -> tuple[list[str], list[str]]:
    """The encoders to train on, and the preferred ones that could not be had. A bad one fails before any training."""
    for name in named:
        fetch(name, layers=0)
    if named:
        return list(dict.fromkeys(named)), []
    for rank, name in enumerate(DEFAULT_ENCODERS):
        try:
            fetch(name, layers=0)
        except EncoderUnavailable:
            continue
        unavailable = list(DEFAULT_ENCODERS[:rank])
        if unavailable:
            say(f"{', '.join(unavailable)} could not be had. Using {name}, which has read no clinical text.")
        return [name], unavailable
    raise EncoderUnavailable(" or ".join(DEFAULT_ENCODERS))


def fetch(name: str, layers: int) -> tuple[Any, Tokenizer]:
    """The `BertModel` cut to its lowest `layers`, and its tokenizer."""
    logging.set_verbosity_error()  # it would list every weight of the layers that we leave out
    logging.disable_progress_bar()
    try:
        folder = Path(name) if Path(name).is_dir() else _download(name)
        config = _config(name, folder, layers)
        loaded: Any = BertModel.from_pretrained(
            folder, config=config, add_pooling_layer=False, dtype=torch.float32, output_loading_info=True
        )
        tokenizer = BertTokenizer.from_pretrained(folder).backend_tokenizer
    except (OSError, ValueError):
        raise EncoderUnavailable(name) from None
    except (SafetensorError, UnpicklingError, EOFError, RuntimeError):
        raise _incomplete(name, "its weights cannot be read") from None
    bert, loading = loaded
    # Where files lack something, transformers makes it up: random weights, or a vocabulary of five tokens.
    if loading["missing_keys"]:
        raise _incomplete(name, "some of BERT's weights are missing")
    if not config.vocab_size // 2 < tokenizer.get_vocab_size() <= config.vocab_size:
        raise _incomplete(name, "its vocab.txt is missing, or belongs to another model")
    # With no tokenizer_config.json transformers lowers the case, although Bio_ClinicalBERT was taught with capitals.
    tokenizer.normalizer.lowercase = not any(re.match("[A-Z]", token) for token in tokenizer.get_vocab())
    tokenizer.no_truncation()
    tokenizer.no_padding()
    return bert, tokenizer


def _download(name: str) -> Path:
    """Given a name, transformers would retry for minutes with no network, and fetch pickled weights twice."""
    for weights in ("model*.safetensors*", "pytorch_model*.bin*"):
        download = partial(snapshot_download, name, allow_patterns=[weights, *_SMALL_FILES])
        try:
            folder = Path(str(download()))
        except Exception:  # such as a proxy's refusal, after which the hub's client would not look in its cache
            folder = Path(str(download(local_files_only=True)))
        if any(folder.glob(weights)):
            break
    return folder


def _config(name: str, folder: Path, layers: int) -> BertConfig:
    stored = json.loads((folder / "config.json").read_bytes())
    # The earliest BERTs name no model type.
    if stored.get("model_type", "bert") == "bert" and stored.get("position_embedding_type", "absolute") == "absolute":
        config = BertConfig.from_dict(stored)
        if config.hidden_act == "gelu" and config.max_position_embeddings >= 512:
            config.num_hidden_layers = min(layers, config.num_hidden_layers)
            return config
    raise VteError(f"The encoder {name} is not a standard BERT. Choose one that is, such as Bio_ClinicalBERT.")


def _incomplete(name: str, fault: str) -> VteError:
    return VteError(f"The encoder {name} is not whole: {fault}. Download it again with `hf download`.")


def convert(bert: Any) -> tuple[Encoder, EncoderShape]:
    config, theirs = bert.config, bert.state_dict()
    shape = EncoderShape(
        vocabulary_size=len(theirs["embeddings.word_embeddings.weight"]),
        layers=config.num_hidden_layers,
        width=config.hidden_size,
        attention_heads=config.num_attention_heads,
        inner_width=config.intermediate_size,
        positions=config.max_position_embeddings,
        norm_epsilon=config.layer_norm_eps,
    )
    # Every token is of the first type, so that embedding folds into the positions.
    first_type = theirs["embeddings.token_type_embeddings.weight"][0]
    ours = {
        "words.weight": theirs["embeddings.word_embeddings.weight"],
        "positions.weight": theirs["embeddings.position_embeddings.weight"] + first_type,
    }
    for kind in ("weight", "bias"):
        ours[f"norm.{kind}"] = theirs[f"embeddings.LayerNorm.{kind}"]
        for number in range(shape.layers):
            source, target = f"encoder.layer.{number}", f"layers.{number}"
            projections = [theirs[f"{source}.attention.self.{part}.{kind}"] for part in ("query", "key", "value")]
            ours[f"{target}.qkv.{kind}"] = torch.cat(projections)
            ours |= {f"{target}.{new}.{kind}": theirs[f"{source}.{old}.{kind}"] for new, old in _LAYER_NAMES.items()}
    encoder = Encoder(shape)
    encoder.load_state_dict(ours)
    return encoder, shape
