"""`runtime.json`, from which clients on this machine learn the API's port."""

import json
import logging
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path

_log = logging.getLogger(__name__)


@contextmanager
def announced(home: Path, port: int) -> Iterator[None]:
    """Keep the file while the port is served. A later server's file is left alone."""
    path = home / "runtime.json"
    started = datetime.now(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")
    content = json.dumps({"dashboardPort": port, "pid": os.getpid(), "startedAt": started})
    try:
        home.mkdir(mode=0o700, parents=True, exist_ok=True)
        draft = path.with_suffix(f".{os.getpid()}.tmp")
        draft.write_text(content, encoding="utf-8")
        draft.replace(path)
    except OSError as error:
        _log.warning("%s cannot be written (%s), so clients need IRIS_URL.", path, error.strerror)
    try:
        yield
    finally:
        with suppress(OSError):
            if path.read_bytes() == content.encode():
                path.unlink()
