"""`vte status`: the ledger."""

import json
from typing import Annotated, Any

import typer

_RUN_COUNTS = ("scored", "labelled", "rejected", "withdrawn", "merged")


def status(
    runs: Annotated[int, typer.Option(min=0, help="How many of the latest runs to show.")] = 5,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON, for monitoring.")] = False,
) -> None:
    """Show what the warehouse holds, which labels are stale, and how the latest runs went."""
    from jobs.pipeline.status import read_status
    from jobs.settings import load_settings

    found = read_status(load_settings(), runs)
    if as_json:
        print(json.dumps(found or {}, default=str, indent=2))
    elif found is None:
        print("No run has used this warehouse yet. Start one with `vte run`.")
    else:
        _print_totals(found)
        _print_runs(found["runs"])


def _print_totals(found: dict[str, Any]) -> None:
    from jobs.progress import counted

    labels = found["labels"]
    lines = {
        "Warehouse": found["warehouse"],
        "In use": f"rules {found['rules_version']}, model {found['model_version'] or 'none'}",
        "Reports": ", ".join(f"{count:,} {state}" for state, count in found["reports"].items()),
        "Labels": f"{labels['pe_positive']:,} with PE, {labels['dvt_positive']:,} with DVT, "
        f"{labels['needs_review']:,} awaiting review",
        "Rejects": ", ".join(f"{count:,} {reason}" for reason, count in found["rejects"].items()) or "none",
        "Stale": counted(found["stale"], "report") + (", which `vte backfill` renews" if found["stale"] else ""),
    }
    for name, line in lines.items():
        print(f"{name:<10} {line}")


def _print_runs(runs: list[dict[str, Any]]) -> None:
    from rich.console import Console
    from rich.table import Column, Table

    counts = [Column(name, justify="right") for name in _RUN_COUNTS]
    table = Table("run", "kind", "status", "started", *counts, box=None, pad_edge=False)
    for run in runs:
        started = f"{run['started_at'].astimezone():%Y-%m-%d %H:%M}"
        table.add_row(str(run["run_id"]), run["kind"], run["status"], started, *(f"{run[n]:,}" for n in _RUN_COUNTS))
    if runs:
        Console(width=120).print("", table)
    for run in runs:
        for note in [run["error"]] if run["error"] else run["failed_checks"]:
            print(f"Run {run['run_id']}: {note}")
