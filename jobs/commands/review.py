"""`vte review`: reports out to clinicians in a spreadsheet, and their labels back."""

import random
from enum import StrEnum
from pathlib import Path
from typing import Annotated, get_args

import typer

from jobs.commands.job_options import FirstDay, LastDay
from vte_models.labels import ExamType

app = typer.Typer(help="Send reports to clinicians in a spreadsheet, and take their labels back.", no_args_is_help=True)

MOST_ROWS = 20_000
_ExamType = StrEnum("_ExamType", get_args(ExamType))  # type: ignore[misc]


@app.command()
def export(
    out: Annotated[Path, typer.Option(help="A new .xlsx file. It holds report text.")],
    sample: Annotated[
        int | None,
        typer.Option(min=10, max=MOST_ROWS, help="Instead of the queue, a blind validation sample of this size."),
    ] = None,
    limit: Annotated[int, typer.Option(min=1, max=MOST_ROWS, help="From the queue, the newest so many.")] = 5000,
    first_day: FirstDay = None,
    last_day: LastDay = None,
    exam_type: Annotated[list[_ExamType] | None, typer.Option(help="Take only these; repeat it for more.")] = None,
    seed: Annotated[int | None, typer.Option(min=0, max=2**31, help="For the sample. Random if left out.")] = None,
) -> None:
    """Write the reports that wait for review, or a stratified sample with the machine's labels hidden."""
    from jobs.pipeline.request import Request, scope_of
    from jobs.review.drawing import export_queue, export_sample
    from jobs.settings import load_settings

    if seed is not None and not sample:
        raise typer.BadParameter("--seed is for --sample.")
    settings = load_settings()
    scope, kinds = scope_of(Request("backfill", first_day, last_day), settings), list(map(str, exam_type or ()))
    if sample:
        sent = export_sample(settings, out, scope, kinds, sample, random.randrange(2**31) if seed is None else seed)
        strata = ", ".join(f"{count:,} {stratum}" for stratum, count in sorted(sent.strata.items()))
        print(f"Wrote sample {sent.sample_id} to {out}: {sent.rows:,} of {sent.available:,} reports ({strata}).")
    elif (sent := export_queue(settings, out, scope, kinds, limit)).rows:
        print(f"Wrote {sent.rows:,} of the {sent.available:,} reports that wait for review to {out}.")
    else:
        print("No report waits for review, so no file was written.")
        return
    print(f"It holds patient data. Once it is filled in, run `vte review import {out} --reviewer NAME`.")


@app.command("import")
def import_(
    file: Annotated[Path, typer.Argument(help="The exported spreadsheet, filled in: .xlsx, .ods or CSV.")],
    reviewer: Annotated[str | None, typer.Option(help="Who reviewed the rows that name nobody.")] = None,
) -> None:
    """Store the answers, all or none. They override the machine's labels in vte.report_label at once."""
    from jobs.review.importing import import_reviews
    from jobs.settings import load_settings

    done = import_reviews(load_settings(), file, reviewer)
    print(
        f"Reviews: {done.new:,} new, {done.changed:,} changed, {done.unchanged:,} as before. "
        f"Rows left empty: {done.empty:,}."
    )
    if done.only_a_note:
        print(f"Not imported, with a note but no status: {', '.join(done.only_a_note)}.")
    if done.overruling:
        print(f"These overrule another reviewer, whose review is in vte.review_history: {', '.join(done.overruling)}.")
    if done.lapsed:
        print(f"Not in force, since the report has changed or gone since the export: {done.lapsed:,}.")
    if done.of_a_sample:
        print("`vte evaluate --reviewed` measures the labels against this sample.")
