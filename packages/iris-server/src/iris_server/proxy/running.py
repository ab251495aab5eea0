"""One run of `iris proxy`, from starting the server to its exit code."""

import os
import signal
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import BinaryIO, Protocol

from iris_core.cli.terminal import complain

from .relay import Relay
from .watch import Watch


class Server(Protocol):
    """The other side."""

    def send(self, line: bytes) -> None: ...

    def run(self, take: Callable[[bytes], None]) -> int: ...

    def stop(self, *, at_once: bool = False) -> None: ...


def run_proxy(server: Server, watch: Watch, out: BinaryIO) -> int:
    """Relay until either side ends."""
    writing, is_wanted = threading.Lock(), threading.Event()

    def to_client(line: bytes) -> None:
        with writing, suppress(OSError, ValueError):  # If it has gone, stdin ends too.
            out.write(line)
            out.flush()

    relay = Relay(watch, to_client, server.send)

    def listen() -> None:
        try:
            # A file of its own, since Python cannot exit while a thread reads sys.stdin.
            for line in os.fdopen(os.dup(sys.stdin.fileno()), "rb"):
                relay.from_client(line if line.endswith(b"\n") else line + b"\n")
            relay.finish_judging()
        finally:
            is_wanted.set()
            server.stop()

    def interrupt(*_: object) -> None:
        is_wanted.set()
        threading.Thread(target=lambda: server.stop(at_once=True), daemon=True).start()

    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, interrupt)
    threading.Thread(target=listen, daemon=True).start()
    code = server.run(relay.from_server)
    why = f"The MCP server behind Iris ended, with exit code {code}."
    relay.fail_all(why)
    if is_wanted.is_set():
        code = 0
    else:
        complain("error", why)
    relay.finish_judging()
    watch.close()
    return code if code >= 0 else 128 - code
