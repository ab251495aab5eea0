"""Read a `config.json` that was written for the TypeScript Iris."""

import logging
from typing import Any

_log = logging.getLogger(__name__)

_EVERY_LOCAL_PAGE = "http://localhost:*"


def without_old_defaults(sections: dict[str, Any]) -> dict[str, Any]:
    """Drop the origin that such files hold by default, which opens Iris to every local page."""
    security = sections.get("security")
    if not isinstance(security, dict):
        return sections
    for key in security.keys() & {"allowedOrigins", "allowed_origins"}:
        origins = security[key]
        origins = origins.replace(",", " ").split() if isinstance(origins, str) else origins
        if isinstance(origins, list) and _EVERY_LOCAL_PAGE in origins:
            security[key] = [origin for origin in origins if origin != _EVERY_LOCAL_PAGE]
            _log.warning(
                "config.json: security.allowedOrigins: %s is ignored, since any local page could "
                "then read and delete traces. Remove it, or name the port: http://localhost:5173.",
                _EVERY_LOCAL_PAGE,
            )
    return sections
