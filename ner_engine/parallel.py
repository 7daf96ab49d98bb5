"""Run many pieces of work on every core, with their shared data handed to each process once."""

import os
import signal
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from typing import Any, TypeVar

Shared = TypeVar("Shared")
Item = TypeVar("Item")
Result = TypeVar("Result")
Progress = Callable[[float], None]

_in_this_process: dict[str, Any] = {}


def on_every_core(
    work: Callable[[Shared, Item], Result],
    shared: Shared,
    items: Sequence[Item],
    progress: Progress | None = None,
) -> list[Result]:
    """`work(shared, item)` for each item, in order.

    Processes and not threads: liblinear has one random generator, and CRFsuite holds the GIL.
    """
    cores = min(_count_cores(), len(items))
    if cores < 2:
        return _gather(map(partial(work, shared), items), len(items), progress)
    pool = ProcessPoolExecutor(cores, initializer=_receive, initargs=(work, shared))
    try:
        return _gather(pool.map(_work, items), len(items), progress)
    finally:
        pool.shutdown(cancel_futures=True)


def _count_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _gather(results: Iterable[Result], count: int, progress: Progress | None) -> list[Result]:
    gathered = []
    for result in results:
        gathered.append(result)
        if progress:
            progress(len(gathered) / count)
    return gathered


def _receive(work: Callable[[Any, Any], Any], shared: Any) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle
    _in_this_process["work"] = partial(work, shared)


def _work(item: Any) -> Any:
    return _in_this_process["work"](item)
