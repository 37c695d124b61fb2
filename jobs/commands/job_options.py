"""The options that `vte run`, `vte backfill` and `vte stage plan` share."""

from datetime import date, datetime
from pathlib import Path
from typing import Annotated

import typer


def _day(written: str) -> date:
    try:
        return datetime.strptime(written, "%Y-%m-%d").date()
    except ValueError:
        raise typer.BadParameter("write a day as 2024-01-31.") from None


RulesOnly = Annotated[bool, typer.Option("--rules-only", help="Use the rules alone: no model, and far quicker.")]
FirstDay = Annotated[
    date | None, typer.Option("--from", parser=_day, metavar="YYYY-MM-DD", help="The first day of exams to take.")
]
LastDay = Annotated[
    date | None, typer.Option("--to", parser=_day, metavar="YYYY-MM-DD", help="The last day of exams to take.")
]
Cohort = Annotated[Path | None, typer.Option(help="A file with a column patient_id: take only these patients.")]
ConfirmWithdrawals = Annotated[
    bool, typer.Option("--confirm-withdrawals", help="Withdraw all that the source lacks, however much that is.")
]
AcceptRejects = Annotated[bool, typer.Option("--accept-rejects", help="Publish in spite of a surge of new rejects.")]
