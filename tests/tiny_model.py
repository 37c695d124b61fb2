"""A tiny random BERT and a model folder built on it, so that tests download nothing and train in seconds."""

import string
from datetime import UTC, datetime
from pathlib import Path

from tokenizers.implementations import BertWordPieceTokenizer

from vte_models.neural.card import Card, Combination, Data
from vte_models.neural.design import Design, EncoderShape, default_stems
from vte_models.neural.prediction import HEADS

WORDS = "no is there in the of and right left pulmonary artery vein acute embolism thrombus filling defect seen"
LETTERS = string.ascii_lowercase + string.digits
TOKENS = [
    *["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]"],
    *WORDS.split(),
    *LETTERS + string.punctuation,
    *[f"##{letter}" for letter in LETTERS],
]
VOCABULARY = {token: number for number, token in enumerate(TOKENS)}


def build_tiny_model(folder: Path, seed: int = 0, **combination) -> Path:
    import torch

    from vte_models.neural.folder import write_model
    from vte_models.neural.network import Network

    torch.manual_seed(seed)
    shape = EncoderShape(vocabulary_size=len(TOKENS), layers=1, width=32, attention_heads=2, inner_width=64)
    design = Design(encoder=shape, hidden_size=16, stems=default_stems())
    card = Card(
        trained_at=datetime.now(UTC),
        encoder="tiny-random-bert",
        data=Data(source="file" if combination else "starter", train=0, validation=0, test=0),
        combination=Combination(taught=(*HEADS, "pe_present", "dvt_present"), **combination),
        design=design,
    )
    folder.mkdir(parents=True, exist_ok=True)
    write_model(folder, Network(design), BertWordPieceTokenizer(VOCABULARY), card)
    return folder


def build_tiny_encoder(folder: Path, seed: int = 0, layers: int = 2) -> Path:
    """What `vte train --encoder FOLDER` takes."""
    import torch
    from transformers import BertConfig, BertModel, BertTokenizer

    torch.manual_seed(seed)
    sizes = {"hidden_size": 32, "num_attention_heads": 2, "intermediate_size": 64, "initializer_range": 0.2}
    BertModel(BertConfig(vocab_size=len(TOKENS), num_hidden_layers=layers, **sizes)).save_pretrained(folder)
    BertTokenizer(vocab=VOCABULARY).save_pretrained(folder)
    return folder
