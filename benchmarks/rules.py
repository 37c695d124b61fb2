"""Times the rule engine on one core beside medspaCy, and on ever longer texts.

    python benchmarks/rules.py [LABELLED_FILE]

With no file it uses 1,000 fictional reports. medspaCy is left out where it is not installed.
"""

import argparse
import statistics
import time
from collections.abc import Callable, Iterable
from concurrent.futures import ProcessPoolExecutor
from importlib.util import find_spec
from multiprocessing import get_context
from pathlib import Path

from jobs.files import read_labelled
from vte_models import Labeller
from vte_models.evaluation.metrics import Confusion
from vte_models.evaluation.tasks import TASKS
from vte_models.fictional import generate
from vte_models.rows import Row
from vte_models.text import MAX_CHARACTERS

Presence = tuple[bool, bool]

WARM_UP_SEED = 99
LENGTHS = (MAX_CHARACTERS // 100, MAX_CHARACTERS // 10, MAX_CHARACTERS)


def ours() -> Callable[[list[str]], Iterable[Presence]]:
    labeller = Labeller(threads=1)
    return lambda texts: [(bool(each.pe_present), bool(each.dvt_present)) for each in labeller.label(texts)]


def peer() -> Callable[[list[str]], Iterable[Presence]]:
    from medspacy_peer import label

    return label


def sample(
    make: Callable[[], Callable[[list[str]], Iterable[Presence]]], texts: list[str]
) -> tuple[float, list[Presence]]:
    """Warms up on other reports, so that nothing timed has been met before."""
    label = make()
    list(label([report["text"] for report in generate(100, WARM_UP_SEED)]))
    start = time.process_time()
    found = list(label(texts))
    return time.process_time() - start, found


def f1(rows: list[Row], found: list[Presence], position: int, task: str) -> str:
    truth = TASKS[task].truth(rows)
    counts = Confusion.of(truth.values(), (found[index][position] for index in truth))
    score = f"{counts.f1.value:.3f}" if counts.f1 else "-"
    return f"{task.upper()} F1 {score} ({counts.tp} found, {counts.fn} missed, {counts.fp} false)"


def compare(rows: list[Row], samples: int) -> None:
    texts = [row["text"] for row in rows]
    print(f"{len(texts):,} reports of {statistics.mean(map(len, texts)):,.0f} characters, from the text alone")
    readers = {"rules": ours, "medspaCy": peer} if find_spec("medspacy") else {"rules": ours}
    # Each sample has a fresh process, which no cache survives.
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool:
        for name, make in readers.items():
            runs = [pool.submit(sample, make, texts).result() for _ in range(samples)]
            rate, found = len(texts) / statistics.median(seconds for seconds, _ in runs), runs[0][1]
            print(f"{name:9} {rate:8,.0f} reports/s  {f1(rows, found, 0, 'pe')}  {f1(rows, found, 1, 'dvt')}")
    if "medspaCy" not in readers:
        print("medspaCy is not installed.")


def long_texts() -> dict[str, str]:
    """Ordinary reports, and the shapes that would expose quadratic work."""
    reports = "\n\n".join(report["text"] for report in generate(2000, mix="vte", prevalence=0.5))
    units = {
        "one endless sentence": " ".join(reports.replace(".", ",").replace(":", ",").split()),
        "a list of vessels": "thrombus in the left femoral, popliteal and tibial veins of the ",
        "negations": "no embolus but ",
        "headings": "Right:\nclot\n",
        "spaces": "embolus" + " " * MAX_CHARACTERS,
        "one word": "thromb",
        "markup": "<p>embolus<br>&amp;<b>",
    }
    return {"reports": reports} | {name: unit * (MAX_CHARACTERS // len(unit) + 1) for name, unit in units.items()}


def growth() -> None:
    print(f"\nMicroseconds a character, which is level where time is linear\n{'characters':22}", end="")
    print(*(f"{length:10,}" for length in LENGTHS))
    for name, text in long_texts().items():
        costs = [sample(ours, [text[:length]])[0] / length for length in LENGTHS]
        print(f"{name:22}", *(f"{cost * 1e6:10.3f}" for cost in costs))
    print(f"Over the limit: rejected in {sample(ours, ['x' * 100 * MAX_CHARACTERS])[0] * 1000:.3f} ms")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("file", nargs="?", type=Path)
    parser.add_argument("--samples", type=int, default=3)
    arguments = parser.parse_args()
    compare(read_labelled(arguments.file) if arguments.file else list(generate(1000)), arguments.samples)
    growth()


if __name__ == "__main__":
    main()
