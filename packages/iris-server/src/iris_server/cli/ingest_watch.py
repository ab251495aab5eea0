"""`iris ingest --watch`: read again each file that changes, and pass on what is new in it."""

import os
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import partial

from iris_core.model.limits import Limits
from iris_core.readers.records import Record, holds_records
from iris_core.readers.sources import files_in

_PAUSE_SECONDS = 0.5
# A large file is read less often, so that watching takes at most this share of a core.
_BUSY_SHARE = 0.2


class Watch:
    """Knows each file's size and time, and a hash of each record that it held."""

    def __init__(self, paths: Sequence[str], limits: Limits) -> None:
        self._paths = paths
        self._holds_records = partial(holds_records, limits=limits)
        self._stamps: dict[str, tuple[int, int]] = {}
        self._known: dict[str, set[int]] = {}

    def rounds(
        self, read: Callable[[Sequence[str]], Iterable[Record]]
    ) -> Iterator[Iterator[Record]]:
        """Yield, for ever, the new and changed records of the files that have changed."""
        while True:
            started = time.monotonic()
            if changed := self._changed():
                yield self._new(read(changed))
            busy = time.monotonic() - started
            time.sleep(min(30, max(_PAUSE_SECONDS, busy / _BUSY_SHARE - busy)))

    def _changed(self) -> list[str]:
        stamps = {}
        for file in files_in(self._paths, self._holds_records):
            with suppress(OSError):  # It may have gone since.
                if not os.path.isdir(file):  # noqa: PTH112
                    status = os.stat(file)  # noqa: PTH116
                    stamps[file] = status.st_size, status.st_mtime_ns
        changed = [
            file for file, stamp in stamps.items() if stamp[0] and self._stamps.get(file) != stamp
        ]
        self._stamps = stamps
        self._known = {file: known for file, known in self._known.items() if file in stamps}
        return changed

    def _new(self, records: Iterable[Record]) -> Iterator[Record]:
        for record in records:
            content = (
                record.trace.model_dump_json(exclude_none=True)
                if record.trace
                else (record.line, record.error)
            )
            known = self._known.setdefault(record.file, set())
            if hash(content) not in known:
                known.add(hash(content))
                yield record
