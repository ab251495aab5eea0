"""The clients that Iris can set up, and where each keeps its settings."""

import os
import sys
from dataclasses import dataclass, replace
from pathlib import Path

from iris_core.errors import IrisError

from .entries import SERVER_NAME, ContinueEntry, Entry, ServerEntry, StopHook
from .guard_entries import GuardHook, ProxiedServers

_OTHER_NAMES = {"devin": "windsurf", "devindesktop": "windsurf"}


@dataclass(frozen=True)
class Client:
    name: str
    title: str
    entry: Entry
    user_file: Path
    project_file: str | None = None
    older_file: Path | None = None
    """Settings that the client stops reading once `user_file` exists."""

    def file(self, *, project: bool) -> Path:
        if not project:
            return self.user_file
        if self.project_file is None:
            raise IrisError(f"{self.title} has no project settings file. Leave out --project.")
        return Path.cwd() / self.project_file


def clients() -> list[Client]:
    home, apps = Path.home(), _application_settings()
    zed = {"win32": apps / "Zed", "darwin": home / ".config/zed"}.get(sys.platform, apps / "zed")
    continue_home = _from_environment("CONTINUE_GLOBAL_DIR", home / ".continue")
    return [
        Client(
            "zed",
            "Zed",
            ServerEntry("context_servers"),
            zed / "settings.json",
            ".zed/settings.json",
        ),
        Client(
            "continue",
            "Continue",
            ContinueEntry(),
            continue_home / "config.yaml",
            f".continue/mcpServers/{SERVER_NAME}.yaml",
            older_file=continue_home / "config.json",
        ),
        Client(
            "claude-desktop",
            "Claude Desktop",
            ServerEntry(),
            _claude_desktop_folder(home, apps) / "claude_desktop_config.json",
        ),
        Client(
            "claude-code",
            "Claude Code",
            ServerEntry(extras={"type": "stdio"}),
            _from_environment("CLAUDE_CONFIG_DIR", home) / ".claude.json",
            ".mcp.json",
        ),
        Client("cursor", "Cursor", ServerEntry(), home / ".cursor/mcp.json", ".cursor/mcp.json"),
        Client("windsurf", "Windsurf", ServerEntry(), _windsurf_folder(home) / "mcp_config.json"),
        Client(
            "vscode",
            "VS Code",
            ServerEntry("servers", extras={"type": "stdio"}),
            apps / "Code/User/mcp.json",
            ".vscode/mcp.json",
        ),
        Client("cline", "Cline", ServerEntry(), _cline_file(home, apps)),
        Client(
            "codex",
            "Codex CLI",
            ServerEntry("mcp_servers"),
            _from_environment("CODEX_HOME", home / ".codex") / "config.toml",
            ".codex/config.toml",
        ),
        Client(
            "gemini",
            "Gemini CLI",
            ServerEntry(),
            _from_environment("GEMINI_CLI_HOME", home) / ".gemini/settings.json",
            ".gemini/settings.json",
        ),
    ]


def claude_code_hook(*, block: bool = False) -> Client:
    folder = _from_environment("CLAUDE_CONFIG_DIR", Path.home() / ".claude")
    # The project's local file is the one kept out of version control, as an absolute path must be.
    return Client(
        "claude-code",
        "Claude Code",
        StopHook(block),
        folder / "settings.json",
        ".claude/settings.local.json",
    )


def guard_hooks() -> list[Client]:
    """The clients that run a hook before each call, with the files that hold their hooks."""
    known = {client.name: client for client in clients()}
    hooked = [
        claude_code_hook(),
        *(
            replace(
                known[name],
                user_file=known[name].user_file.with_name("hooks.json"),
                project_file=f".{name}/hooks.json",
            )
            for name in ("codex", "cursor")
        ),
        known["gemini"],
    ]
    return [replace(client, entry=GuardHook(client.name)) for client in hooked]


def guarded(client: Client) -> Client:
    """The same client with the guard as its entry: a hook if it has them, or else proxies."""
    if hooked := next((each for each in guard_hooks() if each.name == client.name), None):
        return hooked
    assert isinstance(client.entry, ServerEntry)
    return replace(client, entry=ProxiedServers(client.name, client.entry.key))


def find_client(name: str) -> Client:
    """The client with this name or title, however it is cased or punctuated."""
    known = clients()
    wanted = _OTHER_NAMES.get(_letters(name), _letters(name))
    for client in known:
        if wanted in (_letters(client.name), _letters(client.title)):
            return client
    choices = ", ".join(client.name for client in known)
    raise IrisError(f"Unknown client {name!r}. Choose from: {choices}.")


def _letters(name: str) -> str:
    return "".join(filter(str.isalnum, name.lower()))


def _from_environment(variable: str, default: Path) -> Path:
    return Path(os.environ.get(variable) or default).expanduser().absolute()


def _application_settings() -> Path:
    if sys.platform == "win32":
        return _from_environment("APPDATA", Path.home() / "AppData/Roaming")
    if sys.platform == "darwin":
        return Path.home() / "Library/Application Support"
    return _from_environment("XDG_CONFIG_HOME", Path.home() / ".config")


def _claude_desktop_folder(home: Path, apps: Path) -> Path:
    """The Microsoft Store's build keeps a private copy of `%APPDATA%`, and reads that first."""
    packages = _from_environment("LOCALAPPDATA", home / "AppData/Local") / "Packages"
    return min(packages.glob("Claude_*/LocalCache/Roaming/Claude"), default=apps / "Claude")


def _windsurf_folder(home: Path) -> Path:
    """Windsurf is Devin Desktop now. A settings file outranks a folder that has none yet."""
    folders = [home / ".config/devin", home / ".codeium/windsurf"]
    in_use = [folder for folder in folders if (folder / "mcp_config.json").exists()]
    return next(filter(Path.is_dir, in_use + folders), folders[-1])


def _cline_file(home: Path, apps: Path) -> Path:
    name = "settings/cline_mcp_settings.json"
    usual = home / ".cline/data"
    data = _from_environment(
        "CLINE_DATA_DIR", _from_environment("CLINE_DIR", usual.parent) / "data"
    )
    older = apps / "Code/User/globalStorage/saoudrizwan.claude-dev" / name
    is_older = data == usual and older.exists() and not (data / name).exists()
    return _from_environment("CLINE_MCP_SETTINGS_PATH", older if is_older else data / name)
