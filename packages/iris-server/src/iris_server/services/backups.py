"""Back up a SQLite installation to one file, and bring it back."""

import tempfile
from contextlib import closing, suppress
from datetime import UTC, datetime
from pathlib import Path

from iris_core.errors import IrisError
from iris_core.rules.custom.file import FILE_NAME

from ..store import backups
from ..store.store import Store
from .iris import Iris

# Not `config.json`, which can hold keys.
_HOME_FILES = (FILE_NAME, "audit.log")


def back_up(iris: Iris, target: Path) -> None:
    """Write the database, deployed rules and audit log to a new file. Servers may be running."""
    database = _database(iris, "pg_dump --format=custom --file=FILE URL")
    if not database.exists():
        raise IrisError(f"{database}: there is no database yet, so there is nothing to back up.")
    if target.exists():
        raise IrisError(f"{target} exists already. Name a new file.")
    iris.store.check()
    held = (iris.home / name for name in _HOME_FILES)
    backups.write_backup(database, target, {f.name: f.read_bytes() for f in held if f.exists()})


def restore(iris: Iris, backup: Path) -> Path | None:
    """Put a backup in place. Returns the folder that holds what it replaced, if anything."""
    database = _database(iris, "pg_restore --clean --dbname=URL FILE")
    if not backup.is_file():
        raise IrisError(f"{backup}: no such file.")
    for folder in (iris.home, database.parent):
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=database.parent, prefix=".restoring-") as scratch:
        ready = Path(scratch) / database.name
        files = backups.unpack_backup(backup, ready)
        with closing(Store(ready)) as store:
            if fault := store.damage():
                raise IrisError(f"{backup} is damaged ({fault}). Nothing was changed.")
        prefix = f"before-restore-{datetime.now(UTC):%Y%m%d-%H%M%S}-"
        kept = Path(tempfile.mkdtemp(dir=database.parent, prefix=prefix))
        try:
            backups.set_aside(database, kept)
            ready.replace(database)
            if files is not None:
                _restore_files(iris.home, files, kept)
        finally:
            with suppress(OSError):
                kept.rmdir()  # only if it is empty
    return kept if kept.exists() else None


def _restore_files(home: Path, files: dict[str, bytes], kept: Path) -> None:
    for name in _HOME_FILES:
        file = home / name
        if file.exists():
            (kept / name).write_bytes(file.read_bytes())
        if name in files:
            file.touch(mode=0o600)
            file.write_bytes(files[name])
        else:
            file.unlink(missing_ok=True)


def _database(iris: Iris, instead: str) -> Path:
    if iris.server.storage.url:
        raise IrisError(f"Everything is in PostgreSQL, so use its own tool: {instead}")
    return Path(iris.store.place)
