"""A backfill that publishes nothing: a dry run counts its work, and a preview scores it too."""

from collections import Counter
from dataclasses import replace

from jobs.errors import ConfirmationError
from jobs.pipeline.differences import find_differences, queue_differences, refuse_mass_withdrawal
from jobs.pipeline.estimate import announce_duration
from jobs.pipeline.job import planned_run, prepare
from jobs.pipeline.lifecycle import finish_run, mention_later_rules, pin_versions
from jobs.pipeline.request import Request, scope_of
from jobs.pipeline.scan import scan_source
from jobs.pipeline.score import scoring
from jobs.progress import progress, warn
from jobs.settings import Settings
from jobs.warehouse.database import execute
from jobs.warehouse.migrate import warehouse_snapshot
from jobs.warehouse.staging import drop_staging
from jobs.warehouse.versions import staleness
from vte_models.labels import COMPARED_LABELS


def dry_run(settings: Settings, request: Request) -> str:
    """Says what a backfill would find."""
    scope, source = scope_of(request, settings), prepare(settings, request)
    with warehouse_snapshot(settings) as connection:
        versions = pin_versions(connection, settings, request)
        with progress("Comparing the source with the warehouse"):
            source_rows = scan_source(connection, source)
            find_differences(connection, scope, staleness(connection, versions))
            found = queue_differences(connection, source.identity, request.confirm_withdrawals)
            to_score = execute(connection, "plan/to_score").scalar_one()
        try:
            refuse_mass_withdrawal(connection, scope, found, source_rows, settings.max_withdrawn_share)
        except ConfirmationError as refusal:
            warn(f"The backfill itself would stop. {refusal}")
        mention_later_rules(connection, versions)
        announce_duration(connection, settings, versions, to_score)
    return found.describe(to_score)


def preview(settings: Settings, request: Request) -> Counter[tuple[str, str, str]]:
    """Counts each (label, value now, value then)."""
    request = replace(request, kind="preview")
    source = prepare(settings, request)
    changes: Counter[tuple[str, str, str]] = Counter()
    with planned_run(settings, source, request) as (connection, run, batches):
        with scoring(settings, source, run, batches) as ready:
            for batch in ready:
                with connection.begin():
                    found = execute(connection, "stage/preview", batch.tables, names=list(COMPARED_LABELS))
                    changes.update({(label, was, becomes): count for label, was, becomes, count in found})
                    drop_staging(connection, run.run_id, batch.number)
        finish_run(connection, run.run_id)
    return changes
