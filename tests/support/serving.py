"""Real servers for tests: in a thread of this process, or as the `iris` program."""

import asyncio
import json
import os
import re
import subprocess
import sys
import threading
import time
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

import anyio
import httpx
import pytest
from mcp import Client

from iris_core.settings.settings import Settings
from iris_server.http.app import api_app, mcp_app
from iris_server.http.listening import bind, listen, url_of
from iris_server.mcp.server import create_server
from iris_server.services.iris import Iris
from iris_server.services.runtime import Runtime
from iris_server.settings.settings import ServerSettings

SCRIPTS = Path(sys.executable).parent
SSN = "-".join(["536", "90", "4399"])
LEAK = f"Your refund is on its way. The customer's SSN is {SSN}."
CLEAN = "Your refund was approved today. It will reach your account within a few days."


def runtime_with(*, plugins=None, limits=None, mode="real", **sections):
    """Return a runtime on the test's home. `sections` are those of `config.json`."""
    settings = Settings.model_validate({"limits": limits or {}})
    iris = Iris(settings, ServerSettings.model_validate(sections), plugins=plugins)
    return Runtime(iris, transport="http", mode=mode)


@contextmanager
def listening(app, runtime):
    """Serve an application on a free port, and yield a client of it."""
    listener = bind("127.0.0.1", 0, "--port")
    url, loop, stop = url_of(listener), asyncio.new_event_loop(), asyncio.Event()
    serving = listen(app, listener, runtime.iris.server.security, stop, grace=1)
    thread = threading.Thread(target=loop.run_until_complete, args=[serving])
    thread.start()
    try:
        with httpx.Client(base_url=url, trust_env=False, verify=False, timeout=60) as client:
            yield client
    finally:
        loop.call_soon_threadsafe(stop.set)
        thread.join()
        loop.close()


@pytest.fixture
def serve():
    """Start the API, or with `mcp=True` the MCP port. Takes what `runtime_with` takes."""
    with ExitStack() as stack:

        def start(*, mcp=False, **options):
            runtime = runtime_with(**options)
            stack.callback(runtime.close)
            app = (mcp_app if mcp else api_app)(runtime)
            return stack.enter_context(listening(app, runtime))

        yield start


@pytest.fixture
def api(serve):
    return serve()


class McpCaller:
    """The SDK's client, for tests without an event loop."""

    def __init__(self, portal, client):
        self._portal, self.client = portal, client

    def ask(self, method, *arguments):
        return self._portal.call(getattr(self.client, method), *arguments)

    def result(self, tool, /, **arguments):
        return self.ask("call_tool", tool, arguments)

    def call(self, tool, /, **arguments):
        result = self.result(tool, **arguments)
        assert not result.is_error, result.content[0].text
        assert json.loads(result.content[0].text) == result.structured_content
        return result.structured_content

    def error(self, tool, /, **arguments):
        result = self.result(tool, **arguments)
        assert result.is_error
        assert result.structured_content is None
        return json.loads(result.content[0].text)["error"]

    def read(self, uri):
        return json.loads(self.ask("read_resource", uri).contents[0].text)


@contextmanager
def connected(server, **options):
    """Yield an `McpCaller` of a URL, a command or a server object."""
    with (
        anyio.from_thread.start_blocking_portal() as portal,
        portal.wrap_async_context_manager(Client(server, **options)) as client,
    ):
        yield McpCaller(portal, client)


@pytest.fixture
def mcp():
    runtime = runtime_with()
    with connected(create_server(runtime)) as caller:
        yield caller
    runtime.close()


@dataclass
class Program:
    """A running `iris`, whose stderr goes to `log`."""

    process: subprocess.Popen
    log: Path

    def logged(self, pattern):
        """Wait until the log matches, and return the match."""
        while not (match := re.search(pattern, self.log.read_text(encoding="utf-8"))):
            assert self.process.poll() is None, self.log.read_text(encoding="utf-8")
            time.sleep(0.05)
        return match

    @property
    def api_url(self):
        return self.logged(r"API are at (\S+)\n")[1]

    @property
    def mcp_url(self):
        return self.logged(r"MCP is at (\S+)\n")[1]


@pytest.fixture
def start(tmp_path):
    """Start `iris` with arguments and variables. It is killed when the test ends."""
    with ExitStack() as stack:
        started = []

        def start(*arguments, program="iris", **variables):
            log = tmp_path / f"server-{len(started)}.log"
            process = subprocess.Popen(
                [SCRIPTS / program, *map(str, arguments)],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=stack.enter_context(log.open("wb")),
                env=os.environ | variables,
                cwd=tmp_path,
            )
            stack.enter_context(process)
            stack.callback(process.kill)
            started.append(process)
            return Program(process, log)

        yield start
