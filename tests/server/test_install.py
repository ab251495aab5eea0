import json
import os
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner
from hypothesis import given, settings
from hypothesis import strategies as st

from iris_core.errors import IrisError
from iris_server.cli.install import install
from iris_server.clients.entries import iris_command
from iris_server.clients.settings_file import SettingsFile
from iris_server.clients.setup import statuses
from iris_server.clients.syntax import jsonc, rewrite
from support.client_settings import USER_FILES, use_empty_home

ZED = """\
// Zed settings
{
\t"theme": "One // Dark", /* a "quote */
\t"context_servers": {
\t\t// issues
\t\t"github": {"command": "gh", "args": ["mcp",],}, // née hub
\t},
}
"""
CURSOR = """\
{
    "mcpServers": {
        "github": {"command": "gh"} // last
    },
    "n": 1.50
}"""
CONTINUE = """\
%YAML 1.1
---
name: Mine   # spaced 😀
defaults: &defaults
    provider: 'ollama'
mcpServers:
- name: github
  args: [mcp]
  env: *defaults
# Models come last
models:
    -   <<: *defaults
"""
CODEX = """\
model = 'big'  # default

[mcp_servers.github]
command = "gh"

# Profiles
[profiles.fast]
model = "small"
"""
SAMPLES = {"zed": ZED, "cursor": CURSOR, "continue": CONTINUE, "codex": CODEX}


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    return use_empty_home(tmp_path, monkeypatch)


def run(*args):
    result = CliRunner().invoke(install, args, catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


def write(name, content):
    path = Path.home() / USER_FILES[name][0]
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def entry(name):
    file, key = USER_FILES[name]
    servers = SettingsFile(Path.home() / file).settings()[key]
    if name == "continue":
        servers = {server["name"]: server for server in servers}
    return servers["iris-eval"]


def command(name):
    return [entry(name)["command"], *entry(name)["args"]]


def states(name):
    return [status.state for status in statuses() if status.client.name == name]


@pytest.mark.parametrize("name", USER_FILES)
def test_print_install_repeat_and_uninstall(name, home):
    printed = run(name, "--print")
    assert "There is no Iris" in run(name, "--uninstall")
    assert not list(home.iterdir())

    run(name)
    assert (home / USER_FILES[name][0]).read_text(encoding="utf-8") == printed
    assert Path(command(name)[0]).is_absolute()
    assert command(name)[-1] == "serve"
    assert entry(name)["env"] == {"IRIS_HOME": os.environ["IRIS_HOME"]}
    assert "up to date" in run(name)
    assert not list(home.rglob("*backup*"))
    assert states(name) == ["ready"]

    run(name, "--uninstall")
    assert states(name) == ["not set up"]
    run(name)
    assert states(name) == ["ready"]


@pytest.mark.parametrize("name", SAMPLES)
@pytest.mark.parametrize("bom", ["", "\ufeff"])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_everything_else_in_the_file_is_kept(name, bom, newline):
    original = (bom + SAMPLES[name].replace("\n", newline)).encode()
    path = write(name, original)
    run(name)
    assert command(name) == [*iris_command(), "serve"]
    assert path.read_bytes().count(b"\n") == path.read_bytes().count(newline.encode())
    run(name, "--uninstall")
    assert path.read_bytes() == original
    assert Path(f"{path}.iris-backup-1").read_bytes() == original


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("zed", ""),
        ("zed", "// keep"),
        ("zed", '{"context_servers": { /* keep */ }}'),
        ("zed", '{"context_servers": {\n// keep\n}}'),
        ("zed", '{"a": 1 // keep\n, "context_servers": null}'),
        ("continue", "# keep"),
        ("continue", "name: x\nmcpServers: [] # keep\nrules: []"),
        ("continue", "name: x\nmcpServers: # keep\nrules: []\n"),
        ("continue", "name: x\nmcpServers:\n  # keep\n  # - name: old\n"),
        ("continue", "name: x\nmcpServers: [{name: a}] # keep\n"),
        ("continue", "name: x\nmcpServers:\n  - uses: a/b # keep"),
        ("continue", "name: x\nrules:\n  - |\n    Be brief.\n    # keep\n"),
        ("codex", "# keep"),
        ("codex", "[mcp_servers] # keep\n"),
        ("codex", 'mcp_servers = {a = {command = "a"}} # keep\n'),
        ("codex", 'mcp_servers.a.command = "a" # keep\n'),
        ("codex", '[mcp_servers.iris-eval]\ncommand = "iris"\n\n# keep\n[tui]\n'),
    ],
)
def test_sparse_and_unusual_layouts(name, text):
    path = write(name, text)
    for args, state in [([], "ready"), (["--uninstall"], "not set up")]:
        run(name, *args)
        assert states(name) == [state]
        assert path.read_text(encoding="utf-8").count("keep") == text.count("keep")


@pytest.mark.parametrize(
    ("name", "text"),
    [
        (
            "zed",
            '{"context_servers": {"iris-eval": { // keep\n"command": {"path": "/gone/iris",'
            ' "args": ["serve", "--dashboard"], "env": {"A": "b"}}}}}',
        ),
        (
            "continue",
            "mcpServers:\n  - name: iris-eval\n    command: /gone/iris # keep\n"
            "    args: [serve, --dashboard]\n    env:\n      A: b\n",
        ),
        (
            "codex",
            '[mcp_servers.iris-eval]\ncommand = "/gone/python" # keep\n'
            'args = ["-m", "iris_core", "serve", "--dashboard"]\nenv = {A = "b"}\n',
        ),
    ],
)
def test_a_moved_installation_is_reported_and_repaired_keeping_options(name, text):
    path = write(name, text)
    assert states(name) == ["command missing"]
    assert f"Run: iris install {name}" in run("--list")
    assert "/gone/" in run(name)
    assert command(name) == [*iris_command(), "serve", "--dashboard"]
    assert entry(name)["env"]["A"] == "b"
    assert "keep" in path.read_text(encoding="utf-8")


@pytest.mark.parametrize("name", ["cursor", "continue"])
def test_an_npx_entry_is_taken_over(name):
    old = '{"iris-eval": {"command": "npx", "args": ["-y", "iris", "--dashboard"]}}'
    listed = "\n- name: iris-eval\n  command: npx\n  args:\n  - -y\n  - iris\n"
    write(name, f'{{"mcpServers": {old}}}' if name == "cursor" else f"mcpServers:{listed}")
    assert "'npx'" in run(name)
    assert command(name) == [*iris_command(), "serve"]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("zed", '{\n"a": 1\n"b": 2}', "line 3"),
        ("zed", "{} /* open", "line 1"),
        ("zed", "[]", "top level"),
        pytest.param("zed", "[" * 100_000, "nested too deeply", id="deep"),
        pytest.param("cursor", "{}".encode("utf-16"), "UTF-8", id="utf-16"),
        ("cursor", '{"mcpServers": []}', '"mcpServers" is not'),
        ("cursor", '{"mcpServers": {"iris-eval": {"url": "x"}}}', "URL"),
        ("continue", "apiKey: hunter2\napiKey: hunter2\n", "line 2"),
        ("continue", "a: &a\n- name: x\nmcpServers: *a\n", "anchor"),
        ("continue", "mcpServers: [ # why\n  {name: x}]\n", "comments"),
        ("codex", "[mcp_servers\n", "line 1"),
    ],
)
def test_an_unsafe_file_is_left_alone_and_the_snippet_shown(name, content, cause):
    path = write(name, content)
    before = path.read_bytes()
    with pytest.raises(IrisError, match=cause) as refusal:
        run(name)
    assert run(name, "--print").strip() in str(refusal.value)
    assert "hunter2" not in str(refusal.value)
    assert path.read_bytes() == before
    assert list(path.parent.iterdir()) == [path]


def test_continue_s_older_settings_are_not_hidden(home):
    write("continue", "{}").rename(home / ".continue/config.json")
    with pytest.raises(IrisError, match=r"ignore .*config\.json"):
        run("continue")


def test_a_file_that_changed_meanwhile_is_not_overwritten():
    file = SettingsFile(write("cursor", "{}"))
    write("cursor", '{"a": 1}')
    with pytest.raises(ValueError, match="another program"):
        file.save({"b": 2})


@pytest.mark.skipif(sys.platform == "win32", reason="POSIX links and modes")
def test_links_and_permissions_survive(home):
    link = write("cursor", "{}")
    target = link.rename(home / "dotfile.json")
    target.chmod(0o600)
    link.symlink_to(target)
    run("cursor")
    assert link.is_symlink()
    assert "iris-eval" in target.read_text(encoding="utf-8")
    assert {path.stat().st_mode & 0o777 for path in link.parent.iterdir()} == {0o600}


@pytest.mark.parametrize(
    ("name", "file"),
    [
        ("zed", ".zed/settings.json"),
        ("continue", ".continue/mcpServers/iris-eval.yaml"),
        ("claude-code", ".mcp.json"),
        ("cursor", ".cursor/mcp.json"),
        ("vscode", ".vscode/mcp.json"),
        ("codex", ".codex/config.toml"),
        ("gemini", ".gemini/settings.json"),
    ],
)
def test_project_files(name, file, home):
    run(name, "--project")
    assert "iris-eval" in Path(file).read_text(encoding="utf-8")
    assert states(name) == ["not set up", "ready"]
    assert not list(home.iterdir())


@pytest.mark.parametrize(
    ("name", "variable", "file"),
    [
        ("codex", "CODEX_HOME", "moved/config.toml"),
        ("claude-code", "CLAUDE_CONFIG_DIR", "moved/.claude.json"),
        ("cline", "CLINE_MCP_SETTINGS_PATH", "moved"),
        ("cline", "CLINE_DIR", "moved/data/settings/cline_mcp_settings.json"),
        ("cline", "CLINE_DATA_DIR", "moved/settings/cline_mcp_settings.json"),
        ("gemini", "GEMINI_CLI_HOME", "moved/.gemini/settings.json"),
    ],
)
def test_settings_moved_by_a_variable(name, variable, file, home, monkeypatch):
    monkeypatch.setenv(variable, str(home / "moved"))
    run(name)
    assert (home / file).is_file()


@pytest.mark.parametrize(
    ("name", "file"),
    [
        ("windsurf", ".config/devin/mcp_config.json"),
        ("Devin Desktop", ".config/devin/mcp_config.json"),
        (
            "claude-desktop",
            "AppData/Local/Packages/Claude_x1/LocalCache/Roaming/Claude/claude_desktop_config.json",
        ),
    ],
)
def test_the_folder_of_another_build_is_used_if_it_exists(name, file, home):
    (home / file).parent.mkdir(parents=True)
    run(name)
    assert [path for path in home.rglob("*") if path.is_file()] == [home / file]


def test_a_hook_written_as_a_shell_line_is_rewritten_with_its_flags(home):
    path = home / ".claude/settings.json"
    path.parent.mkdir()
    old = {"type": "command", "command": "'/my tools/iris' hook --config 'a b.json'"}
    path.write_text(json.dumps({"hooks": {"Stop": [{"hooks": [old]}]}}))
    run("claude-code", "--hook")
    [[hook]] = [group["hooks"] for group in json.loads(path.read_bytes())["hooks"]["Stop"]]
    assert [hook["command"], *hook["args"]] == [*iris_command(), "hook", "--config", "a b.json"]


def test_the_hook_joins_other_hooks_once_and_leaves_them(home, monkeypatch):
    monkeypatch.setattr("sysconfig.get_path", lambda name: str(home))
    monkeypatch.setattr("sys.executable", str(home / "Ana's tools/python"))
    theirs = {"hooks": [{"type": "command", "command": "iris hook | tee log"}]}
    original = json.dumps({"hooks": {"Stop": [theirs]}}, indent=2)
    path = home / ".claude/settings.json"
    path.parent.mkdir()
    path.write_text(original)

    for flags in ([], ["--block"], []):
        run("claude-code", "--hook", *flags)
        first, ours = json.loads(path.read_bytes())["hooks"]["Stop"]
        assert first == theirs
        assert ours["hooks"][0]["command"] == sys.executable
        assert ours["hooks"][0]["args"] == ["-P", "-m", "iris_core", "hook", *flags]
    assert "Run: iris install claude-code --hook" in run("--list")
    assert "Stop hook" in run("claude-code", "--uninstall")
    run("claude-code", "--hook", "--uninstall")
    assert path.read_text() == original


@pytest.mark.parametrize(
    ("args", "message"),
    [
        ([], "zed, continue"),
        (["emacs"], "zed, continue"),
        (["zed", "--hook"], "only for claude-code"),
        (["claude-code", "--block"], "needs --hook"),
        (["zed", "--print", "--uninstall"], "only one"),
        (["windsurf", "--project"], "no project settings"),
    ],
)
def test_usage_errors_say_what_to_do(args, message):
    result = CliRunner().invoke(install, args)
    assert result.exit_code != 0
    assert message in result.output + str(result.exception)


def test_a_client_can_be_named_by_its_title():
    assert run("VS Code", "--print") == run("vscode", "--print")


WORDS = st.text('ab"/*,]}\\\n', max_size=4)
VALUES = st.recursive(
    st.none() | st.integers(0, 9) | WORDS,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(WORDS, inner, max_size=3),
    max_leaves=8,
)
OBJECTS = st.dictionaries(st.sampled_from("abc"), VALUES)


@settings(derandomize=True, database=None, deadline=None, max_examples=150)
@given(OBJECTS, OBJECTS, st.sampled_from(["", "\n", ' // ",]\n', " /* ,} */ "]))
def test_any_json_can_be_rewritten_into_any_other(old, new, gap):
    text = json.dumps(old, indent=1).replace("\n", gap)
    assert jsonc.parse(rewrite(jsonc, text, old, new)) == new
