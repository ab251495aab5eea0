"""SQLite in WAL mode, shared by any number of processes on one machine."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import cast

from filelock import FileLock
from sqlalchemy import Connection, QueuePool, create_engine, exc

from .backend import LOCK_SECONDS, Backend, Begin, Mode
from .backups import has_log, is_backup
from .columns import scalar
from .errors import DamagedRecordError, StorageError

_PRAGMAS = (
    "synchronous = FULL",  # A commit outlives a power cut. Concurrent writes share the wait.
    "fullfsync = ON",  # without which macOS leaves it in the drive's cache
    "secure_delete = ON",
    "cache_size = -32000",
    "wal_autocheckpoint = 4000",
    "journal_size_limit = 67108864",
)
_CANNOT_WRITE = "cannot be opened for writing. Check its folder's permissions, or set IRIS_HOME"
_DAMAGED = (
    "is damaged, or is no Iris database. It was left as it is. "
    "Run `iris restore BACKUP`, or move it away to start afresh"
)
_CAUSES = {
    sqlite3.SQLITE_BUSY: (f"was kept locked by another process for {LOCK_SECONDS} seconds", True),
    sqlite3.SQLITE_FULL: ("cannot grow, because the disk is full. Free some space", True),
    sqlite3.SQLITE_IOERR: ("cannot be read or written. Is the disk full or failing?", True),
    sqlite3.SQLITE_READONLY: (_CANNOT_WRITE, False),
    sqlite3.SQLITE_CANTOPEN: (_CANNOT_WRITE, False),
    sqlite3.SQLITE_CORRUPT: (_DAMAGED, False),
    sqlite3.SQLITE_NOTADB: (_DAMAGED, False),
}
_PAGES_A_MERGE = 2000
_LARGEST_REWRITE = 2**30


class Sqlite(Backend):
    """A database file."""

    def __init__(self, path: Path) -> None:
        self._path = path.absolute()
        self._opened: os.stat_result | None = None
        self._is_replaced = False
        self.place = str(self._path)
        self.engine = create_engine(
            "sqlite://",
            creator=self._connect,
            poolclass=QueuePool,
            max_overflow=-1,
            pool_use_lifo=True,
            hide_parameters=True,
        )

    def prepare(self) -> None:
        self._path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        # Switching to WAL does not wait for other processes, as other statements do.
        with FileLock(f"{self._path}.lock", timeout=LOCK_SECONDS, mode=0o600):
            self.engine.dispose()
            is_copy = is_backup(self._path)
            if is_copy and has_log(self._path):  # SQLite would replay that log into the backup.
                raise StorageError(
                    f"{self.place} is a backup, but the log of the database before it still lies "
                    "beside it. Stop Iris, and run `iris restore BACKUP`."
                )
            # Only if it is missing: closing a file drops this process's SQLite locks on it.
            if not self._path.exists():
                self._path.touch(mode=0o600)
            with closing(self._connect()) as connection:
                tables = {name for (name,) in connection.execute("SELECT name FROM sqlite_master")}
                if tables and "iris_schema" not in tables:
                    message = "is another program's database. Set IRIS_DB_PATH to a new file."
                    raise StorageError(f"{self.place} {message}")
                if not tables:  # It can be set only before the first table is made.
                    connection.execute("PRAGMA auto_vacuum = INCREMENTAL")
                if is_copy:
                    connection.execute("PRAGMA application_id = 0")
                connection.execute("PRAGMA journal_mode = WAL")
        self._opened = self._path.stat()

    @contextmanager
    def begun(self, mode: Mode) -> Iterator[Connection]:
        with self.engine.begin() as connection:
            scalar(connection, "BEGIN" if mode == "read" else "BEGIN IMMEDIATE")
            yield connection

    def explain(self, error: BaseException) -> StorageError:
        if isinstance(error, OSError):
            reason = error.strerror or error
            return StorageError(f"{self.place} {_CANNOT_WRITE} ({reason}).")
        if str(error).startswith("Could not decode"):  # The driver goes on to quote the record.
            return DamagedRecordError()
        code = getattr(error, "sqlite_errorcode", 0) & 0xFF
        cause, retryable = _CAUSES.get(code, ("cannot be used", False))
        return StorageError(f"{self.place} {cause} ({error}).", retryable=retryable)

    def check_in_place(self) -> None:
        if self._was_replaced():
            self.close()
            raise StorageError(
                f"{self.place} was moved or replaced while Iris had it open. Restart Iris. "
                "To put a backup in its place, stop Iris and run `iris restore BACKUP`."
            )

    def close(self) -> None:
        is_connected = cast(QueuePool, self.engine.pool).checkedin()
        if is_connected and self._was_replaced() and not is_backup(self._path):
            # The log belongs to the file that was moved. Left here, it would spoil the next one.
            with suppress(exc.DBAPIError), self.engine.connect() as connection:
                connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)")
        self.engine.dispose()

    def damage(self, connection: Connection) -> str | None:
        verdict = connection.exec_driver_sql("PRAGMA integrity_check(1)").scalar_one()
        return None if verdict == "ok" else "SQLite's integrity check fails"

    def scrub(self, begin: Begin) -> None:
        # FTS5 keeps deleted words until its segments are merged. That is done in steps, between
        # which others can write. A negative size starts a full merge, and a positive one goes on.
        pages = -_PAGES_A_MERGE
        while self._merge(begin, pages):
            pages = _PAGES_A_MERGE
        with closing(self._connect()) as connection:
            _give_space_back(connection)
            connection.execute("PRAGMA wal_checkpoint(TRUNCATE)")

    def _was_replaced(self) -> bool:
        if self._opened and not self._is_replaced:
            try:
                now = self._path.stat()
            except OSError as error:
                return isinstance(error, FileNotFoundError)
            is_same = os.path.samestat(now, self._opened)
            was_written = now.st_mtime_ns != self._opened.st_mtime_ns
            self._is_replaced = not is_same or (was_written and is_backup(self._path))
            self._opened = now
        return self._is_replaced

    def _merge(self, begin: Begin, pages: int) -> bool:
        with begin() as connection:
            run = connection.exec_driver_sql
            before = run("SELECT total_changes()").scalar_one()
            run("INSERT INTO search (search, rank) VALUES ('merge', ?)", (pages,))
            return bool(run("SELECT total_changes()").scalar_one() - before > 1)

    def _connect(self) -> sqlite3.Connection:
        connection = sqlite3.connect(
            self._path, timeout=LOCK_SECONDS, isolation_level=None, check_same_thread=False
        )
        try:
            for pragma in _PRAGMAS:
                connection.execute(f"PRAGMA {pragma}")
        except sqlite3.Error:
            connection.close()
            raise
        return connection


def _give_space_back(connection: sqlite3.Connection) -> None:
    def read(pragma: str) -> int:
        return int(connection.execute(f"PRAGMA {pragma}").fetchone()[0])

    free, used = read("freelist_count"), read("page_count") - read("freelist_count")
    if read("auto_vacuum"):
        for _ in range(0, free, _PAGES_A_MERGE):  # Others can write between the steps.
            connection.executescript(f"PRAGMA incremental_vacuum({_PAGES_A_MERGE})")
    elif free > used / 2 and used * read("page_size") < _LARGEST_REWRITE:
        # A file from 0.1.0 must be written anew once, which holds up all writers.
        connection.executescript("PRAGMA auto_vacuum = INCREMENTAL; VACUUM")
