"""Take in request bodies: inflated, each within the size limit, and all within one budget."""

import asyncio
import zlib
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, nullcontext

from litestar.datastructures import MutableScopeHeaders
from litestar.exceptions import HTTPException
from litestar.types import Receive, Scope

from ..services.decoding import LARGE_REQUEST_BYTES

BODY_SECONDS = 120
LARGEST_BODIES_AT_ONCE = 4
_SMALLEST_BUDGET = 64 * 1024 * 1024
_GZIP = 16 + zlib.MAX_WBITS
# Small, since each gzip member that ends within a slice copies the rest of it.
_SLICE = 4096
_MAX_MEMBERS = 10_000


class Intake:
    """Bounds the requests that one port holds at a time, by number and by bytes."""

    def __init__(self, size_limit: int, size_setting: str, requests: int) -> None:
        self._size_limit = size_limit
        self._size_setting = size_setting
        self._free_requests = requests
        self._free_bytes = max(size_limit * LARGEST_BODIES_AT_ONCE, _SMALLEST_BUDGET)
        self._large_turn = asyncio.Lock()

    @asynccontextmanager
    async def body(self, scope: Scope, receive: Receive) -> AsyncIterator[bytes]:
        """Hold a place for the request and yield its plain body, or raise `HTTPException`."""
        if self._free_requests <= 0:
            raise _busy("setting security.requestsInFlight")
        headers = MutableScopeHeaders(scope)
        if int(headers.get("content-length", 0)) > self._size_limit:
            raise self._too_large()
        pieces: list[bytes] = []
        held = 0
        self._free_requests -= 1
        try:
            try:
                async with asyncio.timeout(BODY_SECONDS):
                    async for piece in self._plain(headers.get("content-encoding", ""), receive):
                        self._make_room(held, len(piece))
                        held += len(piece)
                        pieces.append(piece)
            except TimeoutError:
                message = f"the request did not arrive within {BODY_SECONDS} seconds"
                raise HTTPException(message, status_code=408) from None
            pieces[:] = [b"".join(pieces)]
            del headers["content-encoding"]
            headers["content-length"] = str(held)
            async with self._large_turn if held > LARGE_REQUEST_BYTES else nullcontext():
                yield pieces[0]
        finally:
            self._free_requests += 1
            self._free_bytes += held

    def _make_room(self, held: int, more: int) -> None:
        if held + more > self._size_limit:
            raise self._too_large()
        if more > self._free_bytes:
            raise _busy("too many large requests at once")
        self._free_bytes -= more

    def _plain(self, encoding: str, receive: Receive) -> AsyncIterator[bytes]:
        match encoding.strip().lower():
            case "" | "identity":
                return self._sent(receive)
            case "gzip" | "x-gzip":
                return _inflated(self._sent(receive), _GZIP)
            case "deflate":
                return _inflated(self._sent(receive), zlib.MAX_WBITS)
        raise HTTPException("Content-Encoding: use gzip, deflate or none", status_code=415)

    async def _sent(self, receive: Receive) -> AsyncIterator[bytes]:
        size, more = 0, True
        while more:
            message = await receive()
            if message["type"] != "http.request":
                raise HTTPException("the request was cut short", status_code=400)
            chunk, more = message.get("body", b""), message.get("more_body", False)
            size += len(chunk)
            if size > self._size_limit:
                raise self._too_large()
            yield chunk

    def _too_large(self) -> HTTPException:
        limit = f"{self._size_limit:,} bytes (setting {self._size_setting})"
        return HTTPException(f"the request is larger than {limit}", status_code=413)


async def _inflated(chunks: AsyncIterator[bytes], window: int) -> AsyncIterator[bytes]:
    # A slice inflates to about 4 MB at most, so the caller stops a bomb early.
    inflater, members = zlib.decompressobj(window), 1
    try:
        async for chunk in chunks:
            for start in range(0, len(chunk), _SLICE):
                rest = chunk[start : start + _SLICE]
                while rest:
                    if inflater.eof:
                        inflater, members = zlib.decompressobj(window), members + 1
                    if members > _MAX_MEMBERS:
                        raise zlib.error(f"more than {_MAX_MEMBERS:,} members")
                    yield inflater.decompress(rest)
                    rest = inflater.unused_data
        if not inflater.eof:
            raise zlib.error("it is cut short")
    except zlib.error as error:
        message = f"the body does not match its Content-Encoding: {error}"
        raise HTTPException(message, status_code=400) from None


def _busy(why: str) -> HTTPException:
    message = f"the server is busy ({why}). Try again shortly."
    return HTTPException(message, status_code=503, headers={"Retry-After": "1"})
