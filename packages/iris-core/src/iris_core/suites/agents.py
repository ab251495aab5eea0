"""The three ways to reach an agent. Whatever it does costs only the case that it was given."""

import json
import os
import signal
import subprocess
import sys
import tempfile
import threading
import time
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import IO, TYPE_CHECKING, Any

from ..errors import IrisError
from ..model.limits import Limits
from ..model.parse import too_large
from .replies import Reply

if TYPE_CHECKING:
    from .collector import Collector

_SECONDS_TO_LOAD = 120
_SECONDS_TO_EXIT = 6
_STDERR_BYTES = 2000
_Process = subprocess.Popen[bytes]


class Agent(ABC):
    """Threads can share one. The turns of a case come from one thread."""

    def __init__(self, timeout: float, limits: Limits) -> None:
        self.timeout = timeout
        self.limits = limits

    @abstractmethod
    def reply(self, case: Mapping[str, Any]) -> Reply:
        """Put one turn to the agent. Raises `IrisError` only if no case could run."""

    @abstractmethod
    def close(self, *, at_once: bool) -> None:
        """End whatever was started."""

    @property
    def timed_out(self) -> str:
        """The error of a turn that took too long."""
        return f"The agent did not answer within {self.timeout:g} s (--timeout)"


class _ProcessAgent(Agent):
    def __init__(self, timeout: float, limits: Limits) -> None:
        super().__init__(timeout, limits)
        self._running: set[_Process] = set()
        self._starting = threading.Lock()
        self._is_closed = False

    def close(self, *, at_once: bool) -> None:
        with self._starting:
            self._is_closed = True
        running = list(self._running)
        for process in running:
            if at_once:
                _kill(process)
            elif process.stdin:
                with suppress(OSError):
                    process.stdin.close()
        for process in running if not at_once else ():
            with suppress(subprocess.TimeoutExpired):
                process.wait(_SECONDS_TO_EXIT)
            self._end(process)

    def _start(self, command: str | list[str], **options: Any) -> _Process:
        with self._starting:
            if self._is_closed:
                raise IrisError("the run was stopped")
            # In a group of its own, so that ending it ends what it started.
            process = subprocess.Popen(
                command, stdout=subprocess.PIPE, start_new_session=True, **options
            )
            self._running.add(process)
        return process

    def _end(self, process: _Process) -> None:
        _kill(process)
        self._running.discard(process)
        with suppress(OSError), process:
            pass


class FunctionAgent(_ProcessAgent):
    """`module:function`, in a process for each thread, which is replaced if it dies."""

    def __init__(self, name: str, timeout: float, limits: Limits) -> None:
        super().__init__(timeout, limits)
        if not all(name.rpartition(":")):
            raise IrisError("--agent: write it as module:function or path/to/file.py:function")
        self._name = name
        self._own = threading.local()

    def reply(self, case: Mapping[str, Any]) -> Reply:
        worker = getattr(self._own, "worker", None)
        if worker is None or worker.poll() is not None:
            worker = self._own.worker = self._loaded()
        return self._exchange(worker, json.dumps(case).encode() + b"\n", self.timeout)

    def _loaded(self) -> _Process:
        # With -P, a file of the user's named like one that the worker imports is not taken for it.
        command = [sys.executable, "-P", "-m", f"{__package__}.worker", self._name]
        worker = self._start(command, stdin=subprocess.PIPE)
        if error := self._exchange(worker, b"", max(self.timeout, _SECONDS_TO_LOAD)).error:
            raise IrisError(
                f"--agent {self._name} cannot be loaded: {error}. It runs in Iris's own Python; "
                "for an agent in another environment, use --command."
            )
        return worker

    def _exchange(self, worker: _Process, request: bytes, seconds: float) -> Reply:
        assert worker.stdin and worker.stdout
        line, most = b"", 4 * self.limits.trace_bytes  # spans repeat much of a trace
        with _deadline(worker, seconds) as is_late, suppress(OSError, ValueError):
            worker.stdin.write(request)
            worker.stdin.flush()
            line = worker.stdout.readline(most)
        if line.endswith(b"\n"):
            return Reply(**json.loads(line))
        with suppress(subprocess.TimeoutExpired):
            worker.wait(0 if line else 1)
        self._end(worker)
        if len(line) == most:
            return Reply(error=f"The agent's reply is {too_large(self.limits)}")
        return Reply(error=self.timed_out if is_late.is_set() else _ending(worker))


class CommandAgent(_ProcessAgent):
    """A shell command, started for each turn with the case as JSON on its stdin."""

    def __init__(
        self, command: str, collector: "Collector", timeout: float, limits: Limits
    ) -> None:
        super().__init__(timeout, limits)
        self._command = command
        self._collector = collector

    def reply(self, case: Mapping[str, Any]) -> Reply:
        with (
            tempfile.TemporaryFile() as stdin,
            tempfile.TemporaryFile() as stderr,
            self._collector.inbox() as inbox,
        ):
            stdin.write(json.dumps(case).encode() + b"\n")
            stdin.seek(0)
            started, variables = time.perf_counter(), os.environ | inbox.variables
            process = self._start(
                self._command, shell=True, stdin=stdin, stderr=stderr, env=variables
            )
            assert process.stdout
            with _deadline(process, self.timeout) as is_late:
                printed = process.stdout.read(self.limits.trace_bytes + 1)
                is_too_large = len(printed) > self.limits.trace_bytes
                if not is_too_large:
                    process.wait()
            latency_ms = (time.perf_counter() - started) * 1000
            self._end(process)
            if is_too_large:
                return Reply(error=f"The agent's reply is {too_large(self.limits)}")
            if is_late.is_set() or process.returncode:
                why = self.timed_out if is_late.is_set() else _ending(process) + _tail(stderr)
                return Reply(error=why, telemetry=inbox.records)
            return Reply.printed(printed, latency_ms, inbox.records)


@contextmanager
def _deadline(process: _Process, seconds: float) -> Iterator[threading.Event]:
    is_late = threading.Event()

    def stop() -> None:
        is_late.set()
        _kill(process)

    timer = threading.Timer(seconds, stop)
    timer.daemon = True
    timer.start()
    try:
        yield is_late
    finally:
        timer.cancel()


def _kill(process: _Process) -> None:
    with suppress(OSError):
        if sys.platform == "win32":
            command = ["taskkill", "/T", "/F", "/PID", str(process.pid)]
            subprocess.run(command, capture_output=True, check=False)
        else:
            os.killpg(process.pid, signal.SIGKILL)


def _ending(process: _Process) -> str:
    code = process.returncode
    return f"The agent was ended by signal {-code}" if code < 0 else f"The agent exited with {code}"


def _tail(stderr: IO[bytes]) -> str:
    start = max(0, stderr.seek(0, os.SEEK_END) - _STDERR_BYTES)
    stderr.seek(start)
    # A line that is cut may hold half a secret, which no masker would know.
    lines = stderr.read().decode(errors="replace").strip().splitlines()[bool(start) :]
    return ":\n" + "\n".join(lines[-5:]) if lines else ""
