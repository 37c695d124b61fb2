"""The shape of a network, as its model folder records it."""

from pathlib import Path
from typing import Literal

from msgspec import Struct

Form = Literal["sentences", "report"]
Head = Literal["bilstm", "lstm", "linear"]


class EncoderShape(Struct, frozen=True, kw_only=True):
    """The sizes of a BERT encoder. The defaults are those of BERT-base."""

    vocabulary_size: int
    layers: int = 12
    width: int = 768
    attention_heads: int = 12
    inner_width: int = 3072
    positions: int = 512
    norm_epsilon: float = 1e-12


class Design(Struct, frozen=True, kw_only=True):
    """What the network reads, and with what.

    The form "sentences" makes a unit of each sentence that holds one of `stems`, and pools its tokens. The form
    "report" is that of Deng 2023: the whole report is the one unit, and its [CLS] token stands for it.
    """

    encoder: EncoderShape
    form: Form = "sentences"
    head: Head = "bilstm"
    hidden_size: int = 256
    stems: tuple[str, ...] = ()
    ct_tokens: int = 512
    ultrasound_tokens: int = 170


def default_stems() -> tuple[str, ...]:
    """The net that a new model is given. A trained model keeps its own, so later edits cannot change its reading."""
    lines = Path(__file__).with_name("net.txt").read_text(encoding="utf-8").splitlines()
    return tuple(stem.replace("_", " ") for line in lines if not line.startswith("#") for stem in line.split())
