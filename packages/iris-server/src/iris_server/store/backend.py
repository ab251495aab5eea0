"""What differs between the two databases."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from contextlib import AbstractContextManager

from sqlalchemy import Connection, Engine

from .errors import StorageError

Begin = Callable[[], AbstractContextManager[Connection]]

LOCK_SECONDS = 60


class Backend(ABC):
    """One database. `place` names it in messages, and holds no password."""

    engine: Engine
    place: str

    @abstractmethod
    def prepare(self) -> None:
        """Make the database ready to be connected to and migrated."""

    @abstractmethod
    def begin(self, connection: Connection, *, writing: bool) -> None:
        """Start a snapshot or, if `writing`, wait for the one write lock of all processes."""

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
