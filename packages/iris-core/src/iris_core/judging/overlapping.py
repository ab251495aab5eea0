"""Let the traces that wait for the LLM judge wait together."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextvars import copy_context
from itertools import chain
from typing import TypeVar

T = TypeVar("T")
R = TypeVar("R")

_THREADS = 8
_MOST_AHEAD = 64


def overlapping(
    work: Callable[[T], R], items: Iterable[T], waits: Callable[[T], bool]
) -> Iterator[R]:
    """Yield `work(item)` in order. An item for which `waits` holds is done on another thread."""
    remaining = iter(items)
    for item in remaining:
        if waits(item):
            yield from _on_threads(work, chain([item], remaining), waits)
            return
        yield work(item)


def _on_threads(
    work: Callable[[T], R], items: Iterator[T], waits: Callable[[T], bool]
) -> Iterator[R]:
    from concurrent.futures import Future, ThreadPoolExecutor

    pool = ThreadPoolExecutor(_THREADS)
    pending: deque[Future[R]] = deque()
    try:
        for item in items:
            if waits(item):
                pending.append(pool.submit(copy_context().run, work, item))
            else:
                pending.append(Future())
                pending[-1].set_result(work(item))
            while pending and (len(pending) > _MOST_AHEAD or pending[0].done()):
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
