"""`vte evaluate`: how well each reader agrees with labelled or reviewed reports."""

from pathlib import Path
from typing import Annotated

import typer

_PAPERS = "The papers' tables"


def evaluate(
    file: Annotated[
        Path | None, typer.Argument(help="Reports with report_id, text and any of the label columns.")
    ] = None,
    reviewed: Annotated[
        bool, typer.Option("--reviewed", help="Instead, the latest validation sample, corrected for how it was drawn.")
    ] = False,
    sample_id: Annotated[
        int | None, typer.Option(min=1, max=2**31 - 1, help="With --reviewed: an earlier one.")
    ] = None,
    rules_only: Annotated[bool, typer.Option("--rules-only", help="Leave out the network.")] = False,
    model: Annotated[str | None, typer.Option(help="A version from `vte model list`, if not the one in use.")] = None,
    out: Annotated[
        Path | None, typer.Option(help="A folder for the results as JSON, and the plots. They hold no patient data.")
    ] = None,
    errors: Annotated[
        Path | None, typer.Option(help="A file for every wrong answer, with its report's text: patient data.")
    ] = None,
    seed: Annotated[int, typer.Option(min=0, max=2**32 - 1, help="For every split and bootstrap.")] = 0,
    papers: Annotated[
        bool,
        typer.Option(
            "--papers",
            help="Instead, fit the papers' methods to the file: Deng's Tables I to III and Yu's Table 2.",
            rich_help_panel=_PAPERS,
        ),
    ] = False,
    encoder: Annotated[
        list[str] | None, typer.Option(help="A name or folder; repeat it to compare.", rich_help_panel=_PAPERS)
    ] = None,
    epochs: Annotated[
        int | None, typer.Option(min=1, help="Of each of Deng's variants.", rich_help_panel=_PAPERS)
    ] = None,
    replicates: Annotated[int, typer.Option(min=1, help="Of Yu's bootstrap.", rich_help_panel=_PAPERS)] = 1000,
) -> None:
    """Score the rules, the network and the papers' baselines against your own labels.

    A label that a report lacks is not scored.
    """
    if bool(file) == reviewed:
        raise typer.BadParameter("give a labelled file or --reviewed.")
    if (papers and reviewed) or (sample_id and file):
        raise typer.BadParameter("--papers is for a file, and --sample-id for --reviewed.")
    if papers and (errors or model):
        raise typer.BadParameter("--papers trains its own models, so it takes neither --errors nor --model.")
    if rules_only and (model or encoder):
        raise typer.BadParameter("--rules-only uses no network, so it takes neither --model nor --encoder.")
    if (encoder or epochs) and not papers:
        raise typer.BadParameter("--encoder and --epochs are for --papers.")

    from jobs import evaluation
    from jobs.models import model_folder, require_model
    from jobs.settings import load_settings

    settings = load_settings()
    if file and papers:
        encoders = None if rules_only else encoder or []
        evaluation.reproduce_papers(file, encoders, settings.vocabulary, out, epochs, replicates, seed)
        return
    folder = None if rules_only else model_folder(settings, model) if model else require_model(settings).folder
    if file:
        evaluation.evaluate_file(settings, file, folder, out, errors, seed)
    else:
        evaluation.evaluate_reviews(settings, sample_id, folder, out, errors, seed)
