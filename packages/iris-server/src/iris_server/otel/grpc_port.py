"""OTLP over gRPC. Each call goes to the HTTP route, in process, so the same guards apply."""

import asyncio
import logging
from functools import partial
from typing import Any
from urllib.parse import unquote

import grpc
import httpx

from iris_core.errors import IrisError
from iris_core.readers.spans import protobuf

from ..services.runtime import GRACE_SECONDS, Runtime

_log = logging.getLogger(__name__)

_SERVICES = {
    "opentelemetry.proto.collector.trace.v1.TraceService": "/v1/traces",
    "opentelemetry.proto.collector.logs.v1.LogsService": "/v1/logs",
}
# Exporters send again after UNAVAILABLE.
_CODES = {
    401: grpc.StatusCode.UNAUTHENTICATED,
    403: grpc.StatusCode.PERMISSION_DENIED,
    413: grpc.StatusCode.RESOURCE_EXHAUSTED,
    429: grpc.StatusCode.UNAVAILABLE,
    500: grpc.StatusCode.INTERNAL,
    503: grpc.StatusCode.UNAVAILABLE,
}
# gRPC holds a message whole before its key is checked.
_CALLS_AT_ONCE = 32


async def serve_grpc(runtime: Runtime, app: Any, port: int, stop: asyncio.Event) -> None:
    """Serve on the dashboard's address until `stop` is set."""
    options = [
        ("grpc.max_receive_message_length", runtime.request_limit[0]),
        ("grpc.so_reuseport", 0),
    ]
    server = grpc.aio.server(options=options, maximum_concurrent_rpcs=_CALLS_AT_ONCE)
    for service, path in _SERVICES.items():
        export: Any = grpc.unary_unary_rpc_method_handler(partial(_export, app, path))
        server.add_generic_rpc_handlers(
            [grpc.method_handlers_generic_handler(service, {"Export": export})]
        )
    host = runtime.iris.server.dashboard.host
    host = f"[{host}]" if ":" in host else host
    try:
        port = server.add_insecure_port(f"{host}:{port}")
    except RuntimeError:
        raise IrisError(
            f"cannot listen on {host}, port {port}. Choose another with --grpc-port."
        ) from None
    await server.start()
    _log.info("OTLP over gRPC is at %s:%d", host, port)
    try:
        await stop.wait()
    finally:
        await server.stop(GRACE_SECONDS)


async def _export(app: Any, path: str, request: bytes, context: Any) -> bytes:
    peer = unquote(context.peer()).partition(":")[2].rpartition(":")[0].strip("[]")
    headers = {k: v for k, v in context.invocation_metadata() if k == "authorization"}
    headers["content-type"] = "application/x-protobuf"
    transport = httpx.ASGITransport(app, client=(peer, 0))
    async with httpx.AsyncClient(transport=transport, trust_env=False) as client:
        answer = await client.post(f"http://localhost{path}", content=request, headers=headers)
    if not answer.is_success:
        code = _CODES.get(answer.status_code, grpc.StatusCode.INVALID_ARGUMENT)
        await context.abort(code, protobuf.status_message(answer.content))
    return answer.content
