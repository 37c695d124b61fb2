"""Streams a file of reports through the labeller, in order and in flat memory."""

import signal
from collections import Counter, deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from contextlib import closing
from dataclasses import dataclass, field
from itertools import chain, islice
from operator import attrgetter
from pathlib import Path
from typing import Any

from jobs.files.reading import read_batches, read_reports
from jobs.files.writing import check_output, write_rows
from jobs.progress import progress
from vte_models import Labeller
from vte_models.evaluation.columns import LABEL_TYPES
from vte_models.rows import Row

COLUMNS = {"report_id": str, **LABEL_TYPES, "reject_reason": str}

Reports = tuple[list[str | None], list[str], list[str | None]]  # ids, texts, exam names
Labelled = list[tuple[Any, ...]]

_label_values = attrgetter(*list(COLUMNS)[1:])
_PE, _DVT, _REVIEW = (list(COLUMNS).index(column) for column in ("pe_present", "dvt_present", "needs_review"))
_BATCHES_WORTH_A_POOL = 3


@dataclass
class Tally:
    rows: int = 0
    pe: int = 0
    dvt: int = 0
    to_review: int = 0
    rejected: Counter[str] = field(default_factory=Counter)

    def count(self, batches: Iterable[Labelled], advance: Callable[[int], None]) -> Iterator[tuple[Any, ...]]:
        for batch in batches:
            self.rows += len(batch)
            self.pe += sum(1 for row in batch if row[_PE])
            self.dvt += sum(1 for row in batch if row[_DVT])
            self.to_review += sum(1 for row in batch if row[_REVIEW])
            self.rejected.update(row[-1] for row in batch if row[-1])
            advance(len(batch))
            yield from batch


def label_file(source: Path, out: Path, model: Path | None, vocabulary: Path | None) -> Tally:
    check_output(out, source)
    batches = map(_reports, read_batches(source))
    if model:
        # The network is slow enough that a bad last line must show before it starts.
        total = sum(1 for _ in read_reports(source))
        labeller = Labeller.load(model, vocabulary)
        labelled = (_label(labeller, reports) for reports in batches)
    else:
        total, labelled = None, _label_on_all_cores(Labeller(vocabulary), batches)
    tally = Tally()
    with progress("Labelling", total) as advance, closing(labelled):
        write_rows(out, COLUMNS, tally.count(labelled, advance))
    return tally


def _reports(rows: list[Row]) -> Reports:
    return (
        [row.get("report_id") for row in rows],
        [row.get("text") or "" for row in rows],
        [row.get("exam_name") for row in rows],
    )


def _label(labeller: Labeller, reports: Reports) -> Labelled:
    ids, texts, exam_names = reports
    labels = labeller.label(texts, exam_names)
    return [(report_id, *_label_values(each)) for report_id, each in zip(ids, labels, strict=True)]


def _label_on_all_cores(labeller: Labeller, batches: Iterator[Reports]) -> Generator[Labelled, None, None]:
    first = list(islice(batches, _BATCHES_WORTH_A_POOL))
    if len(first) < _BATCHES_WORTH_A_POOL:
        yield from (_label(labeller, reports) for reports in first)
        return
    from joblib import cpu_count  # it knows a container's quota

    cores = cpu_count()
    # Ctrl-C is the parent's to handle. `Executor.map` would read the whole file ahead.
    with ProcessPoolExecutor(cores, initializer=signal.signal, initargs=(signal.SIGINT, signal.SIG_IGN)) as pool:
        waiting: deque[Future[Labelled]] = deque()
        for reports in chain(first, batches):
            waiting.append(pool.submit(_label, labeller, reports))
            if len(waiting) > 2 * cores:
                yield waiting.popleft().result()
        yield from (future.result() for future in waiting)
