"""Spreads text work over the cores. Unlike multiprocessing, joblib needs no `__main__` guard in the caller's script."""

from collections.abc import Callable, Iterator
from itertools import chain
from typing import TypeVar

import msgspec

from vte_models.batches import batched

Item = TypeVar("Item")
Result = TypeVar("Result")


def spread(
    work: Callable[[list[Item]], list[Result]],
    items: list[Item],
    result: type[Result],
    task_size: int,
    cores: int | None,
    spare_cores: int = 0,
) -> Iterator[Result]:
    """What `work(items)` gives, in order. No `cores` means all that this process may use."""
    from joblib import Parallel, cpu_count, delayed

    processes = max((cores or cpu_count()) - spare_cores, 1)
    if processes == 1:
        return chain.from_iterable(map(work, batched(items, task_size)))
    tasks = (delayed(_packed)(work, task) for task in batched(items, task_size))
    # Without `max_nbytes=None`, joblib would make a folder for files that it shares with its workers.
    packed = Parallel(processes, return_as="generator", batch_size=1, max_nbytes=None)(tasks)
    return chain.from_iterable(map(msgspec.msgpack.Decoder(list[result]).decode, packed))  # type: ignore[valid-type]


def _packed(work: Callable[[list[Item]], list[Result]], task: list[Item]) -> bytes:
    """Several times faster to read back than a pickle, and one process reads for all the others."""
    return msgspec.msgpack.encode(work(task))
