"""How a running server is. Anyone may read this, so it names no path or count."""

import time
from typing import Literal

from iris_core.errors import IrisError
from iris_core.version import VERSION

from ..judge.providers import enabled_providers
from .iris import Iris
from .results import Result
from .runtime import Runtime
from .upkeep import Migrations, storage_health


class Checks(Result):
    """Each part's state."""

    storage: Literal["ok", "fail"]
    writes: Literal["ok", "fail"]
    rules_store: Literal["ok", "fail"]
    migrations: Migrations


class JudgeHealth(Result):
    """Whether the LLM judge is on."""

    enabled: bool
    provider: str | None


class Health(Result):
    """`status` is `degraded` while the store cannot be read or written."""

    status: Literal["ok", "degraded"]
    version: str
    uptime_seconds: int
    storage: Literal["connected", "disconnected"]
    driver: str
    search: str
    checks: Checks
    judge: JudgeHealth
    mode: str


def health(runtime: Runtime) -> Health:
    """Check the store and the rules."""
    storage = storage_health(runtime.iris)
    writes = storage.connected and runtime.iris.store.write_fault() is None
    provider = next((one.name for one in enabled_providers(runtime.iris.server.judge)), None)
    return Health(
        status="ok" if writes else "degraded",
        version=VERSION,
        uptime_seconds=round(time.monotonic() - runtime.started),
        storage="connected" if storage.connected else "disconnected",
        driver=storage.driver,
        search=storage.search,
        checks=Checks(
            storage="ok" if storage.connected else "fail",
            writes="ok" if writes else "fail",
            rules_store="ok" if _rules_work(runtime.iris) else "fail",
            migrations=storage.migrations,
        ),
        judge=JudgeHealth(enabled=provider is not None, provider=provider),
        mode=runtime.mode,
    )


def _rules_work(iris: Iris) -> bool:
    try:
        return not iris.rules.read().quarantined
    except IrisError:
        return False
