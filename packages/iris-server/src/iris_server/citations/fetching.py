"""Fetch a cited page, from the public internet only."""

import asyncio
import socket
import time
import zlib
from collections.abc import Awaitable, Callable, Sequence
from contextlib import aclosing, suppress
from dataclasses import dataclass, field

import httpx

from iris_core.version import VERSION

from .documents import check_readable, document_text
from .guard import check_addresses, check_host
from .sources import Source, SourceFacts, UnresolvedError

_MOST_REDIRECTS = 3
_HEADERS = {
    "User-Agent": f"iris-eval/{VERSION} (citation check)",
    "Accept": "text/html, application/pdf, text/*;q=0.9, */*;q=0.1",
    "Accept-Encoding": "gzip",
}
_GZIP_OR_ZLIB = zlib.MAX_WBITS | 32


async def _look_up(host: str) -> list[str]:
    found = await asyncio.get_running_loop().getaddrinfo(host, None, type=socket.SOCK_STREAM)
    return list(dict.fromkeys(str(address[0]) for *_, address in found))


def _transport() -> httpx.AsyncBaseTransport:
    # A pooled connection would serve the next name there without checking its certificate.
    return httpx.AsyncHTTPTransport(
        trust_env=False, limits=httpx.Limits(max_keepalive_connections=0)
    )


@dataclass(frozen=True)
class Network:
    """The way out. A bare transport knows no proxy, cookie, credential or redirect."""

    look_up: Callable[[str], Awaitable[Sequence[str]]] = _look_up
    transport: httpx.AsyncBaseTransport = field(default_factory=_transport)


@dataclass(frozen=True)
class Fetcher:
    """Fetches within one call's limits. A host must be on each of `allow_lists` that has any."""

    network: Network
    allow_lists: Sequence[Sequence[str]]
    timeout_ms: int
    max_bytes: int

    async def fetch(self, url: str) -> Source:
        """Return a page's text, or raise `UnresolvedError`."""
        seconds = self.timeout_ms / 1000
        try:
            async with asyncio.timeout(seconds):
                return await self._followed(httpx.URL(url), time.monotonic() + seconds)
        except TimeoutError:
            message = f"The source was not read within {self.timeout_ms:,} ms."
            raise UnresolvedError("timeout", message) from None
        except (httpx.InvalidURL, UnicodeError):
            raise UnresolvedError("bad_scheme", "The address is not a valid URL.") from None
        except (httpx.HTTPError, OSError):
            message = "The host is unknown, cannot be reached, or has no valid certificate."
            raise UnresolvedError("unreachable", message) from None

    async def _followed(self, url: httpx.URL, deadline: float) -> Source:
        for _ in range(_MOST_REDIRECTS + 1):
            async with aclosing(await self._requested(url)) as response:
                if not response.has_redirect_location:
                    return await self._read(url, response, deadline)
                url = url.join(response.headers["location"])
        raise UnresolvedError("redirect_loop", f"It redirects more than {_MOST_REDIRECTS} times.")

    async def _requested(self, url: httpx.URL) -> httpx.Response:
        if url.scheme not in ("http", "https") or url.userinfo or (url.port or 0) > 65_535:
            message = "Only http and https addresses without credentials are fetched."
            raise UnresolvedError("bad_scheme", message)
        host = url.raw_host.decode("ascii")
        check_host(host, self.allow_lists)
        addresses = await self.network.look_up(host)
        check_addresses(addresses)
        # The request names the address that was checked, so a second look-up cannot change it.
        for address in sorted(addresses, key=lambda address: ":" in address):
            request = httpx.Request(
                "GET",
                url.copy_with(host=address),
                headers={"Host": url.netloc.decode("ascii"), **_HEADERS},
                extensions={"sni_hostname": host},
            )
            with suppress(httpx.ConnectError):
                return await self.network.transport.handle_async_request(request)
        raise ConnectionError

    async def _read(self, url: httpx.URL, response: httpx.Response, deadline: float) -> Source:
        if not response.is_success:
            raise UnresolvedError("bad_status", f"The source answered {response.status_code}.")
        media_type = response.headers.get("content-type", "").partition(";")[0].strip().lower()
        check_readable(media_type)
        content = await self._body(response)
        truncated, content = len(content) > self.max_bytes, content[: self.max_bytes]
        text = await asyncio.to_thread(
            document_text,
            content,
            media_type,
            response.charset_encoding,
            truncated=truncated,
            seconds=deadline - time.monotonic(),
        )
        if not text.strip():
            raise UnresolvedError("not_text", "The source has no text: a scan, or all script.")
        facts = SourceFacts(
            url=str(url),
            origin="fetched",
            status=response.status_code,
            content_type=media_type[:100],
            bytes_fetched=len(content),
            truncated=truncated,
        )
        return Source(text, facts)

    async def _body(self, response: httpx.Response) -> bytes:
        """Read until the cap is passed. httpx would inflate each chunk whole, however large."""
        is_packed = response.headers.get("content-encoding", "identity").lower() != "identity"
        inflater, content = zlib.decompressobj(_GZIP_OR_ZLIB), bytearray()
        async for chunk in response.aiter_raw():
            room = self.max_bytes + 1 - len(content)
            try:
                content += inflater.decompress(chunk, room) if is_packed else chunk[:room]
            except zlib.error:
                raise UnresolvedError("not_text", "The source cannot be decompressed.") from None
            if len(content) > self.max_bytes or inflater.eof:
                break
        return bytes(content)
