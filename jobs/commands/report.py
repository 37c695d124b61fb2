"""`vte report`: the HTML summary."""

from pathlib import Path
from typing import Annotated

import typer

from jobs.commands.job_options import FirstDay, LastDay


def report(
    out: Annotated[Path, typer.Option(metavar="FILE", help="The page to write.")] = Path("vte-summary.html"),
    first_day: FirstDay = None,
    last_day: LastDay = None,
) -> None:
    """Write a one-page HTML summary: volume, yield, quality checks and validation. It holds no patient data."""
    from jobs.pages import check_page_name
    from jobs.pipeline.request import Request, scope_of
    from jobs.settings import load_settings
    from jobs.summary import read_summary, write_summary
    from jobs.warehouse.migrate import warehouse_snapshot

    check_page_name(out)
    settings = load_settings()
    scope = scope_of(Request("backfill", first_day, last_day), settings)
    with warehouse_snapshot(settings) as connection:
        summary = read_summary(connection, scope)
    write_summary(out, summary)
    print(f"Wrote {out}. Reports counted: {summary.timeline.total['reports']:,}. Open it in a browser.")
