"""The HTML summary of the warehouse. It shows counts and codes alone, and so no patient data."""

from importlib.metadata import version
from pathlib import Path

from jobs.pages import write_page
from jobs.summary import names
from jobs.summary.figures import Summary, read_summary
from jobs.summary.timeline import FEW_REPORTS, RATES

__all__ = ["read_summary", "write_summary"]


def write_summary(path: Path, summary: Summary) -> None:
    release = version("vte-labeller")
    write_page(path, "summary.html", summary=summary, names=names, rates=RATES, few=FEW_REPORTS, release=release)
