"""Which rules and model may replace the labels of which."""

from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

from sqlalchemy import Connection, text

from jobs.warehouse.database import read_sql


@dataclass(frozen=True)
class Versions:
    rules_version: str
    rules_since: datetime
    model_version: str | None = None
    model_since: datetime | None = None

    def outranks(self, other: "Versions") -> bool:
        """Whether a label of ours must stand against theirs, for the same text."""
        if self.rules_version != other.rules_version and self.rules_since > other.rules_since:
            return True
        if self.model_since is None or self.model_version == other.model_version:
            return False
        return other.model_since is None or self.model_since > other.model_since

    def renews(self, other: "Versions") -> bool:
        """Whether a label of theirs is stale beside one of ours."""
        differ = (self.rules_version, self.model_version) != (other.rules_version, other.model_version)
        return differ and not other.outranks(self)


class Staleness(NamedTuple):
    """Which labels a backfill reads again, as values for SQL."""

    stale_runs: list[int]  # all of theirs
    peer_runs: list[int]  # only those whose exam has been renamed since

    @staticmethod
    def pieces() -> dict[str, str]:
        return {"renamed_labels": read_sql("ledger/renamed")}


def staleness(connection: Connection, ours: Versions) -> Staleness:
    runs = {run_id: theirs for run_id, theirs in versions_by_run(connection).items() if not theirs.outranks(ours)}
    stale_runs = [run_id for run_id, theirs in runs.items() if ours.renews(theirs)]
    return Staleness(stale_runs, list(runs.keys() - stale_runs))


def versions_by_run(connection: Connection) -> dict[int, Versions]:
    """Of every run that has published scores, or still may."""
    rows = connection.execute(
        text(
            "SELECT run_id, rules_version, rules_since, model_version, model_since FROM vte.run "
            "WHERE kind <> 'preview' AND (scored > 0 OR status = 'running')"
        )
    )
    return {run_id: Versions(*versions) for run_id, *versions in rows}


def rules_since(connection: Connection, rules_version: str, anew: bool = False) -> datetime:
    """Rules are put in use by the first run that scores with them, or `anew` when an operator goes back to them."""
    known = [run.rules_since for run in versions_by_run(connection).values() if run.rules_version == rules_version]
    return max(known) if known and not anew else connection.scalar(text("SELECT clock_timestamp()"))
