"""`vte stage`: the job one stage at a time, as the DAGs call it."""

import json
from typing import Annotated

import typer

from jobs.commands.job_options import AcceptRejects, Cohort, ConfirmWithdrawals, FirstDay, LastDay, RulesOnly

app = typer.Typer(help="Run the job one stage at a time, for a scheduler.", no_args_is_help=True)

RunId = Annotated[int, typer.Argument(min=1, max=2**31 - 1, help="The run_id that `vte stage plan` printed.")]
Batches = Annotated[list[int] | None, typer.Option(help="A batch; repeat for more. Default: all unpublished.")]


@app.command()
def plan(
    backfill: Annotated[bool, typer.Option("--backfill", help="Renew stale labels too.")] = False,
    first_day: FirstDay = None,
    last_day: LastDay = None,
    cohort: Cohort = None,
    rules_only: RulesOnly = False,
    confirm_withdrawals: ConfirmWithdrawals = False,
    accept_rejects: AcceptRejects = False,
) -> None:
    """Start a run, and print its run_id and batches as JSON."""
    from jobs.pipeline.job import planned_run, prepare
    from jobs.pipeline.request import Request
    from jobs.settings import load_settings

    if not backfill and (first_day or last_day or cohort):
        raise typer.BadParameter("--from, --to and --cohort go with --backfill.")
    request = Request(
        kind="backfill" if backfill else "nightly",
        first_day=first_day,
        last_day=last_day,
        cohort=cohort,
        rules_only=rules_only,
        confirm_withdrawals=confirm_withdrawals,
        accept_rejects=accept_rejects,
    )
    settings = load_settings()
    with planned_run(settings, prepare(settings, request), request, staged=True) as (_, run, batches):
        numbers, reports = [batch.number for batch in batches], sum(batch.to_score for batch in batches)
    print(json.dumps({"run_id": run.run_id, "batches": numbers, "reports": reports}))


@app.command()
def score(run_id: RunId, batch: Batches = None) -> None:
    """Label the planned reports into staging."""
    from jobs.pipeline.stages import score_stage
    from jobs.settings import load_settings

    score_stage(load_settings(), run_id, batch or [])


@app.command()
def check(run_id: RunId, batch: Batches = None) -> None:
    """Run the quality checks on what is staged."""
    from jobs.pipeline.stages import check_stage
    from jobs.settings import load_settings

    check_stage(load_settings(), run_id, batch or [])


@app.command()
def publish(run_id: RunId, batch: Batches = None) -> None:
    """Publish what has passed its checks."""
    from jobs.pipeline.stages import publish_stage
    from jobs.settings import load_settings

    publish_stage(load_settings(), run_id, batch or [])


@app.command()
def finish(run_id: RunId) -> None:
    """End the run and drop its staging. Fails if any batch is unpublished."""
    from jobs.pipeline.stages import finish_stage
    from jobs.settings import load_settings

    print(finish_stage(load_settings(), run_id))
