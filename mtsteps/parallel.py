"""Threads whose number never changes a result."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import islice
from typing import NamedTuple


class Share(NamedTuple):
    """Every n-th item, from one of the first n."""

    first: int
    step: int

    def of[T](self, items: Iterable[T]) -> Iterator[T]:
        return islice(items, self.first, None, self.step)


WHOLE = Share(0, 1)


def available_threads() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def ordered_map[T, R](work: Callable[[T], R], items: Iterable[T], threads: int) -> Iterator[R]:
    """`map` on a thread pool. Results come in order, and only a few wait in memory."""
    if threads == 1:
        yield from map(work, items)
        return
    with ThreadPoolExecutor(threads) as pool:
        running: deque[Future[R]] = deque()
        for item in items:
            running.append(pool.submit(work, item))
            if len(running) > 2 * threads:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()
