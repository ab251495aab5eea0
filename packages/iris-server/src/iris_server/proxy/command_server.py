"""A server that the proxy starts, and talks to on stdio."""

import shutil
import subprocess
import threading
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress

from iris_core.errors import IrisError

# As long as the SDKs' clients wait before they insist.
_GRACE_SECONDS = 2


class CommandServer:
    """Its stderr is the proxy's own."""

    def __init__(self, command: Sequence[str], variables: Mapping[str, str]) -> None:
        program = shutil.which(command[0]) or command[0]  # On Windows, npx is npx.cmd.
        pipe = subprocess.PIPE
        try:
            self._process = subprocess.Popen(
                [program, *command[1:]], stdin=pipe, stdout=pipe, env=variables
            )
        except OSError as error:
            raise IrisError(
                f"{command[0]}: {error.strerror}. Give the server's command after --."
            ) from None
        self._writing = threading.Lock()

    def send(self, line: bytes) -> None:
        """Write a line. If the server has gone, `run` says so."""
        assert self._process.stdin
        with self._writing, suppress(OSError, ValueError):
            self._process.stdin.write(line)
            self._process.stdin.flush()

    def run(self, take: Callable[[bytes], None]) -> int:
        """Pass on each line until the server ends, and return its exit code."""
        assert self._process.stdout
        reader = threading.Thread(target=self._read, args=[take], daemon=True)
        reader.start()
        code = self._process.wait()
        reader.join(_GRACE_SECONDS)  # A child of the server's may keep the pipe open.
        return code

    def stop(self, *, at_once: bool = False) -> None:
        """Close its input, and end it if that does not."""
        assert self._process.stdin
        steps = [self._process.stdin.close, self._process.terminate, self._process.kill]
        for step in steps[at_once:]:
            with suppress(OSError, subprocess.TimeoutExpired):
                step()
                self._process.wait(_GRACE_SECONDS)
                return

    def _read(self, take: Callable[[bytes], None]) -> None:
        try:
            for line in self._process.stdout or ():
                take(line if line.endswith(b"\n") else line + b"\n")
        finally:
            self.stop()  # It can no longer answer.
