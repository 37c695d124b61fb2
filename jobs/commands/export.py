"""`vte export`: the labels in the form that another system reads."""

from typing import Annotated

import typer

app = typer.Typer(help="Write the labels where another system reads them.", no_args_is_help=True)


@app.command()
def omop(
    schema: Annotated[
        str | None, typer.Option(help="The schema that holds NOTE and NOTE_NLP. Default: the search path.")
    ] = None,
) -> None:
    """Write the findings to OMOP NOTE_NLP, or bring them up to date. Other systems' rows are left alone."""
    from jobs.analysts.omop import export_note_nlp
    from jobs.databases.connections import omop_url
    from jobs.progress import counted, warn
    from jobs.settings import load_settings
    from jobs.warehouse.database import open_warehouse
    from jobs.warehouse.migrate import warehouse_snapshot

    settings = load_settings()
    with warehouse_snapshot(settings) as warehouse, open_warehouse(omop_url(settings)) as cdm:
        done = export_note_nlp(warehouse, cdm, schema, settings.source_timezone)
    print(
        f"NOTE_NLP: {counted(done.rows, 'row')} written for {counted(done.written, 'note')}, "
        f"{counted(done.unchanged, 'note')} unchanged, {done.removed:,} removed."
    )
    if done.other_text:
        warn(
            f"{counted(done.other_text, 'note was', 'notes were')} left out: missing from NOTE, or with other text "
            "than was labelled. Run `vte run`, then export again."
        )
    if done.unknown:
        notes = counted(done.unknown, "note has", "notes have")
        warn(f"{notes} vte-labeller rows from another warehouse. Those rows were left alone.")
