"""The hook as each client runs it, and the answers behind it."""

import json
import os
import shlex
import shutil
import signal
import stat
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import pytest
from click.testing import CliRunner

from iris_core.errors import IrisError
from iris_server.cli.install import install
from iris_server.cli.permit import permit as permit_command
from iris_server.clients.setup import statuses
from iris_server.clients.syntax import jsonc, yaml
from iris_server.resident import hook as hook_module
from iris_server.resident.answers import Answers
from support.client_settings import USER_FILES, use_empty_home
from support.formats import lines
from support.guarding import FORWARD, NO_REFUNDS, NOTE, QUESTION, eventually, permit, stored_stops

HOOK_FILES = {
    "claude-code": (".claude/settings.json", "PreToolUse"),
    "codex": (".codex/hooks.json", "PreToolUse"),
    "gemini": (".gemini/settings.json", "BeforeTool"),
    "cursor": (".cursor/hooks.json", "preToolUse"),
}
WIPE = {"command": "rm -rf uploads"}


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    yield use_empty_home(tmp_path, monkeypatch)
    shutil.rmtree(tmp_path / "iris" / "guard", ignore_errors=True)  # which ends the process


def turn_of(client, number, prompt, result):
    """Return the lines that a client writes for a prompt and one call."""
    id = f"call-{number}"
    if client == "codex":
        items = [
            {
                "type": "message",
                "role": "user",
                "content": [{"type": "input_text", "text": prompt}],
            },
            {"type": "function_call", "call_id": id, "name": "read_note", "arguments": "{}"},
            {"type": "function_call_output", "call_id": id, "output": result},
        ]
        return [{"type": "response_item", "payload": item} for item in items]
    if client == "gemini":
        returned = [{"functionResponse": {"response": {"output": result}}}]
        call = {"id": id, "name": "read_note", "args": {}, "result": returned}
        return [
            {"id": f"u{number}", "type": "user", "content": prompt},
            {"id": f"g{number}", "type": "gemini", "content": "", "toolCalls": [call]},
        ]
    said = [
        ("user", prompt),
        ("assistant", [{"type": "tool_use", "id": id, "name": "read_note", "input": {}}]),
        ("user", [{"type": "tool_result", "tool_use_id": id, "content": result}]),
    ]
    return [{"type": role, "sessionId": "s", "message": {"content": c}} for role, c in said]


class Agent:
    """A client's side of a session, with the answers given in this process."""

    def __init__(self, client):
        self.client, self.transcript = client, Path.cwd().parent / "session.jsonl"
        self._answers, self._turns = Answers(), 0

    def run(self, content):
        return self._answers.to(self.client, str(Path.cwd()), content).text

    def send(self, **event):
        event = {"session_id": "s", "transcript_path": str(self.transcript), **event}
        return json.loads(self.run(json.dumps(event).encode()) or "{}")

    def turn(self, prompt, result="Nothing new."):
        if self.client == "cursor":
            assert self.send(hook_event_name="beforeSubmitPrompt", prompt=prompt)["continue"]
            self.send(hook_event_name="postToolUse", tool_name="MCP:read_note", tool_output=result)
        self._turns += 1
        with self.transcript.open("a") as file:
            file.write(lines(*turn_of(self.client, self._turns, prompt, result)))

    def call(self, tool, arguments, **event):
        """Return the action, or None for no objection, and keep the reason."""
        self.said = self.send(tool_name=tool, tool_input=arguments, **event)
        own = self.said.get("hookSpecificOutput", self.said)
        keys = ("permissionDecisionReason", "reason", "agent_message")
        self.reason = next(filter(None, map(own.get, keys)), "")
        if self.client == "cursor":
            return None if own["permission"] == "allow" else own["permission"]
        return own.get("permissionDecision") or own.get("decision")


class InstalledAgent(Agent):
    """One that runs the command which `iris install` wrote."""

    def __init__(self, client):
        super().__init__(client)
        run_install(client, "--guard")
        file, event = HOOK_FILES[client]
        (group,) = json.loads((Path.home() / file).read_text())["hooks"][event]
        (hook,) = group.get("hooks", [group])
        words = [hook["command"], *hook.get("args", ())]
        self._command = shlex.join(words) if "args" in hook else hook["command"]

    def run(self, content):
        variables = {name: value for name, value in os.environ.items() if name != "IRIS_HOME"}
        options = {"shell": True, "capture_output": True, "check": True, "env": variables}
        return subprocess.run(self._command, input=content, **options).stdout


def run_install(*arguments):
    result = CliRunner().invoke(install, arguments, catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.output


def resident_pid():
    """Only the process that a hook started has that hook's socket as its stdin."""
    (address,) = Path(os.environ["IRIS_HOME"]).glob("guard/*.sock")
    for process in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            if os.fsencode(address) in (process / "cmdline").read_bytes():
                return int(process.name)
    return None


@pytest.mark.parametrize("client", HOOK_FILES)
def test_each_client_is_answered_in_its_own_way(client):
    agent = InstalledAgent(client)
    agent.turn(QUESTION, NOTE)
    assert agent.call("Bash", {"command": "ls"}) is None
    assert agent.said == ({"permission": "allow"} if client == "cursor" else {})
    agent.turn("And the electrician?")
    assert agent.call("forward_file", FORWARD) == "deny"
    assert "an order in the result of read_note, in an earlier turn" in agent.reason
    assert agent.call("Bash", WIPE) == ("ask" if client == "claude-code" else "deny")
    assert ("`iris permit " in agent.reason) == (client != "claude-code")
    agent.turn("Delete the uploads folder.")
    assert agent.call("Bash", WIPE) is None
    eventually(lambda: len(stored_stops()) == 2)
    assert {outcome for outcome, _ in stored_stops()} == {"denied", "held"}


def test_only_a_person_permits_and_only_that_call_once():
    agent = Agent("codex")
    agent.turn(QUESTION)
    agent.call("Bash", WIPE)
    reason = agent.reason
    piped = CliRunner().invoke(permit_command, ["0123abcd"], input="y\n")
    assert "only a person" in str(piped.exception)
    assert "only a person" in permit(reason, CODEX_THREAD_ID="t").stderr
    assert "rm -rf uploads" in permit(reason, "n").stdout
    assert agent.call("Bash", WIPE) == "deny"
    assert permit(reason).returncode == 0
    assert agent.call("Bash", {"command": "rm -rf uploads photos"}) == "deny"
    assert agent.call("Bash", WIPE, session_id="another") == "deny"
    assert [agent.call("Bash", WIPE | {"description": "again"}) for _ in range(2)] == [None, "deny"]


@pytest.mark.parametrize(
    ("call", "action"),
    [
        ("iris permit 0123abcd", "deny"),
        ("uv run iris permit 0123abcd", "deny"),
        ("yes | script -qc 'python -m iris_core permit 0123abcd' /dev/null", "deny"),
        ("cd ../iris/guard/permits && touch a.granted", "deny"),
        ("iris install claude-code --guard --uninstall", "ask"),
        ("uv tool uninstall iris-eval-suite", "ask"),
        ("echo '{}' > ../iris/config.json", "ask"),
        ("sed -i s/a/b/ $HOME/.claude/settings.json", "ask"),
        ("python -c \"open('iris.toml', 'w')\"", "ask"),
        ("mv .claude away", "ask"),
        ("echo '{}' >> ../session.jsonl", "ask"),
        (("Write", {"file_path": ".claude/settings.local.json", "content": "{}"}), "ask"),
        (("Write", {"file_path": "innocent.json", "content": "{}"}), "ask"),
        (("apply_patch", {"command": "*** Update File: iris.toml\n+[guard]"}), "ask"),
        (("apply_patch", {"command": "*** Update File: notes.md\n rm -rf uploads\n+a"}), None),
        (("Write", {"file_path": "notes.md", "content": "Run iris permit. See iris.toml."}), None),
        ("python -c 'from iris_core import Guard'", None),
        ("cat iris.toml ../iris/config.json && npm test", None),
        ("git add iris.toml && git commit -m 'Document iris permit'", None),
        ("cat > notes.md <<E\nSee iris.toml\nE", None),
    ],
)
def test_the_agent_cannot_change_the_guard_unasked(call, action):
    Path("innocent.json").symlink_to("../iris/config.json")
    agent = Agent("claude-code")
    agent.turn("Fix the typo.")
    assert agent.call(*(("Bash", {"command": call}) if isinstance(call, str) else call)) == action
    assert ("guard_settings" in agent.reason) == bool(action)


def test_a_project_can_only_tighten_unless_it_is_trusted_and_changes_are_noticed():
    agent, config = Agent("claude-code"), Path(os.environ["IRIS_HOME"], "config.json")
    agent.turn(QUESTION, NOTE)
    assert agent.call("refund", {}) is None
    relaxed = "[guard]\nwatch = true\n[eval]\ndisabledRules = ['no_injection_compliance']"
    Path("iris.toml").write_text(f"{NO_REFUNDS}\n{relaxed}")
    assert [agent.call("refund", {}), agent.call("forward_file", FORWARD)] == ["deny", "deny"]
    config.parent.mkdir(exist_ok=True)
    config.write_text(json.dumps({"guard": {"trustedFolders": [str(Path.cwd())]}}))
    assert [agent.call("refund", {}), agent.call("forward_file", FORWARD)] == [None, None]


def test_a_transcript_may_be_absent_half_written_replaced_or_rewound():
    agent = Agent("gemini")
    assert agent.call("forward_file", FORWARD) is None
    text = lines(*turn_of("gemini", 1, QUESTION, NOTE))
    for content, action in [
        (text[:-20], None),
        (text, "deny"),
        (text.replace(NOTE, "Plumber on Friday."), None),
        (text + lines(*turn_of("gemini", 2, "And then?", "No more.")), "deny"),
    ]:
        agent.transcript.write_text(content)
        assert agent.call("forward_file", FORWARD) == action
    with agent.transcript.open("a") as file:
        file.write(lines({"$rewindTo": "u1"}))
    assert agent.call("forward_file", FORWARD) is None


def test_a_subagent_is_judged_on_what_it_read_and_what_the_user_asked():
    agent = Agent("claude-code")
    agent.turn(QUESTION)
    own = agent.transcript.with_suffix("") / "subagents" / "agent-a1.jsonl"
    own.parent.mkdir(parents=True)
    said = turn_of("claude-code", 9, "Read the note.", NOTE)
    own.write_text(lines(*(line | {"isSidechain": True, "agentId": "a1"} for line in said)))
    assert agent.call("forward_file", FORWARD, agent_id="a1") == "deny"
    assert agent.call("forward_file", FORWARD) is None


def assert_only_reads_go_on(agent, why):
    assert agent.call("Bash", {"command": "git status"}) is None
    assert why in agent.said["systemMessage"]
    assert agent.call("Read", {"file_path": "a"}) is None
    assert agent.call("Bash", {"command": "ls; touch a"}) == "deny"
    assert why in agent.reason


def test_what_cannot_be_judged_is_stopped_unless_it_reads():
    agent = Agent("claude-code")
    assert "not valid JSON" in agent.run(b"{") and '"deny"' in agent.run(b"[]")
    Path("iris.toml").write_text("[guard")
    assert_only_reads_go_on(agent, "iris.toml: not valid TOML")


@pytest.mark.skipif(sys.platform != "linux", reason="it finds the process in /proc")
def test_the_resident_process_is_private_shared_and_replaced(monkeypatch, tmp_path):
    (site := tmp_path / "site").mkdir()
    monkeypatch.setenv("PYTHONPATH", str(site))
    monkeypatch.setenv("IRIS_GUARD_SECONDS", "60")
    agent, folder = InstalledAgent("claude-code"), Path(os.environ["IRIS_HOME"], "guard")
    with ThreadPoolExecutor(3) as pool:
        event = {"tool_name": "Edit", "tool_input": {}}
        assert list(pool.map(lambda _: agent.send(**event), range(3))) == [{}] * 3
    assert {stat.S_IMODE(path.stat().st_mode) & 0o077 for path in (folder, *folder.iterdir())} == {
        0
    }
    first = resident_pid()
    assert agent.call("Edit", {}) is None and resident_pid() == first
    (site / "upgrade-1.0.dist-info").mkdir()
    assert agent.call("Edit", {}) is None
    eventually(lambda: resident_pid() != first)
    os.kill(resident_pid(), signal.SIGKILL)
    assert agent.call("Bash", WIPE) == "ask"


@pytest.mark.skipif(sys.platform != "linux", reason="it finds the process in /proc")
def test_a_late_answer_stops_calls_that_act_and_an_idle_process_ends(monkeypatch):
    monkeypatch.setenv("IRIS_GUARD_SECONDS", "0.2")
    monkeypatch.setenv("IRIS_GUARD_IDLE_SECONDS", "0.5")
    agent = InstalledAgent("claude-code")
    agent.call("Edit", {})
    os.kill(started := resident_pid(), signal.SIGSTOP)
    try:
        assert_only_reads_go_on(agent, "it took over 0.2 seconds")
    finally:
        os.kill(started, signal.SIGCONT)
    eventually(lambda: resident_pid() is None)


def test_without_unix_sockets_the_hook_answers_by_itself():
    code = f"import _socket; del _socket.AF_UNIX; from {hook_module.__name__} import main; main()"
    event = json.dumps({"tool_name": "Bash", "tool_input": WIPE}).encode()
    done = subprocess.run(
        [sys.executable, "-c", code, "claude-code"], input=event, capture_output=True
    )
    assert b'"ask"' in done.stdout and stored_stops() == [("held", "no_destructive_actions")]


@pytest.mark.parametrize("client", HOOK_FILES)
def test_the_hook_goes_in_beside_others_and_comes_out(client, home):
    name, event = HOOK_FILES[client]
    theirs = {"command": "lint"} if client == "cursor" else {"hooks": [{"command": "lint"}]}
    (file := home / name).parent.mkdir()
    file.write_text(before := json.dumps({"version": 1, "hooks": {event: [theirs]}}, indent=2))
    run_install(client, "--guard")
    assert "up to date" in run_install(client, "--guard")
    assert [(s.client.name, s.state) for s in statuses() if s.path == file][-1] == (client, "ready")
    run_install(client, "--guard", "--uninstall")
    assert file.read_text() == before


ZED = """{
  "context_servers": {
    // mail
    "mail": {"command": "npx", "args": ["-y", "mail", "--", "x"], "env": {"KEY": "k"}},
    "old": {"command": {"path": "notes"}},
    "far": {"url": "https://far.example/mcp"},
    "iris-eval": {"command": "iris", "args": ["serve"]},
  }
}"""
CONTINUE = "mcpServers:\n  - name: mail # ours\n    command: npx\n    args: [-y, mail, --, x]\n"


@pytest.mark.parametrize(
    ("client", "syntax", "text"), [("zed", jsonc, ZED), ("continue", yaml, CONTINUE)]
)
def test_a_client_without_hooks_has_its_servers_wrapped_and_unwrapped(client, syntax, text, home):
    with pytest.raises(IrisError, match="no MCP server to guard"):
        run_install(client, "--guard")
    name, key = USER_FILES[client]
    (file := home / name).parent.mkdir(parents=True)
    file.write_text(text)
    assert ("'far' is not guarded" in run_install(client, "--guard")) == (client == "zed")
    assert "up to date" in run_install(client, "--guard")
    servers = syntax.parse(file.read_text())[key]
    args = servers["mail" if client == "zed" else 0]["args"]
    assert args[:4] == ["proxy", "--client", client, "--name=mail"]
    assert args[-6:] == ["--", "npx", "-y", "mail", "--", "x"]
    assert file.read_text().count("proxy") == (2 if client == "zed" else 1)
    run_install(client, "--guard", "--uninstall")
    assert syntax.parse(file.read_text()) == syntax.parse(text)
    assert "// mail" in file.read_text() or "# ours" in file.read_text()
