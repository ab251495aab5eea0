"""Judge records on several cores, in input order and in bounded memory."""

import gc
import os
import pickle
import signal
import sys
import threading
import time
from collections import deque
from collections.abc import Generator, Iterable, Iterator
from contextlib import contextmanager
from functools import cache, partial
from io import BytesIO
from itertools import chain, islice
from pathlib import Path

from ..errors import IrisError
from ..judging.evaluator import Evaluator
from ..judging.overlapping import overlapping
from ..readers.records import Record
from .checked import Checked, Rejected
from .checker import Job, check_record
from .loading import load_evaluator

_SOLO_SECONDS = 1.5
"""Work after which starting more processes is likely to pay."""
_MAX_AUTOMATIC_JOBS = 8
_BATCH_BYTES = 1024 * 1024
_BATCH_RECORDS = 64
_BATCHES_PER_JOB = 3

_worker_job: Job


def check_records(
    records: Iterable[Record], job: Job, evaluator: Evaluator, jobs: int | None
) -> Generator[Checked | Rejected, None, None]:
    """Judge with `jobs` processes; by default with one, and with more if the work proves long."""
    remaining = iter(records)
    workers = jobs or min(_cores(), _MAX_AUTOMATIC_JOBS)
    if jobs is None or jobs == 1:
        started, busy = time.monotonic(), 0.0
        for record in remaining:
            if _waits(record, evaluator):
                yield from _checked(chain([record], remaining), job, evaluator)
                return
            before = time.monotonic()
            outcome = check_record(record, job, evaluator)
            busy += time.monotonic() - before
            yield outcome
            # Workers take whole batches, which would hold up a slow, live stream.
            if workers > 1 and busy > max(_SOLO_SECONDS, (before - started) / 4):
                break
        else:
            return
    yield from _in_parallel(remaining, job, workers)


def _in_parallel(records: Iterator[Record], job: Job, workers: int) -> Iterator[Checked | Rejected]:
    from concurrent.futures import BrokenExecutor, Future, ProcessPoolExecutor
    from multiprocessing import get_context

    threshold = gc.get_threshold()[0]
    pool = ProcessPoolExecutor(workers, get_context("spawn"), _start_worker, (job, threshold))
    pending: deque[Future[list[Checked | Rejected]]] = deque()
    try:
        for batch in _batches(records):
            with _ctrl_c_deferred():
                pending.append(pool.submit(_check_batch, batch))
            while pending and (len(pending) > workers * _BATCHES_PER_JOB or pending[0].done()):
                yield from pending.popleft().result()
        while pending:
            yield from pending.popleft().result()
    except BrokenExecutor:
        raise IrisError("a worker process died. Run again with --jobs 1 to see why.") from None
    finally:
        pool.shutdown(cancel_futures=True)


@contextmanager
def _ctrl_c_deferred() -> Iterator[None]:
    # A worker started here inherits the mask, so Ctrl-C cannot catch it half started.
    if sys.platform == "win32":
        yield
        return
    before = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _batches(records: Iterator[Record]) -> Iterator[bytes]:
    # Pickled one by one, so that a batch of large traces is cut short.
    for first in records:
        batch = BytesIO()
        pickler = pickle.Pickler(batch)
        for record in chain([first], islice(records, _BATCH_RECORDS - 1)):
            pickler.dump(record)
            if batch.tell() > _BATCH_BYTES:
                break
        pickler.dump(None)
        yield batch.getvalue()


def _start_worker(job: Job, gc_threshold: int) -> None:
    global _worker_job
    gc.set_threshold(gc_threshold)
    _worker_job = job
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the main process to handle.
    threading.Thread(target=_exit_with_parent, daemon=True).start()


def _exit_with_parent() -> None:
    from multiprocessing import parent_process

    if parent := parent_process():
        parent.join()
        os._exit(1)


def _check_batch(batch: bytes) -> list[Checked | Rejected]:
    evaluator = _evaluator(_worker_job.config)
    records = iter(pickle.Unpickler(BytesIO(batch)).load, None)
    return list(_checked(records, _worker_job, evaluator))


def _checked(
    records: Iterator[Record], job: Job, evaluator: Evaluator
) -> Iterator[Checked | Rejected]:
    check = partial(check_record, job=job, evaluator=evaluator)
    return overlapping(check, records, partial(_waits, evaluator=evaluator))


def _waits(record: Record, evaluator: Evaluator) -> bool:
    return record.trace is not None and evaluator.may_ask_judge(record.trace)


@cache
def _evaluator(config: Path | None) -> Evaluator:
    return load_evaluator(config)


def _cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1
