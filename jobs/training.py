"""Runs a training for `vte train`: finds the labels, keeps the model, and decides whether it goes into use."""

import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from jobs import models
from jobs.cards import announce, print_card
from jobs.files import read_labelled
from jobs.progress import progress, say
from jobs.settings import Settings
from vte_models.errors import VteError
from vte_models.neural.card import Card, Source, read_card
from vte_models.neural.devices import share_cores
from vte_models.rows import Row
from vte_models.training.settings import TrainingSettings


def train_model(
    settings: Settings,
    training: TrainingSettings,
    file: Path | None = None,
    reviewed: bool = False,
    use: bool | None = None,
    out: Path | None = None,
) -> None:
    if out and (out.exists() or not out.parent.is_dir()):
        raise VteError(f"--out must name a new folder inside one that exists, and {out} is not that.")
    source: Source = "file" if file else "reviewed" if reviewed else "starter"
    rows = read_labelled(file) if file else _reviewed(settings) if reviewed else None

    def train_into(folder: Path) -> Card:
        share_cores()
        from vte_models.training.train import train

        return train(folder, rows, source, training, settings.vocabulary, track, say)

    if out:
        with tempfile.TemporaryDirectory(dir=out.parent, prefix=".vte-") as draft:
            card = train_into(Path(draft))
            Path(draft).rename(out)
        print_card(card, out)
        return
    with models.draft_folder(settings) as folder:
        card = train_into(folder)
        models.keep(settings, folder)
    print_card(card, models.model_folder(settings, card.version))
    if use or (use is None and not _is_step_back(settings, card)):
        announce(models.put_in_use(settings, card.version))
    else:
        why = "" if use is False else ", since the model in use has shown more on your own labels"
        print(f"It was not put in use{why}. `vte model use {card.version}` does that.")


def track(steps: Sequence[Any], description: str) -> Iterator[Any]:
    with progress(description, len(steps)) as advance:
        for step in steps:
            yield step
            advance(1)


def _reviewed(settings: Settings) -> list[Row]:
    from jobs.warehouse.reviews import reviewed_reports

    if rows := list(reviewed_reports(settings)):
        return rows
    raise VteError("The warehouse holds no review of a current report. Run `vte review export`, or give a file.")


def _is_step_back(settings: Settings, new: Card) -> bool:
    try:
        old = read_card(models.require_model(settings).folder)
    except VteError:  # nothing usable is in use
        return False
    return (
        (new.is_starter and not old.is_starter)
        or old.combination.overrule_pe > new.combination.overrule_pe
        or old.combination.overrule_dvt > new.combination.overrule_dvt
    )
