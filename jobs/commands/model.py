"""`vte model`: list the stored models, read a card, change the one in use, roll back."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from jobs.models import ModelRef
    from vte_models.neural.card import Card

app = typer.Typer(help="List the trained models, and choose the one in use.", no_args_is_help=True)

_SOURCES = {"starter": "fictional reports (starter)", "file": "a labelled file", "reviewed": "reviewed labels"}


@app.command("list")
def list_models() -> None:
    """List the stored models, newest first. A star marks the one in use."""
    from jobs import models
    from jobs.progress import warn
    from jobs.settings import load_settings
    from vte_models.errors import VteError
    from vte_models.neural.card import read_card

    settings, cards = load_settings(), []
    for folder in models.stored_folders(settings):
        try:
            cards.append(read_card(folder))
        except VteError as error:
            warn(str(error))
    if not cards:
        print("There is no model yet. Train one with `vte train`.")
        return
    in_use = models.model_in_use(settings)
    print(f"  {'version':14}{'trained (UTC)':18}{'on':29}{'may overrule':14}encoder")
    for card in sorted(cards, key=lambda card: card.trained_at, reverse=True):
        star = "*" if in_use and in_use.version == card.version else " "
        print(
            f"{star} {card.version:14}{card.trained_at:%Y-%m-%d %H:%M}  {_SOURCES[card.data.source]:29}"
            f"{_overrules(card) or 'no':14}{card.encoder}"
        )


@app.command()
def show(version: Annotated[str | None, typer.Argument(help="The model in use, if left out.")] = None) -> None:
    """Print a model's card: its data, encoder and scores, and whether it may overrule the rules."""
    from jobs import models
    from jobs.settings import load_settings
    from vte_models.neural.card import read_card

    settings = load_settings()
    folder = models.model_folder(settings, version) if version else models.require_model(settings).folder
    print_card(read_card(folder), folder)


@app.command()
def use(model: Annotated[str, typer.Argument(help="A stored version, or a model folder to copy in.")]) -> None:
    """Put a model in use. Published labels stay until `vte backfill` renews them."""
    from jobs import models
    from jobs.settings import load_settings

    settings = load_settings()
    if Path(model).is_dir():
        from vte_models import Labeller

        Labeller.load(model, device="cpu").label([])  # a damaged copy must fail now, and not in tonight's run
        announce(models.install(settings, Path(model)))
    else:
        announce(models.put_in_use(settings, model))


@app.command()
def rollback() -> None:
    """Return to the model that was in use before this one."""
    from jobs import models
    from jobs.settings import load_settings

    announce(models.roll_back(load_settings()))


def announce(model: "ModelRef") -> None:
    print(f"Model {model.version} is in use. `vte run` gives it new reports; `vte backfill` renews earlier labels.")


def print_card(card: "Card", folder: Path) -> None:
    data, design = card.data, card.design
    print(f"Model {card.version}, trained {card.trained_at:%Y-%m-%d %H:%M} UTC, in {folder}")
    missing = f" ({', '.join(card.unavailable_encoders)} could not be had)" if card.unavailable_encoders else ""
    print(f"Encoder: {card.encoder}{missing}, {design.encoder.layers} layers; form {design.form}; head {design.head}")
    for name, total in card.encoder_scores.items():
        print(f"  validation score {total:.3f}: {name}")
    print(
        f"Data: {_SOURCES[data.source]}; {data.train:,} to train, {data.validation:,} to validate, {data.test:,} to "
        f"test; with {data.fictional:,} fictional and {data.augmented:,} augmented examples"
    )
    for task, trial in card.trials.items():
        print(f"{task.upper() + ' on the test split':24}{'F1':>6}{'found':>7}{'missed':>8}{'false':>7}")
        # The rules were written with the starter's reports in view, so only the network's score means anything.
        for reader in ["network"] if card.is_starter else trial.scores:
            score = trial.scores[reader]
            f1 = "-" if score.f1 is None else f"{score.f1:.3f}"
            print(f"  {reader:22}{f1:>6}{score.true_positives:7}{score.false_negatives:8}{score.false_positives:7}")
        if not card.is_starter:
            print(
                f"  Combined did better than the rules for {trial.patients_helped} patients and worse for "
                f"{trial.patients_harmed} (p = {trial.p_value:.2g})."
            )
    if tasks := _overrules(card):
        print(f"It beat the rules by more than chance, so it may overrule them on {tasks}.")
    else:
        print("It is a second reader: it gives probabilities and sends disagreements to review, but changes no label.")


def _overrules(card: "Card") -> str:
    rights = {"PE": card.combination.overrule_pe, "DVT": card.combination.overrule_dvt}
    return " and ".join(task for task, right in rights.items() if right)
