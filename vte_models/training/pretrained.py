"""Fetches a published BERT and converts it for our encoder. Only training needs `transformers` or a network."""

from collections.abc import Sequence
from typing import Any

import torch
from tokenizers import Tokenizer
from transformers import AutoConfig, AutoTokenizer, BertModel
from transformers.utils import logging

from vte_models.errors import VteError
from vte_models.neural.design import EncoderShape
from vte_models.neural.encoder import Encoder

_LAYER_NAMES = {
    "mix": "attention.output.dense",
    "attention_norm": "attention.output.LayerNorm",
    "widen": "intermediate.dense",
    "narrow": "output.dense",
    "output_norm": "output.LayerNorm",
}


class EncoderUnavailable(VteError):
    def __init__(self, names: Sequence[str]) -> None:
        super().__init__(
            f"Could not get the encoder {' or '.join(names)}: it is not a folder that holds a model, not in the "
            "Hugging Face cache, and could not be downloaded. Check the name, or download it on a machine that "
            "reaches the hub and give its folder with --encoder."
        )


def first_available(names: Sequence[str]) -> str:
    for name in names:
        try:
            fetch(name, layers=0)
        except EncoderUnavailable:
            continue
        return name
    raise EncoderUnavailable(names)


def fetch(name: str, layers: int) -> tuple[Any, Tokenizer]:
    """The `BertModel` cut to its lowest `layers`, and its tokenizer."""
    logging.set_verbosity_error()  # it would list every weight of the layers that we leave out
    logging.disable_progress_bar()
    try:
        config = AutoConfig.from_pretrained(name)
        if config.model_type != "bert" or config.hidden_act != "gelu" or config.max_position_embeddings < 512:
            raise VteError(f"The encoder {name} is not a standard BERT. Choose one that is, such as Bio_ClinicalBERT.")
        config.num_hidden_layers = min(layers, config.num_hidden_layers)
        bert = BertModel.from_pretrained(name, config=config, add_pooling_layer=False, dtype=torch.float32)
        tokenizer = AutoTokenizer.from_pretrained(name).backend_tokenizer
    except (OSError, ValueError):
        raise EncoderUnavailable([name]) from None
    tokenizer.no_truncation()
    tokenizer.no_padding()
    return bert, tokenizer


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
