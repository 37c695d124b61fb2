"""Raw text to labels with the network, beside the best plain use of `transformers` with the same encoder.

    python -m benchmarks.network_speed --model FOLDER --reports FILE.jsonl
    python -m benchmarks.network_speed --vocab vocab.txt --count 100000

The second form needs `vte_models` alone: it builds a random BERT-base on the vocabulary, and generates CTPA reports.
"""

import argparse
import json
import statistics
import tempfile
import time
from collections.abc import Callable
from datetime import UTC, datetime
from functools import partial
from pathlib import Path

import numpy as np
import torch
from tokenizers import Tokenizer
from transformers import BertConfig, BertForSequenceClassification, BertModel, BertTokenizer

from vte_models import Labeller
from vte_models.fictional import generate
from vte_models.labeller import CHUNK, ModelLabeller
from vte_models.neural.card import TOKENIZER, Card, Data
from vte_models.neural.design import Design, default_stems
from vte_models.neural.folder import load_network, write_model
from vte_models.neural.network import Network
from vte_models.neural.packing import TokenBatch, batches_within
from vte_models.neural.predictor import Predictor
from vte_models.neural.units import TOKEN_BYTES, Units
from vte_models.training.pretrained import convert
from vte_models.training.radiology_words import add_radiology_words

BASELINE_BATCHES = {"cpu": (2, 8), "cuda": (128, 512)}


def random_bert_base(folder: Path, vocab: Path) -> None:
    torch.manual_seed(0)
    tokens = {token: number for number, token in enumerate(vocab.read_text(encoding="utf-8").splitlines())}
    bert = BertModel(BertConfig(vocab_size=len(tokens)))
    tokenizer = add_radiology_words(bert, BertTokenizer(vocab=tokens).backend_tokenizer)
    encoder, shape = convert(bert)
    design = Design(encoder=shape, stems=default_stems())
    data = Data(source="starter", train=0, validation=0, test=0)
    card = Card(trained_at=datetime.now(UTC), encoder="random BERT-base", data=data, design=design)
    write_model(folder, Network(design, encoder), tokenizer, card)


def seconds(work: Callable[[], object], repeats: int) -> float:
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        if torch.cuda.is_available():
            torch.cuda.synchronize()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


@torch.inference_mode()
def plain_labels(model: torch.nn.Module, tokenizer: Tokenizer, texts: list[str], batch_size: int) -> list[int]:
    """Whole reports, tokenised on all cores, sorted by length, and with no wait for the device until the end."""
    encoded = sorted((each.ids for each in tokenizer.encode_batch_fast(texts)), key=len)
    device, results = next(model.parameters()).device, []
    for start in range(0, len(encoded), batch_size):
        batch = encoded[start : start + batch_size]
        padded = np.zeros((len(batch), len(batch[-1])), np.int64)
        for row, ids in zip(padded, batch, strict=True):
            row[: len(ids)] = ids
        sent = torch.from_numpy(padded).to(device, non_blocking=True)
        results.append(model(input_ids=sent, attention_mask=sent != 0).logits.argmax(1))
    return torch.cat(results).tolist()


def baseline_seconds(labeller: ModelLabeller, texts: list[str], precision: torch.dtype, repeats: int) -> float:
    """It gets our encoder's shape and our tokenizer, whose radiology words shorten its input too."""
    shape, device = labeller.card.design.encoder, labeller.predictor.device
    config = BertConfig(
        vocab_size=shape.vocabulary_size,
        num_hidden_layers=shape.layers,
        hidden_size=shape.width,
        num_attention_heads=shape.attention_heads,
        intermediate_size=shape.inner_width,
    )
    model = torch.nn.Module.to(BertForSequenceClassification(config), device, precision).eval()
    tokenizer = Tokenizer.from_file(str(labeller.folder / TOKENIZER))
    tokenizer.enable_truncation(512)
    runs = [partial(plain_labels, model, tokenizer, texts, size) for size in BASELINE_BATCHES[device.type]]
    plain_labels(model, tokenizer, texts[:16], 8)
    return min(seconds(run, repeats) for run in runs)


@torch.inference_mode()
def encoder_rates(predictor: Predictor, reports: list[Units], repeats: int) -> tuple[float, float]:
    """Operations a second of the encoder's linear layers on these units, and of one large matrix product."""
    encoder, device, batches, tokens = predictor.network.encoder, predictor.device, [], 0
    for start in range(0, len(reports), CHUNK):
        units = sorted((unit for report in reports[start : start + CHUNK] for unit in report.tokens), key=len)
        lengths = [len(unit) // TOKEN_BYTES for unit in units]
        batches += [TokenBatch.of(units[part], device) for part in batches_within(lengths, predictor.token_budget)]
        tokens += sum(lengths)
    linear = [module.weight for module in encoder.modules() if isinstance(module, torch.nn.Linear)]
    ours = 2 * tokens * sum(map(torch.numel, linear)) / seconds(lambda: [len(encoder(b)) for b in batches], repeats)
    side = 8192 if device.type == "cuda" else 2048
    left, right = torch.randn(2, side, side, device=device).to(linear[0].dtype)
    return ours, 10 * 2 * side**3 / min(seconds(lambda: [len(left @ right) for _ in range(10)], 1) for _ in range(3))


def largest_differences(labeller: ModelLabeller, reports: list[Units]) -> tuple[float, float]:
    """Of any probability: from float32's, and from that of the same report read alone."""
    exact = Predictor(load_network(labeller.folder), str(labeller.predictor.device), precision=torch.float32)
    together = labeller.predictor.predict(reports)
    alone = [labeller.predictor.predict([report])[0] for report in reports]
    ours, *others = (np.array([each.values for each in run]) for run in (together, exact.predict(reports), alone))
    return float(abs(ours - others[0]).max()), float(abs(ours - others[1]).max())


def measure(folder: Path, texts: list[str], warm_up: list[str], repeats: int, float32: bool) -> None:
    def loaded(reuse: bool) -> ModelLabeller:
        labeller = Labeller.load(folder, reuse=reuse)
        if float32:
            labeller.predictor = Predictor(load_network(folder), "cpu", reuse, torch.float32)
        labeller.label(warm_up)
        return labeller

    labeller = loaded(reuse=False)
    device, precision = labeller.predictor.device, labeller.predictor.network.encoder.state_dict()
    dtype = precision["layers.0.qkv.weight"].dtype
    reports = [report.units for report in labeller.prepare(texts)]
    units = [unit for report in reports for unit in report.tokens]
    whole = sum(min(len(each), 512) for each in labeller.cutter.tokenizer.encode_batch_fast(texts))
    hardware = torch.cuda.get_device_name(device) if device.type == "cuda" else f"{torch.get_num_threads()} CPU threads"
    print(f"{hardware}, {dtype}, {labeller.card.design.encoder.layers} layers")
    print(f"{len(texts):,} reports of {statistics.mean(len(text.split()) for text in texts):.0f} words on average")
    print(f"The net takes {sum(report.size for report in reports) / whole:.0%} of the baseline's tokens")
    print(f"Repeated sentences: {1 - len(set(units)) / len(units):.0%} of those read")

    times = {"ours, reuse off": seconds(lambda: labeller.label(texts), repeats)}
    # A labeller is timed once with reuse, or it would have seen every sentence before.
    times["ours, reuse on"] = seconds(partial(loaded(reuse=True).label, texts), 1)
    times["plain transformers"] = baseline = baseline_seconds(labeller, texts, dtype, repeats)
    for name, taken in times.items():
        print(f"{name:20}{len(texts) / taken:10,.1f} reports/s{baseline / taken:7.2f} x")
    ours, peak = encoder_rates(labeller.predictor, reports[: 20 * CHUNK], repeats)
    print(f"Encoder alone: {ours / 1e12:.3g} TFLOP/s, {ours / peak:.0%} of the matrix rate of {peak / 1e12:.3g}")
    if not float32:
        exact, alone = largest_differences(labeller, reports[:200])
        print(f"Largest difference in a probability: {exact:.4f} from float32, {alone:.4f} from the report read alone")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    encoder = parser.add_mutually_exclusive_group(required=True)
    encoder.add_argument("--model", type=Path, help="a trained model's folder")
    encoder.add_argument("--vocab", type=Path, help="a BERT vocab.txt, for a random BERT-base")
    parser.add_argument("--reports", type=Path, help="JSON Lines with a text field; by default, generated CTPAs")
    parser.add_argument("--count", type=int, default=200, help="how many reports to generate")
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--float32", action="store_true", help="time a CPU as if it had no bfloat16")
    options = parser.parse_args()
    if options.reports:
        rows = [json.loads(line) for line in options.reports.read_bytes().splitlines()]
    else:
        rows = list(generate(options.count, seed=1, mix="ctpa"))
    warm_up = [row["text"] for row in generate(max(len(rows) // 4, 20), seed=2, mix="vte")]
    with tempfile.TemporaryDirectory() as scratch:
        if options.vocab:
            random_bert_base(Path(scratch), options.vocab)
        measure(
            options.model or Path(scratch), [row["text"] for row in rows], warm_up, options.repeats, options.float32
        )


if __name__ == "__main__":
    main()
