"""`vte run`: the nightly job."""

from jobs.commands.job_options import AcceptRejects, ConfirmWithdrawals, RulesOnly


def run(
    rules_only: RulesOnly = False,
    confirm_withdrawals: ConfirmWithdrawals = False,
    accept_rejects: AcceptRejects = False,
) -> None:
    """Label every report that is new or changed, and withdraw those that are gone.

    Creates and migrates schema vte. Safe to stop and to run again.
    """
    from jobs.pipeline.job import run_job
    from jobs.pipeline.lifecycle import outcome
    from jobs.pipeline.request import Request
    from jobs.settings import load_settings

    request = Request(rules_only=rules_only, confirm_withdrawals=confirm_withdrawals, accept_rejects=accept_rejects)
    print(outcome(run_job(load_settings(), request)))
