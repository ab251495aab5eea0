"""Let concurrent writes share one commit."""

import threading
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import AbstractContextManager
from typing import Any, Generic, TypeVar

from .errors import OverloadedError, StorageError

T = TypeVar("T")
Result = TypeVar("Result")

QUEUE_LENGTH = 256


class SharedCommits(Generic[T]):
    """The thread that gets the lock does all the work that is waiting, in one transaction.

    A lone write so pays for no hand-over, and none returns before its commit.
    """

    def __init__(
        self, begin: Callable[[], AbstractContextManager[T]], length: int = QUEUE_LENGTH
    ) -> None:
        self._begin = begin
        self._places = threading.BoundedSemaphore(length)
        self._writing = threading.Lock()
        self._waiting: list[tuple[Callable[[T], Any], Future[Any]]] = []

    @property
    def waiting(self) -> int:
        """How many writes are not yet committed."""
        return len(self._waiting)

    def run(self, work: Callable[[T], Result]) -> Result:
        """Do and commit `work`. It is rolled back and done again if another's work raises."""
        if not self._places.acquire(blocking=False):
            raise OverloadedError
        outcome: Future[Result] = Future()
        try:
            self._waiting.append((work, outcome))
            with self._writing:
                if not outcome.done():
                    self._drain()
        finally:
            self._places.release()
        return outcome.result()

    def _drain(self) -> None:
        batch = self._waiting[:]
        try:
            self._commit(batch)
        finally:
            # After an interrupt, what is not done stays for its own thread to do.
            self._waiting[: len(batch)] = [job for job in batch if not job[1].done()]

    def _commit(self, batch: list[tuple[Callable[[T], Any], Future[Any]]]) -> None:
        try:
            with self._begin() as transaction:
                results = [work(transaction) for work, _ in batch]
        except Exception as error:
            # If the database is away, trying each alone would only repeat the wait.
            if len(batch) == 1 or (isinstance(error, StorageError) and error.retryable):
                for _, outcome in batch:
                    outcome.set_exception(error)
            else:
                for job in batch:
                    self._commit([job])
        else:
            for (_, outcome), result in zip(batch, results, strict=True):
                outcome.set_result(result)
