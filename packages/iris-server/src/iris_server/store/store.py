"""The database: opened on first use, and again after any fault."""

import sqlite3
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar

from sqlalchemy import Connection, exc

from . import schema
from .backend import Backend
from .commits import SharedCommits
from .consistency import first_inconsistency
from .errors import OverloadedError
from .postgres import Postgres
from .sqlite import Sqlite
from .transaction import Transaction

T = TypeVar("T")


class Store:
    """One database. It can be shared between threads, and every fault is a `StorageError`."""

    def __init__(self, location: Path | str) -> None:
        """`location` is a SQLite file, or a PostgreSQL URL."""
        self._backend: Backend = (
            Sqlite(location) if isinstance(location, Path) else Postgres(location)
        )
        self._is_open = False
        self._writer: int | None = None
        self._opening = threading.Lock()
        self._commits = SharedCommits(self.writing)

    @property
    def place(self) -> str:
        """Where the data is, without any password."""
        return self._backend.place

    @property
    def waiting(self) -> int:
        """How many of this process's writes wait for their commit."""
        return self._commits.waiting

    @contextmanager
    def reading(self) -> Iterator[Transaction]:
        """Yield a snapshot, which no writer waits for."""
        with self._connection(writing=False) as connection:
            yield Transaction(connection)

    @contextmanager
    def writing(self) -> Iterator[Transaction]:
        """Hold the write lock of all processes, and commit unless the block raises."""
        with self._connection(writing=True) as connection:
            transaction = Transaction(connection)
            self._writer = threading.get_ident()
            try:
                yield transaction
            finally:
                self._writer = None
            transaction.flush()

    @property
    def is_writing(self) -> bool:
        """Whether this thread holds the write lock."""
        return self._writer == threading.get_ident()

    def write(self, work: Callable[[Transaction], T]) -> T:
        """Do `work` as `writing` would, sharing a commit with other threads. It may run twice."""
        return self._commits.run(work)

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
            self._backend.scrub(lambda: self._begun(writing=True))

    def close(self) -> None:
        """Close the idle connections. The next use opens the database again."""
        self._is_open = False
        self._backend.close()

    @contextmanager
    def _connection(self, *, writing: bool) -> Iterator[Connection]:
        with self._explained():
            self._backend.check_in_place()
            if not self._is_open:
                self._open()
            with self._begun(writing=writing) as connection:
                schema.revision(connection, self.place)  # a newer Iris may have come by since
                yield connection

    @contextmanager
    def _begun(self, *, writing: bool) -> Iterator[Connection]:
        with self._backend.engine.begin() as connection:
            self._backend.begin(connection, writing=writing)
            yield connection

    def _open(self) -> None:
        with self._opening:
            if self._is_open:
                return
            try:
                self._backend.prepare()
            except OSError as error:
                raise self._backend.explain(error) from None
            with self._begun(writing=False) as connection:
                is_current = schema.is_current(connection, self.place)
            if not is_current:
                with self._begun(writing=True) as connection:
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
