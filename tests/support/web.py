"""A resolver and a transport that record what a fetch would do, and never connect."""

import asyncio

import httpx

from iris_server.citations.fetching import Network

PUBLIC = "93.184.215.14"


class _Chunks(httpx.AsyncByteStream):
    def __init__(self, chunks):
        self._chunks = chunks

    async def __aiter__(self):
        for chunk in self._chunks:
            await asyncio.sleep(0)
            yield chunk


def page(content, kind="text/plain", status=200, **headers):
    """Return an answer for `Web`. `content` is text, bytes, or an iterable of chunks."""
    content = content.encode() if isinstance(content, str) else content
    named = {name.replace("_", "-"): value for name, value in headers.items()}
    chunks = [content] if isinstance(content, bytes) else content
    return status, {"content-type": kind, **named}, chunks


def redirect(location, **headers):
    return page("", status=302, location=location, **headers)


class Web(httpx.AsyncBaseTransport):
    """`pages` are keyed by host and path. A name resolves to `PUBLIC` unless it is in `names`."""

    def __init__(self, pages=None, names=None):
        self.pages, self.names = pages or {}, names or {}
        self.looked_up, self.requests = [], []
        self.network = Network(self._look_up, self)

    async def _look_up(self, host):
        self.looked_up.append(host)
        return self.names.get(host, [PUBLIC])

    async def handle_async_request(self, request):
        self.requests.append(request)
        found = self.pages.get(request.headers["host"] + request.url.path, page("", status=404))
        status, headers, chunks = await found(request) if callable(found) else found
        return httpx.Response(status, headers=headers, stream=_Chunks(chunks))
