"""`vte load`: a file of reports into the embedded source table."""

from pathlib import Path
from typing import Annotated

import typer


def load(
    file: Annotated[Path, typer.Argument(help="CSV, Excel, JSON Lines or Parquet, with report_id and text.")],
) -> None:
    """Put a file of reports where `vte run` will find them.

    A report whose id is there already is replaced; other reports stay. Optional columns: patient_id, encounter_id,
    exam_time, exam_name, status and addendum_to.
    """
    from jobs.errors import SettingsError
    from jobs.files.reading import REPORT_COLUMNS, placed_rows
    from jobs.progress import counted, progress, say, warn
    from jobs.settings import load_settings
    from jobs.warehouse.loading import load_reports

    settings = load_settings()
    if settings.source_url or settings.source_query != "embedded":
        raise SettingsError(
            "The job reads your own source, so it would never see a loaded file. Unset VTE_SOURCE_URL and "
            "VTE_SOURCE_QUERY, or use `vte label` to label the file without a database."
        )
    rows = ((f"{file}: {place}", row) for place, row in placed_rows(file, REPORT_COLUMNS))
    with progress("Loading") as advance:
        loaded = load_reports(settings, rows, advance)
    if loaded.with_nul:
        warn(
            f"{counted(len(loaded.with_nul), 'report was', 'reports were')} loaded without text, and will be rejected: "
            f"PostgreSQL cannot store a NUL byte. The first is {loaded.with_nul[0]}."
        )
    print(f"Loaded {counted(loaded.new, 'new report')}; {loaded.changed:,} changed, {loaded.unchanged:,} unchanged.")
    if loaded.new and "patient_id" not in loaded.columns:
        say("The file has no patient_id, so each new report counts as a patient of its own.")
    if loaded.new and "exam_time" not in loaded.columns:
        say("The file has no exam_time, so the new reports have none, and no date range selects them.")
    if loaded.new or loaded.changed:
        say("Label them with `vte run`.")
