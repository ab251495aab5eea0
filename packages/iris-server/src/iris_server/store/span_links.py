"""What calls with no parent span leave for the next of their turn: digests and ids, for a day."""

from collections.abc import Mapping, Sequence
from datetime import UTC, datetime, timedelta

from sqlalchemy import Connection, delete, insert, select

from .columns import chunks
from .tables import span_links

_KEPT = timedelta(days=1)


class SpanLinks:
    """The links, as one transaction sees them."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection

    def get(self, keys: Sequence[str]) -> dict[str, str]:
        """Return the external id that each known key leads to."""
        query = select(span_links.c.digest, span_links.c.external_id)
        found = (
            self._connection.execute(query.where(span_links.c.digest.in_(k))) for k in chunks(keys)
        )
        return {key: external_id for rows in found for key, external_id in rows}

    def put(self, links: Mapping[str, str]) -> None:
        """Set links, and forget the old ones."""
        now = datetime.now(UTC)
        self._connection.execute(delete(span_links).where(span_links.c.made_at < now - _KEPT))
        for keys in chunks(list(links)):
            self._connection.execute(delete(span_links).where(span_links.c.digest.in_(keys)))
            rows = [{"digest": key, "external_id": links[key], "made_at": now} for key in keys]
            self._connection.execute(insert(span_links), rows)
