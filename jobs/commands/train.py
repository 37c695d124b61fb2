"""`vte train`: a model from a labelled file, from the warehouse's reviewed labels, or from fictional reports."""

from pathlib import Path
from typing import Annotated, Any, Literal

import typer


def _option(panel: str, description: str, **limits: Any) -> Any:
    return typer.Option(help=description, rich_help_panel=panel, show_default=False, **limits)


_NETWORK, _AUGMENTATION, _COMBINATION = "The network", "Augmentation", "Combination with the rules"


def train(
    file: Annotated[
        Path | None, typer.Argument(help="CSV, Excel, JSON Lines or Parquet, with text and labels.")
    ] = None,
    reviewed: Annotated[bool, typer.Option("--reviewed", help="Learn from the warehouse's reviewed labels.")] = False,
    use: Annotated[
        bool | None,
        typer.Option(
            help="Put the new model in use. By default it is, unless that would replace a site's model with the "
            "starter, or give up a right to overrule.",
            show_default=False,
        ),
    ] = None,
    out: Annotated[Path | None, typer.Option(help="Write the model to this new folder, and not to the store.")] = None,
    seed: Annotated[int, typer.Option(min=0, max=2**31, help="Decides the splits and every other draw.")] = 0,
    encoder: Annotated[
        list[str] | None,
        _option(_NETWORK, "A BERT's name on the hub, or its folder. Repeat it to choose on validation data (APMS)."),
    ] = None,
    paper: Annotated[
        bool, typer.Option("--paper", help="Deng's form: one vector a report, frozen BERT.", rich_help_panel=_NETWORK)
    ] = False,
    head: Annotated[Literal["bilstm", "lstm", "linear"] | None, _option(_NETWORK, "Default bilstm.")] = None,
    layers: Annotated[int | None, _option(_NETWORK, "Encoder layers to keep, from the bottom.", min=1)] = None,
    tuned_layers: Annotated[int | None, _option(_NETWORK, "Of those, how many to tune, from the top.", min=0)] = None,
    epochs: Annotated[int | None, _option(_NETWORK, "Passes over the labelled reports.", min=1)] = None,
    fictional_tokens: Annotated[
        int | None, _option(_NETWORK, "How much fictional text to learn from as well; 0 for none.", min=0)
    ] = None,
    augment: Annotated[
        Literal["none", "synonyms", "swaps"], _option(_AUGMENTATION, "Add altered reports of the minority class.")
    ] = "none",
    augment_reports: Annotated[int | None, _option(_AUGMENTATION, "How many. Default 200.", min=1)] = None,
    augment_probability: Annotated[
        float | None, _option(_AUGMENTATION, "Of each edit. Default 0.8 for synonyms, 0.2 for swaps.", min=0, max=1)
    ] = None,
    min_edits: Annotated[int | None, _option(_AUGMENTATION, "Edits tried in a report. Default 30.", min=0)] = None,
    max_edits: Annotated[int | None, _option(_AUGMENTATION, "At most. Default no limit.", min=0)] = None,
    confidence: Annotated[
        float | None, _option(_COMBINATION, "The network must be surer than this to clear. Default 0.95.", min=0, max=1)
    ] = None,
    rule_score: Annotated[
        float | None, _option(_COMBINATION, "From this rule score up, it cannot clear. Default 2.")
    ] = None,
) -> None:
    """Train a model: on a labelled file, on reviewed labels, or with neither the starter, on fictional reports.

    Only a model that beats the rules on your own held-out labels may overrule them. See docs/training.md.
    """
    from msgspec.structs import replace

    from jobs.settings import load_settings
    from jobs.training import train_model
    from vte_models.training.settings import Augmentation, TrainingSettings, paper_settings

    if file and reviewed:
        raise typer.BadParameter("give a file or --reviewed, not both.")
    if out and use:
        raise typer.BadParameter("--out writes outside the store; put that model in use with `vte model use FOLDER`.")
    augmentation = _given(reports=augment_reports, min_edits=min_edits, max_edits=max_edits)
    augmentation |= _given(replace_probability=augment_probability, swap_probability=augment_probability)
    if augmentation and augment == "none":
        raise typer.BadParameter("the augmentation options need --augment synonyms or --augment swaps.")
    training = replace(
        paper_settings() if paper else TrainingSettings(),
        encoders=tuple(encoder or ()),
        seed=seed,
        augmentation=Augmentation(method=augment, **augmentation),
        **_given(head=head, layers=layers, tuned_layers=tuned_layers, epochs=epochs),
        **_given(fictional_tokens=fictional_tokens, confidence=confidence, rule_score=rule_score),
    )
    train_model(load_settings(), training, file, reviewed, use, out)


def _given(**options: Any) -> dict[str, Any]:
    return {name: value for name, value in options.items() if value is not None}
