"""Spreads bulk work over the cores. Results come in the order of the items."""

import gc
import os
import signal
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from threading import Thread
from typing import Any, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

# While one item waits for a model, the next is parsed.
THREADS = 3
MOST_PROCESSES = 4
# A process is handed its items in batches, so many of which would have paid for starting it.
BATCHES_A_START = 10

_work: Callable[[Any], Any] | None = None


def in_threads(work: Callable[[Item], Result], items: Sequence[Item]) -> Iterator[Result]:
    """For work that is mostly a model's. In Python's own code, threads wait for one another."""
    from concurrent.futures import ThreadPoolExecutor

    pool = ThreadPoolExecutor(THREADS)
    try:
        yield from pool.map(work, items)
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


def in_processes(work: Callable[[Item], Result], items: Sequence[Item], start_cost: int) -> Iterator[Result]:
    """A process costs as much to start as `start_cost` items take. Few items get none, nor does a worker."""
    processes = min(os.cpu_count() or 1, MOST_PROCESSES, len(items) // start_cost)
    if processes < 2 or _work:
        yield from map(work, items)
        return
    from concurrent.futures import ProcessPoolExecutor
    from multiprocessing import get_context

    # A new Python would otherwise import from the current folder, which is the repository under review.
    os.environ["PYTHONSAFEPATH"] = "1"
    # After Ctrl-C the tracker frees what the pool held, and need not say so.
    os.environ["PYTHONWARNINGS"] = "ignore:resource_tracker"
    pool = ProcessPoolExecutor(processes, get_context("spawn"), _start, (work,))
    try:
        with _holding_back_ctrl_c():
            results = pool.map(_apply, items, chunksize=max(1, start_cost // BATCHES_A_START))
        yield from results
    finally:
        pool.shutdown(cancel_futures=True)


@contextmanager
def _holding_back_ctrl_c() -> Iterator[None]:
    """Processes started meanwhile inherit this, and print no traceback if it comes while they import."""
    if sys.platform == "win32":
        yield
    else:
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
        try:
            yield
        finally:
            signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGINT])


def _start(work: Callable[[Any], Any]) -> None:
    global _work
    # Ctrl-C is the parent's to answer.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    gc.set_threshold(200_000)
    Thread(target=_end_with_parent, daemon=True).start()
    _work = work


def _end_with_parent() -> None:
    from multiprocessing import parent_process

    if parent := parent_process():
        parent.join()
        os._exit(1)


def _apply(item: object) -> Any:
    assert _work
    return _work(item)
