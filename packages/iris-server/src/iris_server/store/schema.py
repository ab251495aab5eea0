"""Bring a database to this release's schema. Alembic is imported only when there is work for it."""

import logging
import threading
from pathlib import Path

from sqlalchemy import Connection, inspect

from .columns import scalar
from .errors import StorageError

VERSION_TABLE = "iris_schema"
REVISIONS = ("0001", "0002", "0003", "0004", "0005", "0006", "0007", "0008")
"""The migrations in `migrations/versions`, in order."""

_one_at_a_time = threading.Lock()  # Alembic keeps its context in globals


def is_current(connection: Connection, place: str) -> bool:
    """Whether no migration is due. Raises `StorageError` if a newer Iris has migrated it."""
    return (
        inspect(connection).has_table(VERSION_TABLE)
        and revision(connection, place) == REVISIONS[-1]
    )


def revision(connection: Connection, place: str) -> str | None:
    """Return the last migration that was applied, or raise `StorageError` if it is unknown."""
    found = scalar(connection, f"SELECT version_num FROM {VERSION_TABLE}")
    if found is not None and found not in REVISIONS:
        raise StorageError(
            f"{place} was written by a newer Iris (its schema is {found}, and this one knows "
            f"{REVISIONS[-1]}). It was left as it is. Upgrade Iris."
        )
    return None if found is None else str(found)


def upgrade(connection: Connection) -> None:
    """Apply the migrations that are due, within the caller's transaction: all of them or none."""
    logging.getLogger("alembic").setLevel(logging.WARNING)
    from alembic import command
    from alembic.config import Config

    config = Config(attributes={"connection": connection})
    folder = str(Path(__file__).with_name("migrations"))
    config.set_main_option("script_location", folder.replace("%", "%%"))
    with _one_at_a_time:
        command.upgrade(config, "head")
