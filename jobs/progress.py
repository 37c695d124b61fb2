"""Messages and progress bars. They go to standard error, so that results can be piped."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeElapsedColumn, TimeRemainingColumn

# Markup is off because messages quote users' file names and SQL.
console = Console(stderr=True, markup=False, highlight=False, emoji=False, soft_wrap=True)

SECONDS_BETWEEN_LOG_LINES = 20


def say(message: str) -> None:
    console.print(message)


def warn(message: str) -> None:
    console.print(f"Warning: {message}", style="yellow")


def counted(count: int, one: str, many: str | None = None) -> str:
    """As in "1 report" and "2,000 reports". A verb can come along: `counted(n, "row is", "rows are")`."""
    return f"{count:,} {one if count == 1 else many or one + 's'}"


@contextmanager
def progress(description: str, total: int | None = None) -> Iterator[Callable[[int], None]]:
    """Yields `advance(count)`. A terminal gets a bar; a log gets a line now and then, with the time left."""
    bar = Progress(
        TextColumn("{task.description}", markup=False),
        BarColumn(),
        MofNCompleteColumn(),
        TimeElapsedColumn(),
        TimeRemainingColumn(),
        console=console,
        disable=not console.is_terminal,
        speed_estimate_period=3600,
    )
    task = bar.add_task(description, total=total)
    started = logged = time.monotonic()
    done = 0

    def advance(count: int) -> None:
        nonlocal done, logged
        done += count
        bar.advance(task, count)
        now = time.monotonic()
        if bar.disable and done and now - logged >= SECONDS_BETWEEN_LOG_LINES:
            logged = now
            left = timedelta(seconds=round((now - started) * max((total or 0) - done, 0) / done))
            say(f"{description}: {done:,}" + (f" of {total:,}, {left} left" if total else ""))

    with bar:
        yield advance
