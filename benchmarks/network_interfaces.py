"""Wall time and peak memory of each way to reach the model, from a cold process, on small inputs and large ones.

    python -m benchmarks.network_interfaces [WORD...]

It uses the model in use. The reports are generated; a WORD keeps only the cases whose name holds it.
"""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import msgspec

from jobs.models import require_model
from jobs.settings import load_settings
from vte_models.fictional import generate

VTE = str(Path(sys.executable).with_name("vte"))
SEED = 77
# Prints the seconds of the part that is timed, which leaves out reading the file.
PYTHON = """
import json, sys, time
texts = [json.loads(line)["text"] for line in open(sys.argv[1], "rb")]
start = time.perf_counter()
from vte_models import Labeller
labeller = {labeller}
{work}
print(time.perf_counter() - start)
"""


def cases(model: Path) -> Iterator[tuple[str, int, list[str]]]:
    """Each case's name, its number of reports, and its command, in which FILE stands for them."""
    yield "vte model list", 0, [VTE, "model", "list"]
    yield "vte model use", 0, [VTE, "model", "use", str(model)]
    yield "vte explain, of clot", 0, [VTE, "explain", "Acute embolus in the right lower lobe artery."]
    yield "vte explain, of a fracture", 0, [VTE, "explain", "Fracture of the left wrist."]
    for count in (1, 10, 5_000):
        yield "vte label", count, [VTE, "label", "FILE", "--out", "labels.csv"]
    for count in (200, 20_000):
        yield "vte evaluate --rules-only", count, [VTE, "evaluate", "FILE", "--rules-only"]
    for count in (200, 5_000):
        yield "vte evaluate with a model", count, [VTE, "evaluate", "FILE"]
    for name, labeller, many, singly in (
        ("Labeller()", "Labeller()", 100_000, 10_000),
        ("Labeller.load", f"Labeller.load({str(model)!r})", 5_000, 500),
    ):
        for manner, work, count in (
            ("first call", "labeller.label(texts)", 1),
            ("one at a time", "for text in texts: labeller.label([text])", singly),
            ("one list", "labeller.label(texts)", many),
        ):
            script = PYTHON.format(labeller=labeller, work=work)
            yield f"{name}, {manner}", count, [sys.executable, "-c", script, "FILE"]


def main(words: list[str]) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        for name, count, command in cases(require_model(load_settings()).folder):
            if words and not any(word in f"{name} {count}." for word in words):
                continue
            file = Path(scratch, f"{count}.jsonl")
            if not file.exists():
                with file.open("wb") as lines:
                    lines.writelines(msgspec.json.encode(row) + b"\n" for row in generate(count, SEED))
            start = time.perf_counter()
            command = [str(file) if part == "FILE" else part for part in command]
            process = subprocess.Popen(command, cwd=scratch, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
            printed = process.stdout.read().decode() if process.stdout else ""
            _, status, usage = os.wait4(process.pid, 0)
            if status:
                sys.exit(printed)
            taken = time.perf_counter() - start if command[0] == VTE else float(printed)
            print(f"{name:32}{count or '':>8}{taken:8.2f} s{usage.ru_maxrss / 1024:7.0f} MB", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
