"""What the proxies of one client have read. It is on disk only while one of them runs."""

import hashlib
import json
import os
import threading
import time
import uuid
from contextlib import suppress
from io import FileIO
from pathlib import Path

from filelock import FileLock, Timeout

from iris_core.readers.loose import Object

from ..guarding.folder import private_folder

_PAGE_SECONDS = 3600
_WAIT_SECONDS = 10


class Journal:
    """Entries that every member appends and reads, in a file for each hour. Two hours are kept."""

    def __init__(self, group: str) -> None:
        self._root = private_folder("proxies")
        self._lock = threading.Lock()
        self._files: dict[int, FileIO] = {}
        self._offsets: dict[FileIO, int] = {}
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
        with self._lock:
            self._open()[-1].write(f"\n{json.dumps(entry)}\n".encode())

    def news(self) -> list[Object]:
        """Return the entries since the last time, anyone's."""
        entries = []
        with self._lock:
            for file in self._open():
                offset = self._offsets.get(file, 0)
                file.seek(offset)
                whole, end, _ = file.readall().rpartition(b"\n")
                self._offsets[file] = offset + len(whole) + len(end)
                for line in filter(None, whole.split(b"\n")):
                    with suppress(ValueError, RecursionError):  # as a full disk leaves one
                        entries.append(json.loads(line))
        return entries

    def close(self) -> None:
        """Leave. The last to do so deletes what was read."""
        for file in self._files.values():
            file.close()
        self._seat.release()
        with suppress(OSError), self._roll():
            self._clear_deserted()

    def _open(self) -> list[FileIO]:
        """Return the last hour's file and this hour's, and delete older ones."""
        now = self.page
        if now not in self._files:
            for page in {now - 1, now} - self._files.keys():
                self._files[page] = FileIO(self._folder / f"{page}.jsonl", "a+", opener=_privately)
            for page in [page for page in self._files if page not in (now - 1, now)]:
                self._offsets.pop(self._files[page], 0)
                self._files.pop(page).close()
            for path in self._folder.glob("*.jsonl"):
                if int(path.stem) < now - 1:
                    with suppress(OSError):
                        path.unlink()
        return [self._files[page] for page in sorted(self._files)]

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


def _privately(path: str, flags: int) -> int:
    return os.open(path, flags, 0o600)
