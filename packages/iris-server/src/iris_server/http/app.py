"""The applications of the two ports, behind the same guards."""

import logging
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import AbstractAsyncContextManager, asynccontextmanager
from typing import Any

from litestar import Litestar, asgi
from litestar.config.cors import CORSConfig
from litestar.plugins.pydantic import PydanticInitPlugin
from litestar.types import ASGIApp, Receive, Scope, Send

from iris_core.errors import InvalidTraceError, LimitError
from iris_core.plugins.loader import Plugins

from ..mcp.framing import without_lone_surrogates
from ..services.decoding import brackets_in, decode_request
from ..services.runtime import Runtime
from .access import Access
from .api import api_router, get_health
from .binding import Binding, providing
from .guard import RouteGuard, SiteGuard, replaying
from .intake import Intake
from .metrics import get_metrics
from .otlp import OtlpRefusals, export_logs, export_spans
from .reference import get_openapi, get_reference
from .responses import error_response
from .sites import Sites
from .throttle import Throttle

_log = logging.getLogger(__name__)

Lifespan = Callable[[Litestar], AbstractAsyncContextManager[None]]


def api_app(runtime: Runtime, access: Access | None = None) -> ASGIApp:
    """Return the API with the plugins' routes, for the dashboard's port."""
    server = runtime.iris.server
    routes = [api_router(), export_spans, export_logs, get_metrics, get_openapi, get_reference]
    throttle = Throttle(server.security.rate_limit.api, "requests", "security.rateLimit.api")
    app = _guarded(runtime, access, routes, throttle)
    _add_plugin_routes(app, runtime.iris.evaluator.plugins)
    return OtlpRefusals(SiteGuard(app, Sites(server.dashboard.host, server.security)))


def mcp_app(runtime: Runtime, access: Access | None = None) -> ASGIApp:
    """Return `/mcp` and `/health`. It keeps no session, so any server can take any request."""
    # Imported here, since `iris dashboard` has no use for the slowest of our imports.
    from mcp.server.streamable_http_manager import StreamableHTTPSessionManager

    from ..mcp.server import create_server

    manager = StreamableHTTPSessionManager(
        create_server(runtime),
        stateless=True,
        json_response=True,
        max_request_body_size=runtime.request_limit[0],
    )
    handle: Callable[..., Any] = manager.handle_request

    @asgi("/mcp", copy_scope=True, opt={"roles": ["ingest", "read"]})  # Each tool has its own.
    async def mcp(scope: Scope, receive: Receive, send: Send) -> None:
        sent = await receive()
        body = without_lone_surrogates(sent["body"]) if sent["type"] == "http.request" else b""
        if brackets_in(body) > runtime.iris.settings.limits.nesting:
            await runtime.work(_refuse_past_limits, body, runtime)
        await handle(scope, replaying(body, receive), send)

    @asynccontextmanager
    async def lifespan(_: Litestar) -> AsyncIterator[None]:
        async with manager.run():
            yield

    server = runtime.iris.server
    routes = [mcp, get_health, get_metrics]
    throttle = Throttle(server.security.rate_limit.mcp, "requests", "security.rateLimit.mcp")
    app = _guarded(runtime, access, routes, throttle, [lifespan])
    return SiteGuard(app, Sites(server.transport.host, server.security))


def _refuse_past_limits(body: bytes, runtime: Runtime) -> None:
    """The SDK would decode it on the event loop, and name no limit. It explains other faults."""
    try:
        decode_request(body, runtime)
    except InvalidTraceError as error:
        if isinstance(error, LimitError):
            raise


def _add_plugin_routes(app: Litestar, plugins: Plugins) -> None:
    known = plugins.problems
    for route in plugins.routes:
        before = list(app.routes)
        try:
            app.register(route)
        except Exception as error:
            app.routes[:] = before  # Litestar has swapped the route in by the time it objects.
            _log.error("A pack's route (%s) is left out: %s", route, error)
    for problem in plugins.problems:
        if problem not in known:
            _log.error("%s", problem.message)


def _guarded(
    runtime: Runtime,
    access: Access | None,
    routes: Sequence[Any],
    throttle: Throttle,
    lifespan: Sequence[Lifespan] = (),
) -> Litestar:
    security = runtime.iris.server.security
    access = access or Access(runtime.iris)
    intake = Intake(*runtime.request_limit, requests=security.requests_in_flight)
    return Litestar(
        routes,
        middleware=[RouteGuard(access, throttle, intake)],
        dependencies=providing(runtime=runtime, iris=runtime.iris, access=access),
        plugins=[PydanticInitPlugin(), Binding(runtime)],
        # Origins that are not allowed have been refused by then.
        cors_config=CORSConfig(
            allow_origins=[], allow_origin_regex=".*", expose_headers=["retry-after"]
        ),
        exception_handlers={Exception: error_response},
        lifespan=list(lifespan),
        request_max_body_size=runtime.request_limit[0],
        openapi_config=None,
        logging_config=None,
    )
