"""Open a port and serve an application on it."""

import asyncio
import errno
import socket
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import uvicorn

from iris_core.errors import IrisError

from ..settings.settings import SecuritySettings


class PortTakenError(IrisError):
    """Another program listens on the port."""


def bind(host: str, port: int, flag: str) -> socket.socket:
    """Return a listening socket. `flag` is how the user would choose another port."""
    try:
        family, *_, address = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)[0]
        if host == "localhost":  # Clients that find the port in runtime.json call this address.
            family, address = socket.AF_INET, ("127.0.0.1", port)
        listener = socket.create_server(address, family=family)
    except (OSError, UnicodeError) as error:
        if getattr(error, "errno", None) == errno.EADDRINUSE:
            raise PortTakenError(f"port {port} is in use. Choose another with {flag}.") from None
        why = getattr(error, "strerror", error)
        raise IrisError(f"cannot listen on {host}, port {port}: {why}") from None
    # Connections inherit this. Without it, each small answer waits 40 ms for an acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def url_of(listener: socket.socket) -> str:
    """Return the address at which this machine reaches a listener."""
    host, port = listener.getsockname()[:2]
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


async def listen(
    app: Any, listener: socket.socket, security: SecuritySettings, stop: asyncio.Event, grace: int
) -> None:
    """Serve until `stop` is set, and then give the accepted requests `grace` seconds."""
    config = uvicorn.Config(
        app,
        interface="asgi3",
        ws="none",
        lifespan="on",
        log_config=None,
        access_log=False,
        server_header=False,
        proxy_headers=bool(security.trusted_proxies),
        forwarded_allow_ips=list(security.trusted_proxies),
        timeout_graceful_shutdown=grace,
    )
    await _Server(config, stop).serve([listener])


class _Server(uvicorn.Server):
    """Stops with the rest of the process, which handles the signals."""

    def __init__(self, config: uvicorn.Config, stop: asyncio.Event) -> None:
        super().__init__(config)
        self._stop = stop

    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        yield

    async def on_tick(self, counter: int) -> bool:
        return await super().on_tick(counter) or self._stop.is_set()
