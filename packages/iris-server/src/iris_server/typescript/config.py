"""Read settings that were written for the TypeScript Iris."""

import logging
from pathlib import Path
from typing import Any

from pydantic.alias_generators import to_snake

from .database import is_typescript_database

_log = logging.getLogger(__name__)

_EVERY_LOCAL_PAGE = "http://localhost:*"
_SECTIONS = ("storage", "server", "security", "security.rate_limit", "notify", "notify.webhook")
_EVENTS = {
    "verdict_fail": "failure",
    "detector_veto": "failure",
    "regression_alarm": "pass_rate_fall",
    "cost_anomaly": "cost_rise",
}
_WITHOUT_EFFECT = {
    "storage.type",
    "storage.search_index",
    "storage.search_budget_ms",
    "server.version",
    "security.rate_limit.mcp_key_by",
}


def in_todays_terms(section: dict[str, Any], place: str = "") -> dict[str, Any]:
    """Return sections of `config.json` without what has no effect here, or is unsafe."""
    kept = {}
    for key, value in section.items():
        name = place + to_snake(key)
        if name == "security.allowed_origins":
            value = _without_every_local_page(value)
        elif name == "notify.webhook.events" and isinstance(value, list):
            value = [_EVENTS.get(str(event), event) for event in value if event != "flaky_case"]
        elif isinstance(value, dict) and name in _SECTIONS:
            value = in_todays_terms(value, f"{name}.")
        is_default = (name, value) in (("notify.webhook", None), ("notify.webhook.format", "iris"))
        if name not in _WITHOUT_EFFECT and not is_default:
            kept[key] = value
    return kept


def own_database(path: Path) -> Path:
    """Return `path` or, if it is the TypeScript Iris's, a `.sqlite3` file beside it."""
    if not is_typescript_database(path):
        return path
    own = path.with_suffix(".iris.sqlite3" if path.suffix == ".sqlite3" else ".sqlite3")
    hint = "%s belongs to the TypeScript Iris, so %s is used. `iris import` copies it over."
    _log.warning(hint, path, own)
    return own


def _without_every_local_page(origins: Any) -> Any:
    """Such files hold this origin by default, which opens Iris to every local page."""
    origins = origins.replace(",", " ").split() if isinstance(origins, str) else origins
    if not isinstance(origins, list) or _EVERY_LOCAL_PAGE not in origins:
        return origins
    _log.warning(
        "config.json: security.allowedOrigins: %s is ignored, since any local page could then "
        "read and delete traces. Remove it, or name the port: http://localhost:5173.",
        _EVERY_LOCAL_PAGE,
    )
    return [origin for origin in origins if origin != _EVERY_LOCAL_PAGE]
