"""What the user says of a tool in `[tools.NAME]`."""

from collections.abc import Mapping
from fnmatch import fnmatchcase

from ...model.base import Options
from .operation import Effect


class ToolSettings(Options):
    """One `[tools.NAME]` section. NAME may hold `*`, and need not have the MCP prefix."""

    effect: Effect | None = None
    """What the tool does, whatever its name, annotations or command suggest."""
    undoable: bool | None = None
    """Whether what it does can be taken back."""
    trusted: bool = False
    """Whether its results speak for you, so that the agent may take orders from them."""


_NOTHING_SAID = ToolSettings.model_construct()


def settings_for(tools: Mapping[str, ToolSettings], *names: str) -> ToolSettings:
    """Return the section for a tool with these names. An exact name outranks a pattern."""
    exact = (tools[name] for name in names if name in tools)
    matching = (found for key, found in tools.items() if any(fnmatchcase(n, key) for n in names))
    return next(exact, None) or next(matching, _NOTHING_SAID)
