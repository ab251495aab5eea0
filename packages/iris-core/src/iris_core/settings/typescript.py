"""Settings of the TypeScript Iris that have no effect here. The server's are in its own package."""

from typing import Any

# Any other value asks for a verdict that Iris cannot give, and so is refused.
_RETIRED = {
    "priorMode": ("per-output", "per-class"),
    "prior_mode": ("per-output", "per-class"),
    "composer": ("risk",),
}


def without_retired_keys(sections: Any) -> Any:
    """Return the sections of a settings file without them."""
    if not isinstance(sections, dict) or not isinstance(written := sections.get("eval"), dict):
        return sections
    return sections | {"eval": {k: v for k, v in written.items() if v not in _RETIRED.get(k, ())}}
