"""What a run is asked to do: its scope, and the operator's word on anything drastic."""

from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo

from jobs.settings import Settings
from jobs.warehouse.runs import Kind
from vte_models.errors import VteError


@dataclass(frozen=True)
class Request:
    kind: Kind = "nightly"
    first_day: date | None = None
    last_day: date | None = None
    cohort: Path | None = None
    rules_only: bool = False
    model: str | None = None  # a version other than the one in use, to preview
    confirm_withdrawals: bool = False
    accept_rejects: bool = False
    revert_rules: bool = False


@dataclass(frozen=True)
class Scope:
    """Days are whole days in the source's zone, both included. None is no limit."""

    first_day: date | None
    last_day: date | None
    patients: list[str] | None
    timezone: str
    undated: bool  # a window cannot tell that an exam with no time is old, so it takes them

    def condition(self, table: str = "") -> str:
        """SQL that is true of a row in scope, and can use an index. It takes `values()` and the table `cohort`."""
        of = f"{table}." if table else ""
        or_undated = f" OR {of}exam_time IS NULL" if self.undated else ""
        limits = [
            (self.first_day, f"({of}exam_time >= :scope_start{or_undated})"),
            (self.last_day, f"{of}exam_time <= :scope_end"),
            (self.patients, f"{of}patient_id IN (SELECT patient_id FROM cohort)"),
        ]
        return " AND ".join(sql for limit, sql in limits if limit is not None) or "TRUE"

    def values(self) -> dict[str, Any]:
        zone = ZoneInfo(self.timezone)
        return {
            "scope_start": self.first_day and datetime.combine(self.first_day, time.min, zone),
            "scope_end": self.last_day and datetime.combine(self.last_day, time.max, zone),
        }

    def __str__(self) -> str:
        limits = [
            f"from {self.first_day}" if self.first_day else "",
            f"to {self.last_day}" if self.last_day else "",
            f"for a cohort of {len(self.patients):,}" if self.patients else "",
        ]
        return " ".join(filter(None, limits)) or "all reports"


def scope_of(request: Request, settings: Settings) -> Scope:
    first_day, last_day = request.first_day, request.last_day
    if first_day and last_day and first_day > last_day:
        raise VteError(f"--from {first_day} is after --to {last_day}. Swap them.")
    if request.kind == "nightly":
        today = datetime.now(ZoneInfo(settings.source_timezone)).date()
        starts = (settings.window_start, today - timedelta(settings.window_days) if settings.window_days else None)
        first_day = max(filter(None, starts), default=None)
    patients = _read_cohort(request.cohort) if request.cohort else None
    return Scope(first_day, last_day, patients, settings.source_timezone, undated=request.kind == "nightly")


def _read_cohort(path: Path) -> list[str]:
    from jobs.files import read_reports  # slow to import, and most runs have no cohort

    patients = {row["patient_id"] for row in read_reports(path, required=("patient_id",)) if row["patient_id"]}
    if not patients:
        raise VteError(f"{path} names no patients. Give it a column patient_id, with one id a row.")
    if any("\0" in patient for patient in patients):
        raise VteError(f"{path} has a NUL byte in a patient_id. Save it again as UTF-8 text.")
    return list(patients)
