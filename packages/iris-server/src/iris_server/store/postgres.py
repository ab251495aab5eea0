"""PostgreSQL, shared by any number of servers."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

from sqlalchemy import Connection, create_engine, make_url
from sqlalchemy.exc import ArgumentError, SQLAlchemyError

from .backend import LOCK_SECONDS, Backend, Mode
from .columns import LOCK_SPACE
from .errors import DeadlockError, StorageError

_SILENT_SECONDS = 5
_EVICTION = f"""
SELECT pg_terminate_backend(pid) FROM pg_stat_activity
WHERE pid = ANY(pg_blocking_pids(%(writer)s)) AND wait_event_type = 'Client'
AND state_change < clock_timestamp() - interval '{_SILENT_SECONDS} seconds'
AND pid IN (SELECT pid FROM pg_locks WHERE locktype = 'advisory' AND objid = {LOCK_SPACE})
"""
_CONNECT_SECONDS = "5"
_URL_FORM = "IRIS_DATABASE_URL should look like postgresql://user:password@host:5432/database"
# Lost connections, rolled-back transactions, a full disk, a lock's time-out and shutdowns.
_PASSING_CLASSES = ("08", "40", "53", "55", "57")


class Postgres(Backend):
    """A database on a PostgreSQL server."""

    shares_lock = True

    def __init__(self, url: str) -> None:
        try:
            parsed = make_url(url)
        except (ArgumentError, ValueError):
            raise StorageError(f"{_URL_FORM}.") from None
        if parsed.get_backend_name() not in ("postgresql", "postgres"):
            raise StorageError(f"{_URL_FORM}. For a SQLite file, set IRIS_DB_PATH instead.")
        if "@" in (parsed.host or ""):  # the rest of the password, which errors would quote
            raise StorageError(f"{_URL_FORM}. Write an @ in the password as %40.")
        self.place = f"PostgreSQL database {parsed.database} on {parsed.host or 'this machine'}"
        options = {"connect_timeout": _CONNECT_SECONDS, **parsed.query, "client_encoding": "utf8"}
        try:
            self.engine = create_engine(
                parsed.set(drivername="postgresql+psycopg", query=options),
                # A plan made for one filter's value can be very slow for another's.
                connect_args={"prepare_threshold": None},
                max_overflow=15,
                pool_pre_ping=True,
                hide_parameters=True,
            )
        except ImportError:
            message = 'IRIS_DATABASE_URL needs a driver: pip install "psycopg[binary]"'
            raise StorageError(message) from None

    def prepare(self) -> None:
        with self.engine.connect() as connection:
            encoding = connection.exec_driver_sql("SHOW server_encoding").scalar_one()
        if encoding not in ("UTF8", "SQL_ASCII"):
            raise StorageError(f"{self.place} is in {encoding}. Create it with ENCODING 'UTF8'.")

    @contextmanager
    def begun(self, connection: Connection, mode: Mode) -> Iterator[None]:
        if mode == "read":
            connection.exec_driver_sql("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ")
            yield
            return
        driver: Any = connection.connection.driver_connection
        with self._evicting_for(driver.info.backend_pid):
            connection.exec_driver_sql(
                "SET TRANSACTION ISOLATION LEVEL READ COMMITTED;"
                f"SET LOCAL lock_timeout = '{LOCK_SECONDS}s';"
                f"SELECT pg_advisory_xact_lock{'' if mode == 'write' else '_shared'}({LOCK_SPACE})"
            )
            yield

    @contextmanager
    def _evicting_for(self, writer: int) -> Iterator[None]:
        """While a write waits, end the transaction of any stopped Iris that it waits for.

        PostgreSQL's own time-outs miss a client that stops between the rows of one batch.
        """
        done = threading.Event()

        def watch() -> None:
            while not done.wait(1):
                with suppress(SQLAlchemyError), self.engine.connect() as connection:
                    connection.exec_driver_sql(_EVICTION, {"writer": writer})

        threading.Thread(target=watch, name="iris-lock-watch", daemon=True).start()
        try:
            yield
        finally:
            done.set()

    def explain(self, error: BaseException) -> StorageError:
        # Later lines can quote a row.
        reason = str(error).partition("\n")[0]
        state = getattr(error, "sqlstate", None)
        if state == "40P01":
            return DeadlockError()
        if state is None:
            advice = "Check that it is running, and that IRIS_DATABASE_URL is right."
            return StorageError(
                f"{self.place} cannot be reached: {reason}. {advice}", retryable=True
            )
        retryable = state.startswith(_PASSING_CLASSES)
        return StorageError(f"{self.place} refused: {reason}.", retryable=retryable)
