"""PostgreSQL, shared by any number of servers."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

from sqlalchemy import Connection, create_engine, make_url
from sqlalchemy.exc import ArgumentError, DBAPIError

from .backend import LOCK_SECONDS, Backend, Mode
from .columns import LOCK_SPACE
from .errors import DeadlockError, StorageError
from .evicting import Evictor

_WRITING = f"BEGIN ISOLATION LEVEL READ COMMITTED; SET LOCAL lock_timeout = '{LOCK_SECONDS}s'"
_BEGINNINGS: dict[Mode, str] = {
    "read": "BEGIN ISOLATION LEVEL REPEATABLE READ",
    "write": f"{_WRITING}; SELECT pg_advisory_xact_lock({LOCK_SPACE})",
    "write_beside": f"{_WRITING}; SELECT pg_advisory_xact_lock_shared({LOCK_SPACE})",
}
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
                isolation_level="AUTOCOMMIT",  # The driver's own BEGIN would cost a round trip.
                hide_parameters=True,
            )
        except ImportError:
            message = 'IRIS_DATABASE_URL needs a driver: pip install "psycopg[binary]"'
            raise StorageError(message) from None
        self._evictor = Evictor(self.engine)

    def prepare(self) -> None:
        with self.engine.connect() as connection:
            encoding = connection.exec_driver_sql("SHOW server_encoding").scalar_one()
        if encoding not in ("UTF8", "SQL_ASCII"):
            raise StorageError(f"{self.place} is in {encoding}. Create it with ENCODING 'UTF8'.")

    @contextmanager
    def begun(self, mode: Mode) -> Iterator[Connection]:
        with self.engine.connect() as connection, ExitStack() as stack:

            def begin() -> None:
                if mode != "read":
                    driver: Any = connection.connection.driver_connection
                    stack.enter_context(self._evictor.watching(driver.info.backend_pid))
                connection.exec_driver_sql(_BEGINNINGS[mode])

            try:
                begin()
            except DBAPIError as error:
                if not error.connection_invalidated:
                    raise
                connection.rollback()  # It was lost while it lay in the pool, and is now replaced.
                begin()
            yield connection
            connection.commit()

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
