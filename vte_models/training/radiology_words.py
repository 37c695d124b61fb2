"""Gives BERT a token for each radiology word that it would break into pieces.

"Popliteal" is four pieces to BERT, none of which suggests a vein. As one token it costs a quarter as much to read. It
starts near the other words of its kind, so what the network learns about one deep vein holds for all of them.
"""

import json
import tomllib
from pathlib import Path
from typing import Any

import torch
from tokenizers import Tokenizer

_WORDS = Path(__file__).with_name("wording") / "words.toml"
KIND_SHARE = 0.6


def add_radiology_words(bert: Any, tokenizer: Tokenizer) -> Tokenizer:
    """Extends the embeddings of `bert` in place, and returns the tokenizer to match."""
    stored = json.loads(tokenizer.to_str())
    # Many reports are typed in capitals, which a cased vocabulary spells out letter by letter.
    stored["normalizer"] |= {"lowercase": True, "strip_accents": True}
    pieces = Tokenizer.from_str(json.dumps(stored))
    vocabulary, known = stored["model"]["vocab"], bert.embeddings.word_embeddings.weight.detach()
    centre, typical_length = known.mean(0), known.norm(dim=1).median()

    def meaning(words: str) -> torch.Tensor:
        vector = known[pieces.encode(words, add_special_tokens=False).ids].mean(0) - centre
        return vector / vector.norm()

    added: list[torch.Tensor] = []
    for kind in tomllib.loads(_WORDS.read_text(encoding="utf-8")).values():
        shared = meaning(kind["like"]) * KIND_SHARE if "like" in kind else 0
        for word in kind["words"].split():
            if word not in vocabulary:
                vocabulary[word] = len(known) + len(added)
                vector = shared + meaning(word) * (1 - KIND_SHARE)
                added.append(centre + vector / vector.norm() * typical_length)
    bert.embeddings.word_embeddings = torch.nn.Embedding.from_pretrained(torch.cat([known, torch.stack(added)]))
    return Tokenizer.from_str(json.dumps(stored))
