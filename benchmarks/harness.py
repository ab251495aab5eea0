"""What measurements share: a throw-away Iris home, the real program, and a table of results."""

import http.client
import json
import os
import platform
import re
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, field
from importlib import import_module
from pathlib import Path
from typing import Any, NamedTuple, TypeVar
from urllib.parse import urlsplit

import click

T = TypeVar("T")

IRIS = (sys.executable, "-m", "iris_core")
TRACES = "/api/v1/traces"
HEALTH = "/api/v1/health"
PATIENCE_SECONDS = 120
_IDLE_SECONDS = 3


class Row(NamedTuple):
    """One line of the table. It is `met` if the figure reaches its target."""

    what: str
    figure: str
    met: bool

    @classmethod
    def of_checks(cls, what: str, figure: object, met: bool, checks: Mapping[str, bool]) -> "Row":
        """Return a row that also needs each check to hold, and lists them."""
        said = ", ".join(name if held else f"NOT: {name}" for name, held in checks.items())
        return cls(what, f"{figure}; {said}", met and all(checks.values()))


class UnavailableError(Exception):
    """This machine lacks something that a measurement needs."""


class Answer(NamedTuple):
    """An HTTP response. Header names are in lower case."""

    status: int
    headers: Mapping[str, str]
    body: bytes

    def json(self) -> Any:
        return json.loads(self.body)


class Client(http.client.HTTPConnection):
    """One kept-alive connection, which costs the cores far less than httpx does."""

    def __init__(self, url: str) -> None:
        super().__init__(urlsplit(url).netloc, timeout=PATIENCE_SECONDS)
        self._last_sent = 0.0

    def send_only(self, path: str, body: Any = None, headers: Mapping[str, str] = {}) -> None:
        """GET, or POST if there is a body. A dict or a list is sent as JSON."""
        content = json.dumps(body).encode() if isinstance(body, dict | list) else body
        sent = {"content-type": "application/json", **headers}
        if time.monotonic() - self._last_sent > _IDLE_SECONDS:
            self.close()  # The server may have done so. The request opens a new connection.
        self._last_sent = time.monotonic()
        self.request("GET" if body is None else "POST", path, content, sent)

    def answer(self) -> Answer:
        """Wait for the response to what was sent."""
        response = self.getresponse()
        headers = {name.lower(): value for name, value in response.getheaders()}
        return Answer(response.status, headers, response.read())

    def ask(self, path: str, body: Any = None, headers: Mapping[str, str] = {}) -> Answer:
        """Send a request and wait for its response."""
        self.send_only(path, body, headers)
        return self.answer()


@dataclass
class Program:
    """A running `iris`, with pipes for stdin and stdout. Its stderr goes to `log_file`."""

    process: subprocess.Popen[bytes]
    log_file: Path

    @property
    def log(self) -> str:
        return self.log_file.read_text(encoding="utf-8", errors="replace")

    @property
    def url(self) -> str:
        """The address of the API, once it is open."""
        return self._logged(r"API are at (\S+)\n")

    @property
    def mcp_url(self) -> str:
        """The address of MCP over HTTP, once it is open."""
        return self._logged(r"MCP is at (\S+)\n")

    def ask(self, path: str, body: Any = None, headers: Mapping[str, str] = {}) -> Answer:
        """Make one request to the API, on a connection of its own."""
        with closing(Client(self.url)) as client:
            return client.ask(path, body, headers)

    def megabytes(self, *, peak: bool = False) -> float:
        """Return its resident memory. Linux only."""
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return int(re.findall(rf"{'VmHWM' if peak else 'VmRSS'}:\s*(\d+)", status)[0]) / 1024

    def stop(self) -> int:
        """Send SIGTERM, and return the exit code."""
        self.process.terminate()
        return self.process.wait(PATIENCE_SECONDS)

    def kill(self) -> None:
        """Send SIGKILL, and wait until it is gone."""
        self.process.kill()
        self.process.wait()

    def _logged(self, pattern: str) -> str:
        def found() -> list[str]:
            matches = re.findall(pattern, self.log)
            if not matches and self.process.poll() is not None:
                raise RuntimeError(f"iris ended early:\n{self.log}")
            return matches

        return wait_for(found)[0]


@dataclass
class Home:
    """An Iris home at `path`, with a `scratch` folder. Programs get none of the caller's settings.

    `variables` and `wrapper`, a command such as `prlimit`, apply to each program that follows.
    """

    path: Path
    scratch: Path
    cleanup: ExitStack
    variables: dict[str, str] = field(default_factory=dict)
    wrapper: Sequence[str] = ()

    @property
    def database(self) -> Path:
        return self.path / "iris.sqlite3"

    def run(
        self, *arguments: object, stdin: str = "", program: Sequence[str] = IRIS
    ) -> subprocess.CompletedProcess[str]:
        """Run a command to its end."""
        command = [*self.wrapper, *program, *map(str, arguments)]
        captured = {"input": stdin, "capture_output": True, "encoding": "utf-8"}
        return subprocess.run(command, **captured, **self._process_options())

    def start(self, *arguments: object) -> Program:
        """Start a command. It is killed when the home is removed."""
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "bufsize": 0}
        with tempfile.NamedTemporaryFile(dir=self.scratch, suffix=".log", delete=False) as log:
            command = [*self.wrapper, *IRIS, *map(str, arguments)]
            process = subprocess.Popen(command, stderr=log, **pipes, **self._process_options())
        self.cleanup.enter_context(process)
        self.cleanup.callback(process.kill)
        return Program(process, Path(log.name))

    def serve(self) -> Program:
        """Start the API and MCP over HTTP on free ports, and wait until the API answers."""
        ports = ("--port", 0, "--dashboard", "--dashboard-port", 0)
        server = self.start("serve", "--transport", "http", *ports)
        server.ask(HEALTH)
        return server

    def _process_options(self) -> dict[str, Any]:
        kept = {name: value for name, value in os.environ.items() if not name.startswith("IRIS_")}
        variables = {**kept, "IRIS_HOME": str(self.path), **self.variables}
        return {"env": variables, "cwd": self.scratch}


@contextmanager
def fresh_home() -> Iterator[Home]:
    """Yield a home that does not exist yet."""
    with ExitStack() as cleanup:
        scratch = Path(tempfile.mkdtemp(prefix="iris-benchmark-"))
        cleanup.callback(shutil.rmtree, scratch)
        yield Home(scratch / "home", scratch, cleanup)


def working(*wrapper: str) -> Sequence[str]:
    """Return a command that runs another, or raise `UnavailableError` if it cannot here."""
    if not shutil.which(wrapper[0]) or subprocess.run([*wrapper, "true"]).returncode:
        raise UnavailableError(f"`{wrapper[0]}` is missing or not allowed")
    return wrapper


def wait_for(condition: Callable[[], T]) -> T:
    """Return the condition's first true value."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not (value := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"nothing happened in {PATIENCE_SECONDS} seconds")
        time.sleep(0.01)
    return value


def timed(work: Callable[..., T], *arguments: Any) -> tuple[T, float]:
    """Return the result, and the seconds that it took by the clock."""
    started = time.perf_counter()
    return work(*arguments), time.perf_counter() - started


def command_for(package: str, names: Sequence[str]) -> click.Command:
    """Return a command that prints the rows of `measure()` in each named module of a package."""

    @click.command(help=import_module(package).__doc__)
    @click.argument("chosen", nargs=-1, type=click.Choice(names))
    def command(chosen: Sequence[str]) -> None:
        system = f"{platform.system()} {platform.machine()}, {os.cpu_count()} cores"
        print(f"{system}, Python {platform.python_version()}\n")
        print("| Name | What | Result | Target |\n|---|---|---|---|")
        met = [_print_rows(package, name) for name in chosen or names]
        sys.exit(0 if all(met) else 1)

    return command


def _print_rows(package: str, name: str) -> bool:
    are_all_met = True
    try:
        for what, figure, met in import_module(f"{package}.{name}").measure():
            print(f"| `{name}` | {what} | {figure} | {'met' if met else 'MISSED'} |", flush=True)
            are_all_met &= met
    except UnavailableError as reason:
        print(f"| `{name}` | | {reason} | not run |", flush=True)
    except BrokenPipeError as error:  # which Click would take for a closed stdout, and hide
        raise RuntimeError(f"{name}: a program closed its end") from error
    return are_all_met
