"""`vte label`: a file of reports into a file of labels, with no database or Spark."""

from pathlib import Path
from typing import Annotated

import typer


def label(
    file: Annotated[
        Path, typer.Argument(help="CSV, Excel, JSON Lines or Parquet, with report_id, text and optionally exam_name.")
    ],
    out: Annotated[Path, typer.Option(help="The file to write: .csv, .tsv, .jsonl or .parquet.")],
    rules_only: Annotated[bool, typer.Option("--rules-only", help="Use the rules alone, with no model.")] = False,
) -> None:
    """Label a file of reports: one row out for each row in, in the same order."""
    from jobs.files.labelling import label_file
    from jobs.models import require_model
    from jobs.progress import say, warn
    from jobs.settings import load_settings

    settings = load_settings()
    model = None if rules_only else require_model(settings).folder
    tally = label_file(file, out, model, settings.vocabulary)
    found = f"{tally.pe:,} with PE, {tally.dvt:,} with DVT, {tally.to_review:,} to review"
    say(f"Wrote {tally.rows:,} rows to {out}: {found}.")
    if tally.rejected:
        reasons = ", ".join(f"{count:,} {reason}" for reason, count in tally.rejected.most_common())
        warn(f"Rejected reports have a reject_reason and no labels: {reasons}.")
