"""The database: opened on first use, and again after any fault."""

import sqlite3
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from sqlalchemy import Connection, Executable, exc

from . import schema
from .backend import Backend, Mode
from .commits import SharedCommits
from .consistency import first_inconsistency
from .errors import DeadlockError, OverloadedError
from .postgres import Postgres
from .pulse import Pulse
from .sqlite import Sqlite
from .transaction import Transaction

T = TypeVar("T")

_DEADLOCK_RETRIES = 3


class Store:
    """One database. It can be shared between threads, and every fault is a `StorageError`."""

    def __init__(self, location: Path | str) -> None:
        """`location` is a SQLite file, or a PostgreSQL URL."""
        self._backend: Backend = (
            Sqlite(location) if isinstance(location, Path) else Postgres(location)
        )
        self._is_open = False
        self._writers: set[int] = set()
        self._opening = threading.Lock()
        self._commits = self._beside = SharedCommits(self.writing)
        if self._backend.shares_lock:
            self._beside = SharedCommits(partial(self.writing, "write_beside"))
        self._pulse = Pulse(self._try_writing)

    @property
    def place(self) -> str:
        """Where the data is, without any password."""
        return self._backend.place

    @property
    def waiting(self) -> int:
        """How many of this process's writes wait for their commit."""
        return sum(queue.waiting for queue in {self._commits, self._beside})

    @contextmanager
    def reading(self) -> Iterator[Transaction]:
        """Yield a snapshot, which no writer waits for."""
        with self._connection("read") as connection:
            yield Transaction(connection)

    def glance(self, query: Executable) -> Sequence[Any] | None:
        """Return a query's rows in one round trip. After a None, `reading` recovers or says why."""
        if self._is_open:
            with self._explained(), suppress(exc.DBAPIError), self._backend.engine.connect() as one:
                return one.execute(query).all()
        return None

    @contextmanager
    def writing(self, mode: Mode = "write") -> Iterator[Transaction]:
        """Hold the write lock of all processes, and commit unless the block raises."""
        with self._pulse.noting(), self._connection(mode) as connection:
            transaction = Transaction(connection)
            self._writers.add(threading.get_ident())
            try:
                yield transaction
            finally:
                self._writers.discard(threading.get_ident())
            transaction.flush()

    @property
    def is_writing(self) -> bool:
        """Whether this thread holds the write lock."""
        return threading.get_ident() in self._writers

    def write(self, work: Callable[[Transaction], T]) -> T:
        """Do `work` as `writing` would, sharing a commit with other threads. It may run twice."""
        return self._commits.run(work)

    def write_beside(self, work: Callable[[Transaction], T]) -> T:
        """Write while other servers do. `work` locks its traces with `traces.revisions`."""
        for _ in range(_DEADLOCK_RETRIES):
            with suppress(DeadlockError):
                return self._beside.run(work)
        return self.write(work)

    def write_fault(self) -> str | None:
        """Say why a write would not work now, without waiting for one."""
        return self._pulse.fault()

    def check(self) -> int:
        """Read from the database, and return how many migrations it has had."""
        with self.reading() as transaction:
            applied = schema.revision(transaction.connection, self.place)
        return schema.REVISIONS.index(applied) + 1 if applied else 0

    def damage(self) -> str | None:
        """Read everything, and return the first sign that it is not what was written."""
        with self.reading() as transaction:
            connection = transaction.connection
            return self._backend.damage(connection) or first_inconsistency(connection)

    def scrub(self) -> None:
        """Clear deleted text out of SQLite's search index and log."""
        with self._explained():
            self._backend.scrub(lambda: self._backend.begun("write"))

    def close(self) -> None:
        """Close the idle connections. The next use opens the database again."""
        self._is_open = False
        self._backend.close()

    def _try_writing(self) -> None:
        with self._connection("write_beside") as connection:
            connection.exec_driver_sql(f"DELETE FROM {schema.VERSION_TABLE} WHERE 1 = 0")

    @contextmanager
    def _connection(self, mode: Mode) -> Iterator[Connection]:
        with self._explained():
            self._backend.check_in_place()
            if not self._is_open:
                self._open()
            with self._backend.begun(mode) as connection:
                schema.revision(connection, self.place)  # a newer Iris may have come by since
                yield connection

    def _open(self) -> None:
        with self._opening:
            if self._is_open:
                return
            try:
                self._backend.prepare()
            except OSError as error:
                raise self._backend.explain(error) from None
            with self._backend.begun("read") as connection:
                is_current = schema.is_current(connection, self.place)
            if not is_current:
                with self._backend.begun("write") as connection:
                    if not schema.is_current(connection, self.place):
                        schema.upgrade(connection)
            self._is_open = True

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except exc.TimeoutError:
            raise OverloadedError from None
        except (exc.DBAPIError, sqlite3.Error) as error:
            self.close()
            raise self._backend.explain(getattr(error, "orig", error)) from None
