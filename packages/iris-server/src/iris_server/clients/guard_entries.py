"""What `iris install --guard` writes: a hook before each call, or a proxy before each server."""

import os
import shlex
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from .entries import (
    HOOK_TIMEOUT_SECONDS,
    SERVER_NAME,
    command_of,
    flags_after,
    iris_command,
    nested_command,
    objects_in,
    section_of,
    words_of,
)
from .settings_file import Settings

HOOK_MODULE = "iris_server.resident.hook"
_CURSOR_EVENTS = ("preToolUse", "beforeSubmitPrompt", "postToolUse", "afterAgentResponse")


@dataclass(frozen=True)
class GuardHook:
    """The guard among the commands that a client runs before each call."""

    client: str
    label = "guard"

    def command(self, settings: Settings) -> list[str] | None:
        found = (hook for event in self._events for _, hook in self._find(settings, event))
        return next(map(words_of, found), None)

    def add(self, settings: Settings) -> None:
        if self.client == "cursor":
            settings.setdefault("version", 1)
        for event in self._events:
            if not self._find(settings, event):
                settings["hooks"][event].append(self._new(event))
            for _, hook in self._find(settings, event):
                hook.update(self._launch())

    def remove(self, settings: Settings) -> None:
        for event in [event for event in self._events if event in settings["hooks"]]:
            for group, hook in self._find(settings, event):
                group.get("hooks", [hook]).remove(hook)
                if not group.get("hooks"):
                    settings["hooks"][event].remove(group)
            if not settings["hooks"][event]:
                del settings["hooks"][event]

    @property
    def _events(self) -> tuple[str, ...]:
        # Iris cannot read Cursor's transcripts, so it listens to what is said and returned.
        events = {"cursor": _CURSOR_EVENTS, "gemini": ("BeforeTool",)}
        return events.get(self.client, ("PreToolUse",))

    def _launch(self) -> Settings:
        # -P: files in the open project must not shadow imports.
        args = ["-P", "-m", HOOK_MODULE, self.client, *filter(None, [_chosen_home()])]
        if self.client == "claude-code":  # With `args`, no shell is involved.
            return {"command": sys.executable, "args": args}
        join = subprocess.list2cmdline if sys.platform == "win32" else shlex.join
        return {"command": join([sys.executable, *args])}

    def _new(self, event: str) -> Settings:
        seconds = HOOK_TIMEOUT_SECONDS * (1000 if self.client == "gemini" else 1)
        hook = {**self._launch(), "timeout": seconds}
        if self.client == "cursor":
            return hook | ({"failClosed": True} if event == "preToolUse" else {})
        matcher = "*" if self.client == "claude-code" else ".*"
        return {"matcher": matcher, "hooks": [{"type": "command", **hook}]}

    def _find(self, settings: Settings, event: str) -> list[tuple[Settings, Settings]]:
        """Return each of Iris's hooks with its group. One of Cursor's is its own group."""
        return [
            (group, hook)
            for group in objects_in(section_of(settings, "hooks", dict), event)
            for hook in (objects_in(group, "hooks") if "hooks" in group else [group])
            if HOOK_MODULE in words_of(hook)
        ]


@dataclass(frozen=True)
class ProxiedServers:
    """`iris proxy` before each server that a client starts. Its own command stays, at the end."""

    client: str
    key: str
    label = "guard"

    def command(self, settings: Settings) -> list[str] | None:
        launches = (command_of(server) for _, server in self._servers(settings))
        return next((words for words in launches if _inner(words)), None)

    def add(self, settings: Settings) -> None:
        for name, server in self._servers(settings):
            if words := command_of(server):
                home = _chosen_home()
                options = ["--client", self.client, f"--name={name}"]
                options += ["--home", home] if home else []
                inner = _inner(words) or words
                _set_command(server, [*iris_command(), "proxy", *options, "--", *inner])

    def remove(self, settings: Settings) -> None:
        for _, server in self._servers(settings):
            if inner := _inner(command_of(server)):
                _set_command(server, inner)

    def remote(self, settings: Settings) -> list[str]:
        """Return the servers that the client reaches without a command, and signs in to itself."""
        return [name for name, server in self._servers(settings) if not command_of(server)]

    def _servers(self, settings: Settings) -> Iterator[tuple[str, Settings]]:
        listed = settings.get(self.key) or {}
        if isinstance(listed, list):
            named = [(str(server.get("name")), server) for server in objects_in(settings, self.key)]
        else:
            named = list(section_of(dict(settings), self.key, dict).items())
        return ((n, server) for n, server in named if n != SERVER_NAME and isinstance(server, dict))


def _chosen_home() -> str | None:
    """Clients start programs with few of the shell's variables."""
    home = os.environ.get("IRIS_HOME")
    return str(Path(home).expanduser().absolute()) if home else None


def _inner(words: list[str]) -> list[str]:
    """Return the command that a proxy stands before, or nothing if this is no such proxy."""
    flags = flags_after("proxy", words) or []
    return flags[flags.index("--") + 1 :] if "--" in flags else []


def _set_command(server: Settings, words: list[str]) -> None:
    nested = nested_command(server)
    launch = nested or server
    launch.update({"path" if nested else "command": words[0], "args": words[1:]})
    if not launch["args"]:
        del launch["args"]
