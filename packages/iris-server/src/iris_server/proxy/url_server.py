"""A server on Streamable HTTP. The SDK's transport keeps sessions, streams and cancellations."""

import asyncio
import json
import logging
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any

import httpx2
from mcp.client.streamable_http import streamable_http_client
from mcp.shared import inbound
from mcp.shared.message import ClientMessageMetadata, SessionMessage
from mcp_types import jsonrpc_message_adapter
from pydantic import ValidationError

from iris_core.readers.loose import Object, dig, obj, objects, string

_VERSION = "io.modelcontextprotocol/protocolVersion"
_CONNECT_SECONDS = 30
_GRACE_SECONDS = 2
_INVALID_REQUEST = -32600


class UrlServer:
    """A client on stdio sends no headers, so those that the protocol asks for are made here."""

    def __init__(self, url: str, headers: Mapping[str, str]) -> None:
        self._url, self._headers = url, headers
        self._loop = asyncio.new_event_loop()
        self._outgoing: asyncio.Queue[bytes | None] = asyncio.Queue()
        self._methods: dict[Any, str] = {}
        self._agreed_version: str | None = None
        self._header_maps: dict[str, dict[tuple[str, ...], str]] = {}
        # The transport logs URLs and tracebacks, which may hold keys.
        for name in ("mcp", "httpx2"):
            logging.getLogger(name).setLevel(logging.CRITICAL)

    def send(self, line: bytes) -> None:
        """Queue a line."""
        self._loop.call_soon_threadsafe(self._outgoing.put_nowait, line)

    def run(self, take: Callable[[bytes], None]) -> int:
        """Pass on each message until `stop`."""
        self._loop.run_until_complete(self._relay(take))
        return 0

    def stop(self, *, at_once: bool = False) -> None:
        """End the session."""
        self._loop.call_soon_threadsafe(self._outgoing.put_nowait, None)

    async def _relay(self, take: Callable[[bytes], None]) -> None:
        timeout = httpx2.Timeout(None, connect=_CONNECT_SECONDS)  # The client has its own.
        options: Any = {"max_sse_event_size": None, "keep_open_on_network_error": True}
        async with (
            httpx2.AsyncClient(headers=self._headers, timeout=timeout) as client,
            streamable_http_client(self._url, http_client=client, **options) as (
                incoming,
                outgoing,
            ),
        ):
            reading = asyncio.create_task(self._read(incoming, take))
            while (line := await self._outgoing.get()) is not None:
                value = json.loads(line)
                for message in objects(value) or [obj(value)]:
                    await self._post(message, outgoing, take)
            with suppress(TimeoutError):
                async with asyncio.timeout(_GRACE_SECONDS):
                    while self._methods:
                        await asyncio.sleep(0.01)
            reading.cancel()

    async def _post(self, message: Object, outgoing: Any, take: Callable[[bytes], None]) -> None:
        try:
            parsed = jsonrpc_message_adapter.validate_python(message, by_name=False)
        except ValidationError:
            fault = {"code": _INVALID_REQUEST, "message": "This is no JSON-RPC message."}
            take(_line({"jsonrpc": "2.0", "id": message.get("id"), "error": fault}))
            return
        if "method" in message and "id" in message:
            self._methods[str(message["id"])] = message["method"]
        elif message.get("method") == "notifications/cancelled":
            self._methods.pop(str(dig(message, "params", "requestId")), None)
        metadata = ClientMessageMetadata(headers=self._headers_for(message))
        await outgoing.send(SessionMessage(parsed, metadata))

    async def _read(self, incoming: Any, take: Callable[[bytes], None]) -> None:
        async for item in incoming:
            if isinstance(item, Exception):
                continue
            message = item.message.model_dump(by_alias=True, mode="json", exclude_unset=True)
            if "method" not in message:
                self._learn(self._methods.pop(str(message.get("id")), None), message.get("result"))
            await asyncio.to_thread(take, _line(message))

    def _learn(self, method: str | None, result: Any) -> None:
        if method == "initialize":
            self._agreed_version = string(obj(result).get("protocolVersion"))
        for tool in objects(obj(result).get("tools")) if method == "tools/list" else ():
            schema = tool.get("inputSchema")
            if inbound.find_invalid_x_mcp_header(schema) is None:
                self._header_maps[string(tool.get("name"))] = inbound.x_mcp_header_map(schema)

    def _headers_for(self, message: Object) -> dict[str, str]:
        method, params = string(message.get("method")), obj(message.get("params"))
        if not (version := string(dig(params, "_meta", _VERSION))):
            agreed = None if method == "initialize" else self._agreed_version
            return {inbound.MCP_PROTOCOL_VERSION_HEADER: agreed} if agreed else {}
        headers = {inbound.MCP_PROTOCOL_VERSION_HEADER: version, inbound.MCP_METHOD_HEADER: method}
        if name := string(params.get(inbound.NAME_BEARING_METHODS.get(method, ""))):
            headers[inbound.MCP_NAME_HEADER] = inbound.encode_header_value(name)
        if method == "tools/call":
            header_map = self._header_maps.get(name, {})
            headers |= inbound.mcp_param_headers(header_map, obj(params.get("arguments")))
        return headers


def _line(message: Object) -> bytes:
    return json.dumps(message).encode() + b"\n"
