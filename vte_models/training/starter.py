"""The fictional teaching material: all that the starter learns from, and the grounding of a site's model."""

import json
from collections.abc import Callable, Iterable, Iterator
from importlib.resources import files
from itertools import count
from typing import NamedTuple

from vte_models.fictional import generate
from vte_models.neural.units import UnitCutter
from vte_models.rows import Row
from vte_models.training.examples import Example
from vte_models.training.practice import practice_examples
from vte_models.training.settings import TrainingSettings
from vte_models.training.splits import Splits

GENERATED_SHARE = 0.35


class Material(NamedTuple):
    repeated: list[Example]  # read in every epoch
    once: list[Example]  # made on demand, so none need be read twice


def written_reports() -> list[Row]:
    """The model-written, model-labelled reports that ship with the product."""
    folder = files("vte_models.fictional") / "written"
    stored = sorted((file for file in folder.iterdir() if file.name.endswith(".jsonl")), key=lambda file: file.name)
    return [json.loads(line) for file in stored for line in file.read_bytes().splitlines()]


def fictional_examples(
    cutter: UnitCutter, examples: Callable[[list[Row]], list[Example]], splits: Splits, settings: TrainingSettings
) -> Material:
    if not settings.fictional_tokens:
        return Material([], [])
    # A report that is in a split already must not come back as training material.
    taken = {row["text"] for split in splits for row in split}

    def unseen(rows: Iterable[Row]) -> list[Example]:
        return examples([row for row in rows if row["text"] not in taken])

    def generated() -> Iterator[Example]:
        for batch in count(settings.seed * 1000):
            yield from unseen(generate(100, batch, mix="training", prevalence=0.5))

    once = _within(generated(), GENERATED_SHARE * settings.fictional_tokens)
    once += _within(practice_examples(cutter, settings.seed), (1 - GENERATED_SHARE) * settings.fictional_tokens)
    return Material(unseen(written_reports()), once)


def _within(supply: Iterator[Example], tokens: float) -> list[Example]:
    examples = []
    while tokens > 0:
        examples.append(next(supply))
        tokens -= examples[-1].units.size
    return examples
