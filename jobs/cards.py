"""Prints what `vte train` and `vte model` say of models."""

from pathlib import Path

from jobs.models import ModelRef
from jobs.progress import counted
from vte_models.neural.card import Card

_SOURCES = {"starter": "fictional reports (starter)", "file": "a labelled file", "reviewed": "reviewed labels"}


def print_list(cards: list[Card], in_use: ModelRef | None) -> None:
    print(f"  {'version':14}{'trained (UTC)':18}{'on':29}{'may overrule':14}encoder")
    for card in sorted(cards, key=lambda card: card.trained_at, reverse=True):
        star = "*" if in_use and in_use.version == card.version else " "
        print(
            f"{star} {card.version:14}{card.trained_at:%Y-%m-%d %H:%M}  {_SOURCES[card.data.source]:29}"
            f"{_overrules(card) or 'no':14}{card.encoder}"
        )


def announce(model: ModelRef) -> None:
    print(f"Model {model.version} is in use. `vte run` gives it new reports; `vte backfill` renews earlier labels.")


def print_card(card: Card, folder: Path) -> None:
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
                f"  Combined did better than the rules for {counted(trial.patients_helped, 'patient')} and worse "
                f"for {trial.patients_harmed} (p = {trial.p_value:.2g})."
            )
    if tasks := _overrules(card):
        print(f"It beat the rules by more than chance, so it may overrule them on {tasks}.")
    else:
        print("It is a second reader: it gives probabilities and sends disagreements to review, but changes no label.")


def _overrules(card: Card) -> str:
    rights = {"PE": card.combination.overrule_pe, "DVT": card.combination.overrule_dvt}
    return " and ".join(task for task, right in rights.items() if right)
