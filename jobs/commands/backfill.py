"""`vte backfill`: the job over chosen dates or patients, renewing stale labels too."""

from collections import Counter
from typing import Annotated

import typer

from jobs.commands.job_options import AcceptRejects, Cohort, ConfirmWithdrawals, FirstDay, LastDay, RulesOnly


def backfill(
    first_day: FirstDay = None,
    last_day: LastDay = None,
    cohort: Cohort = None,
    rules_only: RulesOnly = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Say what would be scored, and stop.")] = False,
    preview: Annotated[bool, typer.Option("--preview", help="Score, show how labels would change, and stop.")] = False,
    model: Annotated[str | None, typer.Option(help="With --preview: the version of a model not yet in use.")] = None,
    revert_rules: Annotated[
        bool, typer.Option("--revert-rules", help="Let these rules replace labels from rules put in use after them.")
    ] = False,
    confirm_withdrawals: ConfirmWithdrawals = False,
    accept_rejects: AcceptRejects = False,
) -> None:
    """Label a range of dates or a cohort, newest first, and renew labels from older rules or models.

    Finished batches are kept, so the same command resumes a backfill that was stopped.
    """
    from jobs.pipeline import job, rehearsal
    from jobs.pipeline.lifecycle import outcome
    from jobs.pipeline.request import Request
    from jobs.progress import say
    from jobs.settings import load_settings

    if model and (rules_only or not preview):
        raise typer.BadParameter("--model goes with --preview alone. `vte model use` changes the model that publishes.")
    request = Request(
        kind="backfill",
        first_day=first_day,
        last_day=last_day,
        cohort=cohort,
        rules_only=rules_only,
        model=model,
        confirm_withdrawals=confirm_withdrawals,
        accept_rejects=accept_rejects,
        revert_rules=revert_rules,
    )
    settings = load_settings()
    if rules_only and (dry_run or preview):
        say("Labels made with a model are left out, since a rules-only label never replaces one.")
    if dry_run:
        print(f"A backfill would find {rehearsal.dry_run(settings, request)}. Nothing was changed.")
    elif preview:
        _print_changes(rehearsal.preview(settings, request))
    else:
        print(outcome(job.run_job(settings, request)))


def _print_changes(changes: Counter[tuple[str, str, str]]) -> None:
    from rich.console import Console
    from rich.table import Column, Table

    from jobs.progress import counted

    reports: Counter[str] = Counter()
    table = Table("label", "now", "would be", Column("reports", justify="right"), box=None)
    for (label, was, becomes), count in sorted(changes.items(), key=lambda change: (change[0][0], -change[1])):
        if label == "report":
            reports[becomes] += count
        else:
            table.add_row(label, was or "null", becomes or "null", f"{count:,}")
    print(
        f"Of {counted(reports.total(), 'report')} scored, {reports['relabelled']:,} would change, "
        f"{reports['unchanged']:,} would stay the same, {reports['labelled']:,} would get a first label and "
        f"{reports['rejected']:,} would be rejected. Nothing was published."
    )
    if table.rows:
        Console().print(table)
