"""The demo's own home, with its database, deployed rules and audit log."""

import shutil
from datetime import UTC, datetime, timedelta
from pathlib import Path

from iris_core.errors import IrisError
from iris_core.settings.settings import Settings, iris_home
from iris_server.alerts.settings import NotifySettings
from iris_server.services.iris import Iris
from iris_server.services.replaying import replay
from iris_server.services.rules import DeployRequest, deploy_rule
from iris_server.services.traces import get_traces
from iris_server.services.upkeep import purge
from iris_server.settings.settings import RetentionSettings, StorageSettings, load_server_settings
from iris_server.store.queries import TraceQuery

from .week import week

_BUDGET = {
    "name": "run_budget",
    "description": "No single run may cost more than a dollar.",
    "severity": "high",
    "definition": {"type": "cost_threshold", "config": {"max_cost": 1}},
    "replace": True,
}


def demo_iris(host: str | None = None, port: int | None = None) -> Iris:
    """Return an Iris with the user's address and key, but default rules and its own storage."""
    server = load_server_settings(None, {"dashboard.host": host, "dashboard.port": port})
    own = {
        "storage": StorageSettings(path=_home() / "demo.sqlite3"),
        "retention": RetentionSettings(),
        "notify": NotifySettings(),
    }
    iris = Iris(Settings(), server.model_copy(update=own))
    iris.home = _home()
    return iris


def is_stale(iris: Iris) -> bool:
    """Whether the demo holds nothing from the last day."""
    since = datetime.now(UTC) - timedelta(days=1)
    return not get_traces(iris, TraceQuery(since=since, limit=1)).total


def fill(iris: Iris) -> None:
    """Replace the demo's traces by the week up to now."""
    purge(iris)
    deploy_rule(iris, DeployRequest.model_validate(_BUDGET))
    replay(iris, week(datetime.now(UTC)), source="demo")


def clear() -> bool:
    """Delete the demo's home, and return whether there was one."""
    try:
        shutil.rmtree(_home())
    except FileNotFoundError:
        return False
    except OSError as error:
        raise IrisError(f"{_home()}: cannot delete: {error.strerror}") from None
    return True


def _home() -> Path:
    return iris_home() / "demo"
