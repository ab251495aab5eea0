"""What the proxies of one client have read. It is on disk only while one of them runs."""

import hashlib
import json
import os
import time
import uuid
from contextlib import suppress
from pathlib import Path

from filelock import FileLock, Timeout

from iris_core.readers.loose import Object

from ..guarding.folder import private_folder

_PAGE_SECONDS = 3600
_WAIT_SECONDS = 10
_APPENDING = os.O_WRONLY | os.O_APPEND | os.O_CREAT | getattr(os, "O_BINARY", 0)


class Journal:
    """Entries that every member appends and reads, in a file for each hour. Two hours are kept."""

    def __init__(self, group: str) -> None:
        self._root = private_folder("proxies")
        self._offsets: dict[int, int] = {}
        name = hashlib.sha256(os.fsencode(group)).hexdigest()[:16]
        with self._roll():
            self._clear_deserted()
            self._folder = private_folder("proxies", name)
            self._seat = FileLock(self._folder / f"{uuid.uuid4().hex}.seat", thread_local=False)
            self._seat.acquire()
            if not (named := self._folder / "session").exists():
                named.write_text(uuid.uuid4().hex)
            self.session_id = named.read_text()

    @property
    def page(self) -> int:
        """The number of the file that is being written."""
        return int(time.time() // _PAGE_SECONDS)

    def append(self, entry: Object) -> None:
        """Add an entry. One write keeps it whole among those of other processes."""
        descriptor = os.open(self._file(self.page), _APPENDING, 0o600)
        try:
            os.write(descriptor, f"\n{json.dumps(entry)}\n".encode())
        finally:
            os.close(descriptor)

    def news(self) -> list[Object]:
        """Return the entries since the last time, anyone's."""
        pages = (self.page - 1, self.page)
        if pages[1] not in self._offsets:
            self._offsets = {page: self._offsets.get(page, 0) for page in pages}
            for file in self._folder.glob("*.jsonl"):
                if int(file.stem) < pages[0]:
                    file.unlink(missing_ok=True)
        return [entry for page in pages for entry in self._read(page)]

    def close(self) -> None:
        """Leave. The last to do so deletes what was read."""
        self._seat.release()
        with suppress(OSError), self._roll():
            self._clear_deserted()

    def _read(self, page: int) -> list[Object]:
        try:
            with open(self._file(page), "rb", buffering=0) as file:  # noqa: PTH123
                file.seek(self._offsets[page])
                whole, end, _ = file.readall().rpartition(b"\n")
        except FileNotFoundError:
            return []
        self._offsets[page] += len(whole) + len(end)
        entries = []
        for line in filter(None, whole.split(b"\n")):
            with suppress(ValueError, RecursionError):  # as a full disk leaves one
                entries.append(json.loads(line))
        return entries

    def _file(self, page: int) -> str:
        return f"{self._folder}{os.sep}{page}.jsonl"

    def _roll(self) -> FileLock:
        return FileLock(self._root / "lock", timeout=_WAIT_SECONDS)

    def _clear_deserted(self) -> None:
        """Also what a killed proxy left, since its lock goes with it."""
        for folder in filter(Path.is_dir, self._root.iterdir()):
            if not any(map(_is_taken, folder.glob("*.seat"))):
                for file in folder.iterdir():
                    file.unlink(missing_ok=True)
                folder.rmdir()


def _is_taken(seat: Path) -> bool:
    try:
        with FileLock(seat, timeout=0):
            return False
    except Timeout:
        return True
