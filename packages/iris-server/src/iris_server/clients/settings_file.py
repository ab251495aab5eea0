"""Reads and saves another program's settings without ever damaging them."""

import os
import shutil
import tempfile
from itertools import count
from pathlib import Path
from typing import Any

from .syntax import Syntax, jsonc, rewrite, toml, yaml

Settings = dict[str, Any]

_BOM = "\ufeff"
_SYNTAXES: dict[str, Syntax] = {".yaml": yaml, ".toml": toml}


def syntax_of(path: Path) -> Syntax:
    return _SYNTAXES.get(path.suffix, jsonc)


class SettingsFile:
    """A settings file as it was when read. A missing file reads as an empty one.

    Raises `ValueError` for content that cannot be edited safely, and `OSError` as usual.
    """

    def __init__(self, path: Path) -> None:
        self.path = path
        self._syntax = syntax_of(path)
        self._bytes = self._read()
        try:
            text = self._bytes.decode()
        except UnicodeDecodeError as error:
            raise ValueError("it is not saved as UTF-8") from error
        self._bom = _BOM if text.startswith(_BOM) else ""
        self._newline = "\r\n" if 0 < text.count("\r\n") == text.count("\n") else "\n"
        self._text = text.removeprefix(_BOM).replace(self._newline, "\n")

    def settings(self) -> Settings:
        """A fresh copy of the content, to change and hand to `save`."""
        try:
            data = self._syntax.parse(self._text)
        except RecursionError as error:
            raise ValueError("it is nested too deeply") from error
        if not isinstance(data, dict):
            raise ValueError("its top level is not a set of keys and values")
        return data

    def save(self, settings: Settings) -> Path | None:
        """Write what differs, and return the backup of the earlier content, if there was any."""
        text = rewrite(self._syntax, self._text, self.settings(), settings)
        if not self._reads_as(text, settings):
            raise ValueError("its layout cannot be edited without changing other settings")

        # Dotfile managers link settings into place: write to the target and keep the link.
        target = self.path.resolve()
        target.parent.mkdir(parents=True, exist_ok=True)
        if target.exists() and not os.access(target, os.W_OK):
            raise ValueError("it is read-only")
        with tempfile.TemporaryDirectory(dir=target.parent, prefix=".iris-") as scratch:
            draft = Path(scratch, target.name)
            draft.write_bytes((self._bom + text.replace("\n", self._newline)).encode())
            if self._read() != self._bytes:
                raise ValueError("another program changed it just now")
            backup = None
            if target.exists():
                shutil.copymode(target, draft)
                backup = self._unused_backup_path()
                backup.touch(mode=0o600)
                backup.write_bytes(self._bytes)
            draft.replace(target)
        return backup

    def _reads_as(self, text: str, settings: Settings) -> bool:
        try:
            written = self._syntax.parse(text)
        except ValueError:
            return False
        return _without_empty_tables(written) == _without_empty_tables(settings)

    def _read(self) -> bytes:
        return self.path.read_bytes() if self.path.exists() else b""

    def _unused_backup_path(self) -> Path:
        paths = (self.path.with_name(f"{self.path.name}.iris-backup-{n}") for n in count(1))
        return next(path for path in paths if not path.exists())


def _without_empty_tables(settings: Settings) -> Settings:
    # In TOML, a table that was only implied by its children goes with the last of them.
    return {key: value for key, value in settings.items() if value != {}}
