"""Encoders as they are published, and as they arrive after a careless copy."""

import json
import os
import shutil
import socket

import pytest
import torch
from transformers import BertConfig, BertForPreTraining

from tests.tiny_model import TOKENS
from vte_models.errors import VteError
from vte_models.training import pretrained
from vte_models.training.pretrained import EncoderUnavailable, choose_encoders, fetch
from vte_models.training.radiology_words import add_radiology_words

CASED = [*TOKENS, "No"]
SIZES = {"hidden_size": 32, "num_attention_heads": 2, "intermediate_size": 64, "num_hidden_layers": 2}


@pytest.fixture
def clinical(tmp_path):
    """Bio_ClinicalBERT's three files: a pickle of 2019 with the pretraining heads, a cased vocabulary, and sizes."""
    folder, config = tmp_path / "clinical", SIZES | {"vocab_size": len(CASED)}
    folder.mkdir()
    weights = BertForPreTraining(BertConfig(**config)).state_dict()
    torch.save(weights, folder / "pytorch_model.bin", _use_new_zipfile_serialization=False)
    (folder / "config.json").write_text(json.dumps(config))
    (folder / "vocab.txt").write_text("\n".join(CASED) + "\n")
    return folder


@pytest.fixture
def labelled(tmp_path):
    rows = [f"r{number},{'Acute' if number % 2 else 'No'} embolism {number}.,{number % 2}" for number in range(30)]
    (tmp_path / "site.csv").write_text("\n".join(["report_id,text,pe_present", *rows]))
    return tmp_path / "site.csv"


def test_the_clinical_layout_gives_its_own_weights_and_keeps_its_case(clinical):
    bert, tokenizer = fetch(str(clinical), layers=1)
    stored = torch.load(clinical / "pytorch_model.bin")
    assert all(weights.equal(stored[f"bert.{name}"]) for name, weights in bert.state_dict().items())
    assert tokenizer.encode("No thrombus.").tokens == ["[CLS]", "No", "thrombus", ".", "[SEP]"]
    assert add_radiology_words(bert, tokenizer).encode("NO POPLITEAL").tokens == ["[CLS]", "no", "popliteal", "[SEP]"]


def test_an_uncased_vocabulary_reads_capitals_as_lower_case(clinical):
    (clinical / "vocab.txt").write_text("\n".join(TOKENS))
    assert fetch(str(clinical), layers=1)[1].encode("No").tokens == ["[CLS]", "no", "[SEP]"]


def test_a_folder_trains_with_no_network(clinical, labelled, tmp_path, vte_here, monkeypatch):
    asked = []
    monkeypatch.setattr(socket, "getaddrinfo", lambda host, *_, **__: asked.append(host))
    result = vte_here("train", labelled, "--encoder", clinical, "--fictional-tokens", 0, "--out", tmp_path / "model")
    assert (result.returncode, asked) == (0, [])


@pytest.mark.parametrize("refusal", [socket.gaierror, RuntimeError])
def test_the_default_encoder_comes_from_the_cache_at_once_with_no_network(clinical, tmp_path, monkeypatch, refusal):
    def refuse(*_, **__):
        asked.append(True)
        raise refusal

    asked, commit = [], "a" * 40
    cached = tmp_path / "hub" / "models--emilyalsentzer--Bio_ClinicalBERT"
    shutil.copytree(clinical, cached / "snapshots" / commit)
    (cached / "refs").mkdir()
    (cached / "refs" / "main").write_text(commit)
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(cached.parent))
    monkeypatch.setattr(socket, "getaddrinfo", refuse)
    assert choose_encoders([], print) == (["emilyalsentzer/Bio_ClinicalBERT"], [])
    assert len(asked) < 5, "it retried"


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda folder: (folder / "vocab.txt").unlink(), "vocab.txt is missing"),
        (lambda folder: (folder / "vocab.txt").write_text("\n".join([*CASED, "more"])), "another model"),
        (lambda folder: torch.save({"other": torch.ones(1)}, folder / "pytorch_model.bin"), "weights are missing"),
        (lambda folder: os.truncate(folder / "pytorch_model.bin", 20_000), "cannot be read"),
        (lambda folder: os.truncate(folder / "pytorch_model.bin", 0), "cannot be read"),
        (lambda folder: (folder / "pytorch_model.bin").write_text("version of a Git LFS pointer"), "cannot be read"),
        (lambda folder: (folder / "model.safetensors").write_text("version of a Git LFS pointer"), "cannot be read"),
        (lambda folder: (folder / "config.json").write_text('{"model_type": "gpt2"}'), "not a standard BERT"),
        (lambda folder: (folder / "config.json").unlink(), "--encoder"),
        (shutil.rmtree, "--encoder"),
    ],
)
def test_a_spoilt_folder_is_refused_with_the_cause(clinical, spoil, cause):
    spoil(clinical)
    with pytest.raises(VteError, match=cause):
        fetch(str(clinical), layers=1)


def test_only_a_default_encoder_gives_way_to_the_next(clinical, tmp_path, monkeypatch):
    absent, present, said = str(tmp_path / "absent"), str(clinical), []
    monkeypatch.setattr(pretrained, "DEFAULT_ENCODERS", (absent, present))
    assert choose_encoders([], said.append) == ([present], [absent])
    assert absent in said[0]
    with pytest.raises(EncoderUnavailable, match="absent"):
        choose_encoders([absent, present], said.append)
