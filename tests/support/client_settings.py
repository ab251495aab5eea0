"""A throwaway home folder for tests that touch the settings of MCP clients."""

import sys

APPS = {"win32": "AppData/Roaming", "darwin": "Library/Application Support"}.get(
    sys.platform, ".config"
)
ZED = f"{APPS}/Zed" if sys.platform == "win32" else ".config/zed"

# Each client's file under the home folder, and the key that holds its servers.
USER_FILES = {
    "zed": (f"{ZED}/settings.json", "context_servers"),
    "continue": (".continue/config.yaml", "mcpServers"),
    "claude-desktop": (f"{APPS}/Claude/claude_desktop_config.json", "mcpServers"),
    "claude-code": (".claude.json", "mcpServers"),
    "cursor": (".cursor/mcp.json", "mcpServers"),
    "windsurf": (".codeium/windsurf/mcp_config.json", "mcpServers"),
    "vscode": (f"{APPS}/Code/User/mcp.json", "servers"),
    "cline": (".cline/data/settings/cline_mcp_settings.json", "mcpServers"),
    "codex": (".codex/config.toml", "mcp_servers"),
    "gemini": (".gemini/settings.json", "mcpServers"),
}


def use_empty_home(tmp_path, monkeypatch):
    """Point every client at an empty home, work in an empty project, and return the home."""
    home, project = tmp_path / "home", tmp_path / "project"
    home.mkdir()
    project.mkdir()
    monkeypatch.chdir(project)
    monkeypatch.setenv("HOME", str(home))
    monkeypatch.setenv("USERPROFILE", str(home))
    monkeypatch.setenv("IRIS_HOME", str(tmp_path / "iris"))
    for variable in (
        "APPDATA",
        "XDG_CONFIG_HOME",
        "CLAUDE_CONFIG_DIR",
        "LOCALAPPDATA",
        "GEMINI_CLI_HOME",
        "CLINE_DIR",
        "CLINE_DATA_DIR",
        "CLINE_MCP_SETTINGS_PATH",
        "CODEX_HOME",
        "CONTINUE_GLOBAL_DIR",
    ):
        monkeypatch.delenv(variable, raising=False)
    return home
