"""The browsers that are signed in. Only digests are kept, so a copy of the table opens nothing."""

from collections.abc import Collection
from datetime import UTC, datetime

from sqlalchemy import Connection, delete, insert, select

from .tables import sessions


class Sessions:
    """The sessions, as one transaction sees them."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection

    def begin(self, digest: str, expires_at: datetime) -> None:
        """Record a session, and forget those that have expired."""
        self._connection.execute(delete(sessions).where(sessions.c.expires_at < datetime.now(UTC)))
        self._connection.execute(insert(sessions).values(digest=digest, expires_at=expires_at))

    def live(self, digests: Collection[str]) -> str | None:
        """Return the one of `digests` that is signed in, if any."""
        query = select(sessions.c.digest).where(
            sessions.c.digest.in_(digests), sessions.c.expires_at > datetime.now(UTC)
        )
        return next(iter(self._connection.scalars(query)), None)

    def end(self, digests: Collection[str]) -> None:
        """Sign these out."""
        self._connection.execute(delete(sessions).where(sessions.c.digest.in_(digests)))
