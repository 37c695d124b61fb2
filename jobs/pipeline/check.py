"""The check stage: Great Expectations audits a staged batch before any of it is published.

It is shown counts and distinct label values, never an id or a text, so its results cannot quote one.
"""

import gc
import math
import os
from functools import cache
from typing import Any, get_args

from sqlalchemy import Connection, CursorResult

from jobs.errors import QualityError
from jobs.settings import Settings
from jobs.source.rows import REPORT_STATUS, RowFault
from jobs.warehouse.database import execute
from jobs.warehouse.runs import Batch, CheckResult, Run, lock_batch, set_stage, store_checks
from vte_models import labels
from vte_models.errors import VteError

FEW_REJECTS = 10  # so many new rejects pass in a batch of any size

LABEL_VALUES = {
    "state": ("labelled", "rejected", "deferred"),
    "reason": get_args(labels.RejectReason) + get_args(RowFault),
    "report_status": tuple(set(REPORT_STATUS.values())),
    **{f"{clot}_status": get_args(labels.Status) for clot in ("pe", "dvt")},
    **{f"{clot}_chronicity": get_args(labels.Chronicity) for clot in ("pe", "dvt")},
    **{f"{clot}_side": get_args(labels.Side) for clot in ("pe", "dvt")},
    "pe_location": get_args(labels.PeLocation),
    "dvt_extremity": get_args(labels.Extremity),
    "dvt_level": get_args(labels.DvtLevel),
    "dvt_class": get_args(labels.DvtClass),
    "exam_type": get_args(labels.ExamType),
    "decided_by": get_args(labels.DecidedBy),
}
FINDING_VALUES = {
    "section": get_args(labels.Section),
    "kind": get_args(labels.FindingKind),
    "assertion": get_args(labels.Assertion),
    "side": get_args(labels.Side),
    "chronicity": get_args(labels.Chronicity),
}
# Columns of the queries under sql/check that must be true, or zero.
LABEL_RULES = (
    *("labels_are_complete", "rejects_have_a_reason", "presence_follows_status", "detail_only_when_positive"),
    *("indeterminate_is_limited", "review_has_a_reason", "probabilities_in_range", "probabilities_follow_the_model"),
)
FINDING_RULES = ("offsets_inside_the_text", "findings_are_complete")
KEY_FAULTS = ("unmatched_ids", "repeated_ids", "missing_patients", "stray_findings", "misnumbered_findings")


def check_batch(connection: Connection, settings: Settings, run: Run, batch: Batch) -> None:
    with connection.begin():
        stage = lock_batch(connection, batch)
        if stage == "published":
            return
        if stage == "planned":
            raise VteError(f"Batch {batch.number} of run {run.run_id} is not scored. Run `vte stage score` first.")
        allowed = batch.planned if run.accept_rejects else _ordinary_rejects(connection, settings, batch)
        results = _audit(connection, run, batch, allowed)
        store_checks(connection, run.run_id, batch.number, "stop", results)
        failed = [result for result in results if not result.passed]
        set_stage(connection, batch, "scored" if failed else "checked")
        if not failed:
            return
        cure = "That is a fault in the labeller or in staging: run again, and report it if it recurs."
        if [result.name for result in failed] == ["new_rejects"]:
            reasons = execute(connection, "check/reject_reasons", batch.tables, **batch.places)
            cure = (
                f"Its rejects are: {', '.join(f'{count:,} {reason}' for reason, count in reasons)}. "
                "Mend the source; or, if those reports are as they should be, run again with --accept-rejects."
            )
    faults = "; ".join(f"{result.name} ({result.detail})" for result in failed)
    raise QualityError(f"Batch {batch.number} of run {run.run_id} was not published. It failed: {faults}. {cure}")


def _ordinary_rejects(connection: Connection, settings: Settings, batch: Batch) -> int:
    """A site where one report in ten is always a scanned stub has no surge when tonight's are too."""
    usual = execute(connection, "check/usual_rejects").scalar_one() * batch.planned
    by_chance = 3 * math.sqrt(usual)
    return max(int(usual + by_chance + settings.max_rejected_share * batch.planned), FEW_REJECTS)


def _audit(connection: Connection, run: Run, batch: Batch, allowed_rejects: int) -> list[CheckResult]:
    gx = great_expectations()[0].expectations

    def between(column: str, low: int, high: int) -> Any:
        return gx.ExpectColumnMaxToBeBetween(column=column, min_value=low, max_value=high)

    def within(values: dict[str, tuple[str, ...]], rules: tuple[str, ...], prefix: str = "") -> dict[str, Any]:
        sets: dict[str, tuple[str, tuple[Any, ...]]] = {rule: (rule, (True,)) for rule in rules}
        sets |= {f"{prefix}{column}_values": (column, allowed) for column, allowed in values.items()}
        return {
            name: gx.ExpectColumnDistinctValuesToBeInSet(column=column, value_set=list(allowed))
            for name, (column, allowed) in sets.items()
        }

    suites = {
        "totals": {
            "counts_add_up": between("staged", batch.to_score, batch.to_score),
            **{fault: between(fault, 0, 0) for fault in KEY_FAULTS},
            "new_rejects": between("new_rejects", 0, allowed_rejects),
        },
        "labels": within(LABEL_VALUES, LABEL_RULES),
        "findings": within(FINDING_VALUES, FINDING_RULES, "finding_"),
    }
    values = batch.places | {"probabilities": 2 if run.versions.model_version else 0}
    return [
        result
        for name, suite in suites.items()
        for result in _validate(execute(connection, f"check/{name}", batch.tables, **values), suite)
    ]


def _validate(rows: CursorResult[Any], expectations: dict[str, Any]) -> list[CheckResult]:
    import pandas as pd

    gx, frames = great_expectations()
    for name, expectation in expectations.items():
        expectation.meta = {"name": name}
    suite = gx.ExpectationSuite("batch", list(expectations.values()))
    frame = pd.DataFrame(rows.all(), columns=list(rows.keys()))
    outcome = frames.get_batch({"dataframe": frame}).validate(suite)
    results = {result.expectation_config.meta["name"]: result for result in outcome.results}
    return [CheckResult(name, bool(results[name].success), _detail(results[name])) for name in expectations]


def _detail(result: Any) -> str:
    limits = result.expectation_config.kwargs
    if "max_value" not in limits:
        return "holds" if result.success else "broken"
    low, high = limits["min_value"], limits["max_value"]
    expected = f"{high:,.0f}" if low == high else f"at most {high:,.0f}"
    return f"found {result.result.get('observed_value')}, expected {expected}"


@cache
def great_expectations() -> tuple[Any, Any]:
    """The library, which takes seconds to import, and its way in for a data frame. It keeps and sends nothing."""
    os.environ["GX_ANALYTICS_ENABLED"] = "false"
    gc.disable()  # the import makes no garbage to speak of, and looking for some doubles its time
    try:
        import great_expectations as gx
        from great_expectations.data_context.types.base import (
            DataContextConfig,
            InMemoryStoreBackendDefaults,
            ProgressBarsConfig,
        )
    finally:
        gc.freeze()
        gc.enable()

    config = DataContextConfig(
        store_backend_defaults=InMemoryStoreBackendDefaults(init_temp_docs_sites=False),
        progress_bars=ProgressBarsConfig(globally=False),
        analytics_enabled=False,
    )
    context = gx.get_context(project_config=config, mode="ephemeral")
    asset = context.data_sources.add_pandas("staging").add_dataframe_asset("summary")
    return gx, asset.add_batch_definition_whole_dataframe("batch")
