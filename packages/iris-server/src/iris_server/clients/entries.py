"""What Iris writes into a client's settings: a server entry, or Claude Code's Stop hook."""

import os
import shlex
import shutil
import sys
import sysconfig
from dataclasses import dataclass, field
from pathlib import Path, PureWindowsPath
from typing import Any, Protocol, TypeVar

from .settings_file import Settings

SERVER_NAME = "iris-eval"
HOOK_TIMEOUT_SECONDS = 30

_AS_MODULE = ["-P", "-m", "iris_core"]  # -P: files in the open project must not shadow imports.
_REMOTE_KEYS = {"url", "serverUrl", "httpUrl"}

_Section = TypeVar("_Section", list[Any], Settings)


class Entry(Protocol):
    """One thing that Iris adds to parsed settings. Settings of another shape are a `ValueError`."""

    @property
    def label(self) -> str: ...

    def command(self, settings: Settings) -> list[str] | None:
        """What the entry runs: None if it is absent, empty if it names a URL instead."""

    def add(self, settings: Settings) -> None: ...

    def remove(self, settings: Settings) -> None: ...


def iris_command() -> list[str]:
    """This installation's `iris`, by absolute path: editors do not share the shell's PATH."""
    name = "iris.exe" if sys.platform == "win32" else "iris"
    script = shutil.which(Path(sysconfig.get_path("scripts"), name))
    return [os.fspath(script)] if script else [sys.executable, *_AS_MODULE]


@dataclass(frozen=True)
class ServerEntry:
    """Iris in a map of servers by name."""

    key: str = "mcpServers"
    extras: Settings = field(default_factory=dict)
    label = "MCP server"

    def command(self, settings: Settings) -> list[str] | None:
        server = self._find(settings)
        return None if server is None else command_of(server)

    def add(self, settings: Settings) -> None:
        server = self._find(settings)
        if server is None:
            server = self._create(settings)
        if _REMOTE_KEYS & server.keys():
            raise ValueError(f"its {SERVER_NAME} entry already connects to a URL")
        flags = flags_after("serve", command_of(server)) or []
        if env := nested_command(server).get("env"):
            server.setdefault("env", env)
        program, *args = iris_command()
        server.update(self.extras, command=program, args=[*args, "serve", *flags])
        # Clients start servers with few of the shell's variables.
        if home := os.environ.get("IRIS_HOME"):
            section_of(server, "env", dict)["IRIS_HOME"] = str(Path(home).expanduser().absolute())

    def remove(self, settings: Settings) -> None:
        del settings[self.key][SERVER_NAME]

    def _find(self, settings: Settings) -> Settings | None:
        servers = section_of(settings, self.key, dict)
        return section_of(servers, SERVER_NAME, dict) if SERVER_NAME in servers else None

    def _create(self, settings: Settings) -> Settings:
        return section_of(settings[self.key], SERVER_NAME, dict)


class ContinueEntry(ServerEntry):
    """Iris in Continue's list of named servers."""

    def add(self, settings: Settings) -> None:
        if not settings:
            settings.update(name="Iris", version="1.0.0", schema="v1")
        super().add(settings)

    def remove(self, settings: Settings) -> None:
        settings[self.key].remove(self._find(settings))

    def _find(self, settings: Settings) -> Settings | None:
        servers = objects_in(settings, self.key)
        return next((server for server in servers if server.get("name") == SERVER_NAME), None)

    def _create(self, settings: Settings) -> Settings:
        server = {"name": SERVER_NAME}
        settings[self.key].append(server)
        return server


@dataclass(frozen=True)
class StopHook:
    """`iris hook` among the commands that Claude Code runs when a turn ends."""

    block: bool = False
    label = "Stop hook"

    def command(self, settings: Settings) -> list[str] | None:
        return next((words_of(hook) for _, hook in self._find(settings)), None)

    def add(self, settings: Settings) -> None:
        if not self._find(settings):
            hook = {"type": "command", "command": "iris hook", "timeout": HOOK_TIMEOUT_SECONDS}
            settings["hooks"]["Stop"].append({"hooks": [hook]})
        program, *args = iris_command()
        for _, hook in self._find(settings):
            flags = [
                flag for flag in flags_after("hook", words_of(hook)) or [] if flag != "--block"
            ]
            flags += ["--block"] if self.block else []
            # With `args`, Claude Code starts the program itself, so no shell's quoting matters.
            hook.update(command=program, args=[*args, "hook", *flags])

    def remove(self, settings: Settings) -> None:
        for group, hook in self._find(settings):
            group["hooks"].remove(hook)
            if not group["hooks"]:
                settings["hooks"]["Stop"].remove(group)

    def _find(self, settings: Settings) -> list[tuple[Settings, Settings]]:
        return [
            (group, hook)
            for group in objects_in(section_of(settings, "hooks", dict), "Stop")
            if "hooks" in group
            for hook in objects_in(group, "hooks")
            if _is_iris_hook(words_of(hook))
        ]


def section_of(parent: Settings, key: str, kind: type[_Section]) -> _Section:
    """The list or map under `key`, created if it is missing or null."""
    if parent.get(key) is None:
        parent[key] = kind()
    section = parent[key]
    if not isinstance(section, kind):
        raise ValueError(f'"{key}" is not a {"list" if kind is list else "set of keys and values"}')
    return section


def objects_in(parent: Settings, key: str) -> list[Settings]:
    return [item for item in section_of(parent, key, list) if isinstance(item, dict)]


def nested_command(server: Settings) -> Settings:
    """Zed's older form, `"command": {"path", "args", "env"}`."""
    command = server.get("command")
    return command if isinstance(command, dict) else {}


def command_of(server: Settings) -> list[str]:
    launch = nested_command(server) or server
    program = launch.get("command") or launch.get("path")
    args = section_of(dict(launch), "args", list)
    return [str(word) for word in (program, *args)] if program else []


def words_of(hook: Settings) -> list[str]:
    if isinstance(hook.get("args"), list):
        return command_of(hook)
    try:
        return shlex.split(str(hook.get("command", "")))
    except ValueError:  # Shell syntax that shlex cannot read, so someone else's hook.
        return []


def _is_iris_hook(words: list[str]) -> bool:
    """Only a plain `iris hook`: a shell line that the user built around it is theirs."""
    flags = flags_after("hook", words)
    return flags is not None and not any(set(flag) & set("|&;<>$`") for flag in flags)


def flags_after(verb: str, words: list[str]) -> list[str] | None:
    """What follows `iris VERB` or `python -m iris_core VERB`, or None for any other command."""
    if verb not in words[1:]:
        return None
    at = words.index(verb, 1)
    is_script = at == 1 and PureWindowsPath(words[0]).stem == "iris"
    is_module = words[1:at] in (_AS_MODULE, _AS_MODULE[1:])
    return words[at + 1 :] if is_script or is_module else None
