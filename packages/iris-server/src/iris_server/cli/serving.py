"""Run the doors that a `Runtime` asks for, until a signal or the end of input."""

import asyncio
import gc
import logging
import signal
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from importlib import import_module
from typing import BinaryIO

import anyio

from iris_core.cli.terminal import reserved_stdout
from iris_core.errors import IrisError, SettingsError

from ..http.sites import is_loopback
from ..services.runtime import Runtime
from ..services.upkeep import storage_health, sweep
from .logs import start_logging

_log = logging.getLogger(__name__)

# How long slow imports wait for a client on stdio to list the tools.
_HEAD_START_SECONDS = 1
_POLL_SECONDS = 1


def serve(runtime: Runtime) -> None:
    """Serve as the whole process. Without an MCP transport, the dashboard's port is opened."""
    _refuse_open_ports(runtime)
    start_logging(runtime.iris)
    with reserved_stdout() as stdout, closing(runtime):
        _ = runtime.iris.evaluator  # A fault in the rules' settings stops the start.
        gc.freeze()  # What was loaded stays for good, so no collection need walk it.
        try:
            asyncio.run(_serve(runtime, stdout.buffer))
        except ExceptionGroup as group:
            error: Exception = group
            while isinstance(error, ExceptionGroup):
                error = error.exceptions[0]
            raise error from None


def _has_dashboard(runtime: Runtime) -> bool:
    return runtime.transport is None or runtime.iris.server.dashboard.enabled


def _refuse_open_ports(runtime: Runtime) -> None:
    settings = runtime.iris.server
    hosts = [settings.transport.host] if runtime.transport == "http" else []
    hosts += [settings.dashboard.host] if _has_dashboard(runtime) else []
    for host in hosts:
        if is_loopback(host) or settings.security.has_key:
            continue
        if not settings.security.allow_unauthenticated:
            raise SettingsError(
                f"listening on {host} would let other machines read and change every trace. Set "
                "IRIS_API_KEY, or IRIS_ALLOW_UNAUTHENTICATED=1 if something else guards the port."
            )
        _log.warning("Anyone who can reach %s can use Iris: no API key is set.", host)


async def _serve(runtime: Runtime, stdout: BinaryIO) -> None:
    stop = asyncio.Event()
    with _stopping_on_signals(stop):
        async with asyncio.TaskGroup() as tasks:
            if runtime.transport == "stdio":
                from ..mcp.server import create_server
                from ..mcp.stdio import StdioTransport

                listed = asyncio.Event()
                server = create_server(runtime, on_listed=listed.set)
                gc.freeze()
                transport = StdioTransport(runtime, stop, stdout)
                tasks.create_task(transport.serve(server))
                with anyio.move_on_after(_HEAD_START_SECONDS):
                    await _either(listed, stop)
                    await transport.all_answered()
            if stop.is_set():
                return
            await runtime.work(_warn_of_set_up, runtime)
            tasks.create_task(_expire_traces(runtime, stop))
            if runtime.iris.server.notify.webhook.url:
                tasks.create_task(_send_alerts(runtime, stop))
            if runtime.transport == "http" or _has_dashboard(runtime):
                await _open_ports(runtime, stop, tasks)


async def _open_ports(runtime: Runtime, stop: asyncio.Event, tasks: asyncio.TaskGroup) -> None:
    await asyncio.to_thread(import_module, "..http.ports", __package__)
    from ..http.ports import Ports

    ports = Ports(runtime, stop)
    if runtime.transport == "http":
        tasks.create_task(ports.serve_mcp())
    if _has_dashboard(runtime):
        tasks.create_task(ports.serve_dashboard())
        tasks.create_task(_settle_quiet_traces(runtime, stop))


def _warn_of_set_up(runtime: Runtime) -> None:
    """A store that fails is no reason to stop: it may come back, and each call says why."""
    iris = runtime.iris
    if error := storage_health(iris).error:
        _log.error("%s", error)
        return
    ruleset = iris.evaluator.ruleset
    for message in (*(problem.message for problem in ruleset.problems), *ruleset.warnings):
        _log.warning("%s", message)


async def _expire_traces(runtime: Runtime, stop: asyncio.Event) -> None:
    retention = runtime.iris.server.retention
    while retention.days and not stop.is_set():
        try:
            if removed := await runtime.work(sweep, runtime.iris):
                _log.info("Deleted %d traces older than %g days.", removed, retention.days)
        except IrisError as error:
            _log.error("Old traces were not deleted: %s", error)
        await _is_set_within(stop, retention.sweep_interval_hours * 3600 or None)


async def _settle_quiet_traces(runtime: Runtime, stop: asyncio.Event) -> None:
    from ..services.spans import settle_quiet

    while not await _is_set_within(stop, _POLL_SECONDS):
        with suppress(IrisError):
            while not stop.is_set() and await runtime.work(settle_quiet, runtime.iris):
                pass


async def _send_alerts(runtime: Runtime, stop: asyncio.Event) -> None:
    from ..alerts.sending import Sender

    sender = Sender(runtime.iris)
    if not sender.key and runtime.iris.server.notify.webhook.chosen_format == "json":
        _log.warning("Alerts are not signed. Set IRIS_WEBHOOK_SECRET.")
    while not await _is_set_within(stop, _POLL_SECONDS):
        with suppress(IrisError):  # Health and every request say that the database is away.
            while not stop.is_set() and await sender.send_next(runtime.dashboard_url):
                pass


async def _is_set_within(event: asyncio.Event, seconds: float | None) -> bool:
    with anyio.move_on_after(seconds):
        await event.wait()
    return event.is_set()


async def _either(first: asyncio.Event, second: asyncio.Event) -> None:
    waits = [asyncio.create_task(event.wait()) for event in (first, second)]
    try:
        await asyncio.wait(waits, return_when=asyncio.FIRST_COMPLETED)
    finally:
        for wait in waits:
            wait.cancel()


@contextmanager
def _stopping_on_signals(stop: asyncio.Event) -> Iterator[None]:
    loop = asyncio.get_running_loop()

    def begin_stopping() -> None:
        _log.info("Stopping, once the accepted requests are answered.")
        stop.set()

    def on_signal(number: int, _: object) -> None:
        signal.signal(number, signal.SIG_DFL)  # A second one ends the process at once.
        loop.call_soon_threadsafe(begin_stopping)

    before = {
        number: signal.signal(number, on_signal) for number in (signal.SIGINT, signal.SIGTERM)
    }
    try:
        yield
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
