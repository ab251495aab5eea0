"""Install, uninstall and inspect Iris in a client's settings."""

import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from iris_core.errors import IrisError

from .catalog import Client, claude_code_hook, clients, guarded
from .entries import ServerEntry, StopHook
from .settings_file import Settings, SettingsFile, syntax_of

State = Literal["ready", "not set up", "command missing", "unreadable"]


@dataclass(frozen=True)
class Outcome:
    changed: bool
    backup: Path | None = None
    previous_program: str | None = None
    """What the entry ran before, if that was another program."""


@dataclass(frozen=True)
class Status:
    """Whether one settings file starts Iris."""

    client: Client
    path: Path
    state: State
    problem: str | None = None
    """What is wrong and how to fix it, for the two states that are faults."""


def snippet(client: Client, *, project: bool) -> str:
    """What `install` would write into an empty file."""
    settings: Settings = {}
    client.entry.add(settings)
    return syntax_of(client.file(project=project)).dump(settings)


def install(client: Client, *, project: bool) -> Outcome:
    path = client.file(project=project)
    try:
        if not project and client.older_file and client.older_file.exists() and not path.exists():
            raise ValueError(f"creating it would make {client.title} ignore {client.older_file}")
        file = SettingsFile(path)
        settings = file.settings()
        before = client.entry.command(file.settings())
        client.entry.add(settings)
        if settings == file.settings():
            return Outcome(changed=False)
        after = client.entry.command(settings)
        previous = before[0] if before and after and before[0] != after[0] else None
        return Outcome(changed=True, backup=file.save(settings), previous_program=previous)
    except (ValueError, OSError) as error:
        raise IrisError(
            f"{_left_alone(path, error)} Fix that and try again, or add this to it yourself:\n\n"
            + snippet(client, project=project)
        ) from error


def uninstall(client: Client, *, project: bool) -> Outcome:
    path = client.file(project=project)
    try:
        file = SettingsFile(path)
        if client.entry.command(file.settings()) is None:
            return Outcome(changed=False)
        settings = file.settings()
        client.entry.remove(settings)
        return Outcome(changed=True, backup=file.save(settings))
    except (ValueError, OSError) as error:
        raise IrisError(
            f"{_left_alone(path, error)} Remove the Iris {client.entry.label} from it yourself."
        ) from error


def statuses() -> list[Status]:
    """Every client's user file, and any hook or project file here in which Iris is set up."""
    found: list[Status] = []
    for client in [*clients(), claude_code_hook(), *map(guarded, clients())]:
        user = status(client, project=False)
        # A file that cannot be read is reported once.
        is_news = user.state != "unreadable" or all(user.path != each.path for each in found)
        if isinstance(client.entry, ServerEntry) or (user.state != "not set up" and is_news):
            found.append(user)
        if client.project_file and client.file(project=True) != user.path:
            local = status(client, project=True)
            is_news = local.state != "unreadable" or all(local.path != each.path for each in found)
            if local.state != "not set up" and is_news:
                found.append(local)
    return found


def status(client: Client, *, project: bool) -> Status:
    path = client.file(project=project)
    try:
        command = client.entry.command(SettingsFile(path).settings())
    except (ValueError, OSError) as error:
        problem = f"Cannot read {path}: {_cause(error)}. Correct the file."
        return Status(client, path, "unreadable", problem)
    if command is None:
        return Status(client, path, "not set up")
    # A program named through a variable, such as ${workspaceFolder}, is the client's to find.
    if not command or "$" in command[0] or shutil.which(Path(command[0]).expanduser()):
        return Status(client, path, "ready")
    repair = ["iris install", client.name]
    if isinstance(client.entry, StopHook):
        repair.append("--hook --block" if "--block" in command else "--hook")
    elif not isinstance(client.entry, ServerEntry):
        repair.append("--guard")
    if project:
        repair.append("--project")
    problem = f"{path} runs {command[0]!r}, which is not there. Run: {' '.join(repair)}"
    return Status(client, path, "command missing", problem)


def _left_alone(path: Path, error: Exception) -> str:
    return f"Left {path} unchanged: {_cause(error)}."


def _cause(error: Exception) -> str:
    return error.strerror if isinstance(error, OSError) and error.strerror else str(error)
