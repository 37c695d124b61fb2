"""Says beforehand how long a run with the model will take, where that is long."""

from sqlalchemy import Connection

from jobs.models import model_folder
from jobs.progress import say
from jobs.settings import Settings
from jobs.warehouse.database import execute
from jobs.warehouse.versions import Versions
from vte_models.neural.card import read_card
from vte_models.neural.devices import gpu_count

LONG = 300  # seconds


def announce_duration(connection: Connection, settings: Settings, versions: Versions, reports: int) -> None:
    version = versions.model_version
    if version is None or not reports:
        return
    rate = execute(connection, "ledger/scoring_rate", model_version=version).scalar()
    basis = "at the pace of earlier runs"
    if rate is None:
        if gpu_count():
            return
        from joblib import cpu_count

        cores = cpu_count()
        rate = read_card(model_folder(settings, version)).reports_per_core_second * cores
        basis = f"on the {cores} CPU cores of this machine"
    seconds = reports / rate
    if seconds >= LONG:
        duration = f"{seconds / 60:.0f} minutes" if seconds < 2 * 3600 else f"{seconds / 3600:,.0f} hours"
        say(
            f"With the model this will take about {duration} {basis}. To have labels sooner, run with --rules-only "
            "first; `vte backfill` then adds the model. Stopping is safe: finished batches are kept."
        )
