"""`audit.log` in the Iris home: one JSON entry a line, as the TypeScript Iris writes it."""

import json
import os
from collections import deque
from contextlib import suppress
from pathlib import Path

from pydantic import ValidationError

from .errors import StorageError
from .records import AuditEntry


class AuditFile:
    """The audit log of one Iris home."""

    def __init__(self, home: Path) -> None:
        self._path = home / "audit.log"

    def append(self, entry: AuditEntry) -> None:
        """Record a change. It is one write, so that the lines of two processes do not mix."""
        try:
            self._path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            with open(self._path, "ab", 0, opener=_owner_only) as file:
                file.write(json.dumps(entry.to_wire()).encode() + b"\n")
                os.fsync(file.fileno())
        except OSError as error:
            message = f"The change was made, but {self._path} cannot record it: {error.strerror}"
            raise StorageError(message) from None

    def latest(self, limit: int) -> list[AuditEntry]:
        """Return the last changes, newest first, without lines that were cut off or edited."""
        try:
            with self._path.open("rb") as file:
                lines = deque(file, maxlen=limit)
        except FileNotFoundError:
            return []
        except OSError as error:
            raise StorageError(f"{self._path}: cannot read: {error.strerror}") from None
        entries = []
        for line in reversed(lines):
            with suppress(ValidationError):
                entries.append(AuditEntry.model_validate_json(line))
        return entries


def _owner_only(path: str, flags: int) -> int:
    return os.open(path, flags, 0o600)
