"""MCP on stdin and stdout.

The SDK's own transport reads lines of any length, and drops the calls under way when input ends.
This one refuses a line past the size limit, and answers what it has accepted before it stops.
"""

import asyncio
import os
import threading
from collections.abc import Iterator
from concurrent.futures import CancelledError, Future
from contextlib import suppress
from typing import Any, BinaryIO

import anyio
from mcp import types
from mcp.server import Server
from mcp.shared.message import SessionMessage
from pydantic import ValidationError

from iris_core.errors import InvalidTraceError, LimitError

from ..services.decoding import LARGE_REQUEST_BYTES, decode_request
from ..services.runtime import GRACE_SECONDS, Runtime
from .framing import END_BYTES, request_id, without_lone_surrogates
from .outlet import write_out

_SKIP_BYTES = 1024 * 1024


class StdioTransport:
    """Serves one client until its input ends or `stop` is set."""

    def __init__(self, runtime: Runtime, stop: asyncio.Event, stdout: BinaryIO) -> None:
        self._runtime = runtime
        self._stop = stop
        self._stdout = stdout
        self._loop = asyncio.get_running_loop()
        self._to_server, self._incoming = anyio.create_memory_object_stream[
            SessionMessage | Exception
        ]()
        self._to_client, self._outgoing = anyio.create_memory_object_stream[SessionMessage]()
        self._unanswered: set[types.RequestId | None] = set()
        self._large: set[types.RequestId] = set()
        self._answered = asyncio.Condition()

    async def serve(self, server: Server[Any]) -> None:
        """Run `server`, and let the calls under way finish before it is closed."""
        # A daemon, since nothing can interrupt a read from stdin.
        threading.Thread(target=self._read, name="iris-stdin", daemon=True).start()
        options = server.create_initialization_options()
        async with asyncio.TaskGroup() as tasks:
            tasks.create_task(self._write())
            tasks.create_task(server.run(self._incoming, self._to_client, options))
            await self._stop.wait()
            with anyio.move_on_after(GRACE_SECONDS):
                await self.all_answered()
            self._to_server.close()

    async def all_answered(self) -> None:
        """Wait until each request so far has had its answer written."""
        await self._until_unanswered(0)

    def _read(self) -> None:
        # Not sys.stdin, whose lock a blocked thread would still hold when Python exits.
        with suppress(OSError, RuntimeError, CancelledError), os.fdopen(os.dup(0), "rb") as stdin:
            accepted: Future[None] | None = None
            for message, size in self._messages(stdin):
                # It is mostly done by now, and this thread need not wake while a call is served.
                if accepted:
                    accepted.result()
                accepted = asyncio.run_coroutine_threadsafe(self._accept(message, size), self._loop)
                if size > LARGE_REQUEST_BYTES:
                    accepted.result()
            if accepted:
                accepted.result()
        with suppress(RuntimeError):
            self._loop.call_soon_threadsafe(self._stop.set)

    def _messages(self, stdin: BinaryIO) -> Iterator[tuple["types.JSONRPCMessage | _Refusal", int]]:
        limit, setting = self._runtime.request_limit
        while line := stdin.readline(limit + 1):
            if len(line) > limit and not line.endswith(b"\n"):
                tail = line
                while not tail.endswith(b"\n") and (more := stdin.readline(_SKIP_BYTES)):
                    tail = tail[-END_BYTES:] + more
                why = f"the message is larger than {limit:,} bytes (setting {setting})"
                yield _Refusal.of(line, tail, types.INVALID_REQUEST, why), 0
            elif line.strip():
                yield self._parsed(line), len(line)

    def _parsed(self, line: bytes) -> "types.JSONRPCMessage | _Refusal":
        text = without_lone_surrogates(line).decode("utf-8-sig", "replace")
        try:
            decoded = decode_request(text.encode(), self._runtime)
            return types.jsonrpc_message_adapter.validate_python(decoded, by_name=False)
        except LimitError as error:
            return _Refusal.of(line, line, types.INVALID_REQUEST, str(error))
        except InvalidTraceError as error:
            return _Refusal.of(line, line, types.PARSE_ERROR, str(error))
        except ValidationError:
            return _Refusal.of(line, line, types.INVALID_REQUEST, "not a JSON-RPC 2.0 message")

    async def _accept(self, message: "types.JSONRPCMessage | _Refusal", size: int) -> None:
        if self._stop.is_set():
            return
        if isinstance(message, _Refusal):
            self._unanswered.add(message.id)
            await self._to_client.send(SessionMessage(message))
            return
        if isinstance(message, types.JSONRPCRequest):
            # A client that sends too much at once is made to wait.
            await self._until_unanswered(self._runtime.iris.server.security.requests_in_flight - 1)
            if size > LARGE_REQUEST_BYTES:
                await self._take_large_turn(message.id)
            self._unanswered.add(message.id)
        elif getattr(message, "method", None) == "notifications/cancelled":
            cancelled = (getattr(message, "params", None) or {}).get("requestId")
            await self._settle(cancelled if isinstance(cancelled, int | str) else None)
        with suppress(anyio.ClosedResourceError, anyio.BrokenResourceError):
            await self._to_server.send(SessionMessage(message))

    async def _write(self) -> None:
        async with self._outgoing:
            async for outgoing in self._outgoing:
                message = outgoing.message
                line = message.model_dump_json(by_alias=True, exclude_unset=True)
                try:
                    await write_out(self._stdout, line.encode() + b"\n")
                except OSError:  # The client has gone.
                    self._stop.set()
                if isinstance(message, types.JSONRPCResponse | types.JSONRPCError):
                    await self._settle(message.id)

    async def _settle(self, answered: types.RequestId | None) -> None:
        async with self._answered:
            self._unanswered.discard(answered)
            self._answered.notify_all()

    async def _take_large_turn(self, request: types.RequestId) -> None:
        async with self._answered:
            await self._answered.wait_for(lambda: self._large.isdisjoint(self._unanswered))
        self._large = {request}

    async def _until_unanswered(self, at_most: int) -> None:
        async with self._answered:
            await self._answered.wait_for(lambda: len(self._unanswered) <= at_most)


class _Refusal(types.JSONRPCError):
    """The answer to a line that never reaches the server."""

    @classmethod
    def of(cls, head: bytes, tail: bytes, code: int, why: str) -> "_Refusal":
        error = types.ErrorData(code=code, message=why)
        return cls(jsonrpc="2.0", id=request_id(head, tail), error=error)
