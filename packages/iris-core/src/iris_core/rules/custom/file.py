"""`custom-rules.json`: read on every change, and written under a lock in one step."""

import json
import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Literal, Self

from ...errors import IrisError
from .deployed import NOTHING_DEPLOYED, Deployed, Quarantined, sort_entries

FILE_NAME = "custom-rules.json"
FORMAT_VERSION = 1
_LOCK_SECONDS = 30


class RulesFileError(IrisError):
    """The file cannot be read or written. It has been left as it was."""


class RulesFile:
    """The deployed rules of one Iris home."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._known: tuple[bytes | None, Deployed] = (None, NOTHING_DEPLOYED)

    @classmethod
    def in_home(cls, home: Path) -> Self:
        """Return the file of a home, which need not exist."""
        return cls(home / FILE_NAME)

    def read(self) -> Deployed:
        """Return the rules, as one object until the file changes. A broken file is set aside."""
        try:
            # Bytes are compared, since two edits can share a size and a modification time.
            content, known = self._content(), self._known
            if content != known[0]:
                document = self._document(content)
                deployed = sort_entries(
                    document["rules"], str(self.path), document.get("accepted", ())
                )
                known = self._known = (content, deployed)
        except RulesFileError as error:
            return Deployed(quarantined=(Quarantined("", FILE_NAME, str(error), may_gate=True),))
        return known[1]

    @contextmanager
    def editing(self, key: Literal["rules", "accepted"] = "rules") -> Iterator[list[Any]]:
        """Lock the file and yield its entries as written. Changes to the list are then saved."""
        from filelock import FileLock

        try:
            self.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            with FileLock(f"{self.path}.lock", timeout=_LOCK_SECONDS, mode=0o600):
                document = self._document(self._content())
                yield document.setdefault(key, [])
                self._replace(json.dumps(document, indent=2).encode() + b"\n")
        except OSError as error:
            raise RulesFileError(f"{self.path}: cannot write: {error.strerror or error}") from None

    def _content(self) -> bytes | None:
        try:
            return self.path.read_bytes()
        except FileNotFoundError:
            return None
        except OSError as error:
            raise RulesFileError(f"{self.path}: cannot read: {error.strerror}") from None

    def _document(self, content: bytes | None) -> dict[str, Any]:
        if content is None:
            return {"version": FORMAT_VERSION, "rules": []}
        if not content.strip():  # as a crash or a full disk leaves a file
            raise RulesFileError(
                f"{self.path}: is empty, so any rules that it held are lost. Restore it from a "
                "backup, or delete it to start with none."
            )
        try:
            document = json.loads(content)
        except (ValueError, RecursionError) as error:
            raise RulesFileError(f"{self.path}: not valid JSON: {error}. Correct it.") from None
        if not isinstance(document, dict) or not isinstance(document.get("rules"), list):
            raise RulesFileError(f'{self.path}: should be {{"version": 1, "rules": [...]}}')
        if not isinstance(document.get("accepted", []), list):
            raise RulesFileError(f"{self.path}: accepted should be a list")
        if document.get("version", FORMAT_VERSION) != FORMAT_VERSION:
            raise RulesFileError(f"{self.path}: version should be 1. Is it from a newer Iris?")
        return document

    def _replace(self, content: bytes) -> None:
        target = self.path.resolve()  # a link to the file stays a link
        descriptor, temporary = tempfile.mkstemp(dir=target.parent, prefix=f".{FILE_NAME}.")
        try:
            with os.fdopen(descriptor, "wb") as file:
                file.write(content)
                file.flush()
                os.fsync(descriptor)
            Path(temporary).replace(target)
        finally:
            Path(temporary).unlink(missing_ok=True)
