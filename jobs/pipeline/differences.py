"""What differs between a scan of the source and the warehouse. Finding it writes temporary tables alone."""

from dataclasses import dataclass

from sqlalchemy import Connection

from jobs.errors import ConfirmationError
from jobs.pipeline.request import Scope
from jobs.progress import counted, warn
from jobs.warehouse.database import execute
from jobs.warehouse.versions import Staleness

# So many reports may vanish in a night whatever their share, short of half of all.
FEW_WITHDRAWALS = 10


@dataclass(frozen=True)
class Differences:
    new: int
    changed: int
    stale: int
    retracted: int
    missing: int
    missing_elsewhere: int  # out of scope
    same_source: bool  # as the one that the warehouse's reports came from
    confirmed: bool  # the operator's word that what the source lacks is really gone

    @property
    def held(self) -> int:
        """Missing reports that keep their labels for now."""
        return 0 if self.confirmed or self.same_source else self.missing

    def describe(self, to_score: int) -> str:
        return (
            f"{counted(to_score, 'report')} to score ({counted(self.new, 'row is', 'rows are')} new, "
            f"{self.changed:,} changed, {self.stale:,} stale) and {self.retracted + self.missing - self.held:,} "
            "to withdraw"
        )


def find_differences(connection: Connection, scope: Scope, stale: Staleness) -> None:
    """Leaves the table `changed` in this session."""
    execute(connection, "plan/cohort", patients=scope.patients or [])
    if scope.patients and (unknown := execute(connection, "plan/unknown_patients").scalar_one()):
        warn(
            f"The source has no report for {unknown:,} of the cohort's {counted(len(scope.patients), 'patient')}. "
            "Ids must match exactly, in case and leading zeros too."
        )
    execute(connection, "plan/changed", _conditions(scope) | stale.pieces(), **stale._asdict(), **scope.values())


def queue_differences(connection: Connection, source_hash: str, confirmed: bool) -> Differences:
    """Leaves the table `queue` in this session."""
    same_source = execute(connection, "plan/same_source", source_hash=source_hash).scalar_one()
    counts = execute(connection, "plan/differences").one()._asdict()
    found = Differences(**counts, same_source=same_source, confirmed=confirmed)
    execute(connection, "plan/queue", withdraw_missing=not found.held)
    return found


def refuse_mass_withdrawal(
    connection: Connection, scope: Scope, found: Differences, source_rows: int, allowed_share: float
) -> None:
    if found.confirmed or not found.missing:
        return
    live = execute(connection, "plan/live", _conditions(scope), **scope.values()).scalar_one()
    many = found.missing > FEW_WITHDRAWALS or (found.missing > 1 and 2 * found.missing >= live)
    if source_rows == 0 or (many and found.missing > allowed_share * live):
        changed = "" if found.same_source else " Its query or address has changed, so check those first."
        raise ConfirmationError(
            f"The source returned {counted(source_rows, 'row')} and lacks {found.missing:,} of the "
            f"{counted(live, 'report')} that the warehouse holds, so it may be empty or half loaded.{changed} "
            "No label was changed. Run again once it is loaded; or, if those reports are really gone, run again with "
            "--confirm-withdrawals."
        )


def _conditions(scope: Scope) -> dict[str, str]:
    return {f"{table}_in_scope": scope.condition(table) for table in ("wanted", "published")}
