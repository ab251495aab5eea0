"""A backup: one SQLite file, which also holds the home's deployed rules and audit log."""

import os
import sqlite3
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from .errors import StorageError

_BACKUP_MARK = int.from_bytes(b"irsb")
_AS_IT_LIES = "mode=ro&immutable=1"  # without its log
_LOGS = ("-wal", "-shm")


def write_backup(database: Path, target: Path, files: Mapping[str, bytes]) -> None:
    """Copy one moment of a database that may be in use, and put `files` into the copy."""
    with _copied(database, target) as copy:
        copy.execute("DROP TABLE IF EXISTS home_files")
        copy.execute("CREATE TABLE home_files (name TEXT PRIMARY KEY, content BLOB)")
        copy.executemany("INSERT INTO home_files VALUES (?, ?)", files.items())
        copy.execute(f"PRAGMA application_id = {_BACKUP_MARK}")


def unpack_backup(backup: Path, target: Path) -> dict[str, bytes] | None:
    """Write a backup's database to `target`, and return its files. A plain copy has none."""
    with _copied(backup, target) as copy:
        tables = {name for (name,) in copy.execute("SELECT name FROM sqlite_master")}
        if "iris_schema" not in tables:
            raise StorageError(f"{backup} is not a backup of Iris.")
        copy.execute("PRAGMA application_id = 0")
        if "home_files" not in tables:
            return None
        files = dict(copy.execute("SELECT name, content FROM home_files"))
        copy.execute("DROP TABLE home_files")
        return files


def set_aside(database: Path, folder: Path) -> None:
    """Move a database with its logs into `folder`, or raise `StorageError` if it is in use."""
    # Opening a backup that lies beside another database's log would replay that log into it.
    if database.exists() and not is_backup(database) and _is_in_use(database):
        raise StorageError(
            f"{database} is in use. Stop every Iris that uses it, those that editors started too."
        )
    for suffix in (*_LOGS, ""):
        with suppress(FileNotFoundError):
            Path(f"{database}{suffix}").rename(folder / f"{database.name}{suffix}")


def is_backup(path: Path) -> bool:
    """Whether `write_backup` made this file, and Iris has not used it since."""
    try:
        with _opened(path, _AS_IT_LIES) as file:
            return bool(file.execute("PRAGMA application_id").fetchone()[0] == _BACKUP_MARK)
    except sqlite3.Error:
        return False


def has_log(database: Path) -> bool:
    """Whether a write-ahead log with something in it lies beside the file."""
    log = Path(f"{database}-wal")
    return log.exists() and log.stat().st_size > 0


def _opened(path: Path, mode: str) -> closing[sqlite3.Connection]:
    return closing(sqlite3.connect(f"{path.absolute().as_uri()}?{mode}", uri=True))


def _is_in_use(database: Path) -> bool:
    try:
        with closing(sqlite3.connect(database, timeout=0, isolation_level=None)) as connection:
            connection.execute("PRAGMA locking_mode = EXCLUSIVE")
            connection.execute("BEGIN EXCLUSIVE")
    except sqlite3.Error as error:
        return error.sqlite_errorcode & 0xFF == sqlite3.SQLITE_BUSY
    return False


@contextmanager
def _copied(source: Path, target: Path) -> Iterator[sqlite3.Connection]:
    """Yield a whole copy, which replaces `target` only once the block has ended well."""
    draft = target.with_name(f".{target.name}.{os.getpid()}.tmp")
    mode = _AS_IT_LIES if is_backup(source) else "mode=ro"
    try:
        draft.touch(mode=0o600)
        with (
            _opened(source, mode) as original,
            closing(sqlite3.connect(draft, isolation_level=None)) as copy,
        ):
            original.backup(copy)
            copy.execute("PRAGMA journal_mode = DELETE")
            if copy.execute("PRAGMA integrity_check(1)").fetchone() != ("ok",):
                raise StorageError(f"{source} is damaged, so it was not copied.")
            yield copy
        draft.replace(target)
    except sqlite3.Error as error:
        raise StorageError(f"{source} cannot be copied to {target.parent}: {error}.") from None
    except OSError as error:
        raise StorageError(f"{target}: cannot write: {error.strerror}") from None
    finally:
        with suppress(OSError):
            draft.unlink()
