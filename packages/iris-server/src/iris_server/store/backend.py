"""What differs between the two databases."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import Literal

from sqlalchemy import Connection, Engine

from .errors import StorageError

Mode = Literal["read", "write", "write_beside"]
"""Those that `write_beside` each other share the lock where they can, and lock their own traces."""
Begin = Callable[[], AbstractContextManager[Connection]]

LOCK_SECONDS = 60


class Backend(ABC):
    """One database. `place` names it in messages, and holds no password."""

    engine: Engine
    place: str
    shares_lock = False

    @abstractmethod
    def prepare(self) -> None:
        """Make the database ready to be connected to and migrated."""

    @abstractmethod
    def begun(self, mode: Mode) -> AbstractContextManager[Connection]:
        """Start a snapshot, or wait for the write lock. Commit unless the block raises."""

    @abstractmethod
    def explain(self, error: BaseException) -> StorageError:
        """Say what an error of the driver or the system means, and how to fix it."""

    def check_in_place(self) -> None:  # noqa: B027
        """Raise `StorageError` if open connections lead to a database that has been replaced."""

    def close(self) -> None:
        """Close the idle connections."""
        self.engine.dispose()

    def damage(self, connection: Connection) -> str | None:
        """Read the whole database, if it can be checked so, and return the first fault."""
        return None

    def scrub(self, begin: Begin) -> None:  # noqa: B027
        """Remove what deleted rows have left behind, if the database does not do so itself."""
