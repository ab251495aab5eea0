"""The `guard` section of the settings."""

from typing import Literal

from pydantic import Field

from ..model.base import Options

Action = Literal["allow", "ask", "deny"]
ACTIONS: tuple[Action, ...] = ("allow", "ask", "deny")
"""From the mildest to the strictest."""


class GuardSettings(Options):
    """The `guard` section."""

    watch: bool = False
    """Whether to let every call run, and only record what would have been stopped."""
    actions: dict[str, Action] = Field(default={})
    """What to do when a rule objects, by the rule's name: `allow`, `ask` or `deny`."""
    trusted_folders: tuple[str, ...] = ()
    """In `config.json`: where a project file may also relax the hooks' and proxies' guard."""
