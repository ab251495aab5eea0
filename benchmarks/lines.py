"""Talk to a process in lines of JSON, as an MCP client on stdio does."""

import json
import subprocess
from io import BufferedReader
from itertools import count
from typing import Any, cast

PROTOCOL = "2025-11-25"


class Lines:
    """A process's stdin and stdout. So little runs here that the time is the other side's."""

    def __init__(self, process: subprocess.Popen[bytes]) -> None:
        self._stdin = cast(Any, process.stdin)
        self._stdout = BufferedReader(cast(Any, process.stdout))

    def send(self, value: Any) -> None:
        self._stdin.write(json.dumps(value).encode() + b"\n")

    def ask(self, value: Any) -> Any:
        self.send(value)
        return json.loads(self._stdout.readline())


class McpSession(Lines):
    """A session that has been initialised."""

    def __init__(self, process: subprocess.Popen[bytes]) -> None:
        super().__init__(process)
        self._ids = count(1)
        client = {"name": "benchmark", "version": "1"}
        self.request("initialize", protocolVersion=PROTOCOL, capabilities={}, clientInfo=client)
        self.send({"jsonrpc": "2.0", "method": "notifications/initialized"})

    def request(self, method: str, **params: Any) -> Any:
        """Return a request's result, which must be no error."""
        sent = {"jsonrpc": "2.0", "id": next(self._ids), "method": method, "params": params}
        reply = self.ask(sent)
        if "error" in reply or reply["result"].get("isError"):
            raise RuntimeError(f"{method} failed: {reply}")
        return reply["result"]
