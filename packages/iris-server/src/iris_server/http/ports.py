"""Serve the MCP port and the dashboard's port."""

import asyncio
import logging
import socket
from contextlib import ExitStack

import anyio

from iris_core.errors import IrisError

from ..services.runtime import GRACE_SECONDS, Runtime
from .access import Access
from .app import api_app, mcp_app
from .discovery import announced
from .listening import PortTakenError, bind, listen, url_of

_log = logging.getLogger(__name__)

_RETRY_SECONDS = 2


class Ports:
    """The ports of one process. They share the keys and the count of wrong ones."""

    def __init__(self, runtime: Runtime, stop: asyncio.Event) -> None:
        self._runtime = runtime
        self._settings = runtime.iris.server
        self._stop = stop
        self._access = Access(runtime.iris)

    async def serve_mcp(self) -> None:
        """Serve `/mcp` until the process stops."""
        app = await asyncio.to_thread(mcp_app, self._runtime, self._access)
        transport = self._settings.transport
        with bind(transport.host, transport.port, "--port") as listener:
            _log.info("MCP is at %s/mcp", url_of(listener))
            await listen(app, listener, self._settings.security, self._stop, GRACE_SECONDS)

    async def serve_dashboard(self) -> None:
        """Serve the API and the pages until the process stops."""
        runtime = self._runtime
        app = await asyncio.to_thread(api_app, runtime, self._access)
        if (listener := await self._dashboard_listener()) is None:
            return
        with listener, ExitStack() as stack:
            # Clients must not find a demo, and send it their real traces.
            if runtime.mode == "real":
                stack.enter_context(announced(runtime.iris.home, listener.getsockname()[1]))
            runtime.dashboard_url = url_of(listener)
            _log.info("The dashboard and the API are at %s", runtime.dashboard_url)
            runtime.on_dashboard(runtime.dashboard_url)
            async with asyncio.TaskGroup() as tasks:
                tasks.create_task(self._serve_grpc(app))
                await listen(app, listener, self._settings.security, self._stop, GRACE_SECONDS)

    async def _serve_grpc(self, app: object) -> None:
        if (port := self._settings.otel.grpc_port) is None:
            return
        try:
            from ..otel.grpc_port import serve_grpc
        except ModuleNotFoundError:
            raise IrisError("OTLP over gRPC needs grpcio. Install iris-server[grpc].") from None
        await serve_grpc(self._runtime, app, port, self._stop)

    async def _dashboard_listener(self) -> socket.socket | None:
        """Beside MCP, wait for a taken port: several editors may each have started Iris."""
        dashboard, has_warned = self._settings.dashboard, False
        flag = "--dashboard-port" if self._runtime.transport else "--port"
        while not self._stop.is_set():
            try:
                return bind(dashboard.host, dashboard.port, flag)
            except PortTakenError as error:
                if self._runtime.transport is None:
                    raise
                if not has_warned:
                    _log.warning("%s MCP works, and takes the port once it is free.", error)
                    has_warned = True
            with anyio.move_on_after(_RETRY_SECONDS):
                await self._stop.wait()
        return None
