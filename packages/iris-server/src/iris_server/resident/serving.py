"""The resident process. The hook that starts it hands it a listening socket as its stdin."""

import faulthandler
import os
import select
import socket
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path

from ..guarding.gate import store
from .answers import Answers
from .hook import ANSWERED, received, seconds_from

_IDLE_SECONDS = 1800
_LOOK_SECONDS = 1
# Far past the hook's own patience. Work that takes this long may never end, so start afresh.
_STUCK_SECONDS = 120
_FROZEN_SECONDS = 30


def serve(address: Path) -> None:
    """Answer hooks until none has come for a while, Iris is upgraded, or the socket is removed."""
    listener, answers = socket.socket(fileno=0), Answers()
    installed, own = _installation(), _identity(address)
    idle_seconds = seconds_from("IRIS_GUARD_IDLE_SECONDS", _IDLE_SECONDS)
    working: dict[threading.Thread, float] = {}
    last_used = time.monotonic()
    with listener:
        while time.monotonic() - last_used < idle_seconds and own and _identity(address) == own:
            # A rule that backtracks in `re` freezes this loop too. That watchdog is C.
            faulthandler.dump_traceback_later(_FROZEN_SECONDS, exit=True)
            working = {thread: since for thread, since in working.items() if thread.is_alive()}
            if any(time.monotonic() - since > _STUCK_SECONDS for since in working.values()):
                os._exit(1)
            if not select.select([listener], [], [], _LOOK_SECONDS)[0]:
                continue
            if _installation() != installed:
                break  # The waiting hook finds the line dead, and starts the new version.
            thread = threading.Thread(target=_attend, args=(listener.accept()[0], answers))
            last_used = working[thread] = time.monotonic()
            thread.start()
    faulthandler.dump_traceback_later(_STUCK_SECONDS, exit=True)
    for thread in working:
        thread.join()
    os._exit(0)


def _attend(connection: socket.socket, answers: Answers) -> None:
    stop = None
    with connection, suppress(OSError, ValueError):
        client, folder, event = received(connection).split(b"\0", 2)
        text, stop = answers.to(client.decode(), os.fsdecode(folder), event)
        connection.sendall(ANSWERED + text.encode())
    if stop and (fault := store(stop)):
        print(f"A stopped call was not stored: {fault}", file=sys.stderr, flush=True)


def _installation() -> list[object]:
    """Installing or removing a package changes the folder that holds it."""
    return [_identity(Path(place)) for place in (*sys.path, __file__)]


def _identity(path: Path) -> tuple[int, int] | None:
    try:
        found = path.stat()
    except OSError:
        return None
    return found.st_ino, found.st_mtime_ns


if __name__ == "__main__":
    serve(Path(sys.argv[1]))
