"""`vte model`: list the stored models, read a card, change the one in use, roll back."""

from pathlib import Path
from typing import Annotated

import typer

app = typer.Typer(help="List the trained models, and choose the one in use.", no_args_is_help=True)


@app.command("list")
def list_models() -> None:
    """List the stored models, newest first. A star marks the one in use."""
    from jobs import cards, models
    from jobs.progress import warn
    from jobs.settings import load_settings
    from vte_models.errors import VteError
    from vte_models.neural.card import read_card

    settings, stored = load_settings(), []
    for folder in models.stored_folders(settings):
        try:
            stored.append(read_card(folder))
        except VteError as error:
            warn(str(error))
    if stored:
        cards.print_list(stored, models.model_in_use(settings))
    else:
        print("There is no model yet. Train one with `vte train`.")


@app.command()
def show(version: Annotated[str | None, typer.Argument(help="The model in use, if left out.")] = None) -> None:
    """Print a model's card: its data, encoder and scores, and whether it may overrule the rules."""
    from jobs import cards, models
    from jobs.settings import load_settings
    from vte_models.neural.card import read_card

    settings = load_settings()
    folder = models.model_folder(settings, version) if version else models.require_model(settings).folder
    cards.print_card(read_card(folder), folder)


@app.command()
def use(model: Annotated[str, typer.Argument(help="A stored version, or a model folder to copy in.")]) -> None:
    """Put a model in use. Published labels stay until `vte backfill` renews them."""
    from jobs import cards, models
    from jobs.settings import load_settings

    settings = load_settings()
    if Path(model).is_dir():
        from vte_models import Labeller

        Labeller.load(model, device="cpu").label(["No embolism."])  # a damaged copy must fail now, not in tonight's run
        cards.announce(models.install(settings, Path(model)))
    else:
        cards.announce(models.put_in_use(settings, model))


@app.command()
def rollback() -> None:
    """Return to the model that was in use before this one."""
    from jobs import cards, models
    from jobs.settings import load_settings

    cards.announce(models.roll_back(load_settings()))
