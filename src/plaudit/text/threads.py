"""Spread batches over the cores. Kernels and polars release the GIL, so threads are enough."""

import os
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache, wraps
from itertools import chain, islice
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

_thread = threading.local()


def thread_count() -> int:
    """The threads to use: one inside a worker, else PLAUDIT_THREADS, else one a core."""
    if getattr(_thread, "alone", False):
        return 1
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return max(1, int(os.environ.get("PLAUDIT_THREADS") or cores or 1))


@contextmanager
def single_threaded() -> Iterator[None]:
    """Keep this thread's work on this thread."""
    before, _thread.alone = getattr(_thread, "alone", False), True
    try:
        yield
    finally:
        _thread.alone = before


def once(load: Callable[[], Result]) -> Callable[[], Result]:
    """Keep what `load` gives. Threads that ask together share one call."""
    lock, cached = threading.Lock(), cache(load)

    @wraps(load)
    def loaded() -> Result:
        with lock:
            return cached()

    return loaded


def in_parallel(function: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
    """Map over threads, in order, holding only a few items at a time."""
    rest = iter(items)
    opening = list(islice(rest, 2))
    items = chain(opening, rest)
    if len(opening) < 2 or (threads := thread_count()) == 1:
        yield from map(function, items)
        return
    with ThreadPoolExecutor(threads) as pool:
        pending: deque[Future[Result]] = deque()
        for item in items:
            pending.append(pool.submit(single_threaded()(function), item))
            if len(pending) > threads:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
