import json
import os
import socket

import pytest
from click.testing import CliRunner

from iris_core.cli import iris
from support.client_settings import use_empty_home
from support.packs import Project
from support.stores import stored_traces

CRASHING = '''
from iris_core import Rule, hookimpl

class Shaky(Rule, category="tone", needs={"output"}):
    """It crashes."""

    def check(self, subject):
        raise KeyError

@hookimpl
def register_rules():
    return [Shaky]
'''


@pytest.fixture
def user(tmp_path, monkeypatch):
    monkeypatch.setenv("IRIS_DASHBOARD_PORT", "0")
    return use_empty_home(tmp_path, monkeypatch)


@pytest.fixture
def home(user, tmp_path):
    (tmp_path / "iris").mkdir()
    return tmp_path / "iris"


def doctor(*flags):
    """Return each line that is not `ok`, joined with its fix."""
    done = CliRunner().invoke(iris, ["doctor", *flags], catch_exceptions=False)
    _, *notes, _ = (" ".join(n.split()) for n in done.stdout.replace("\n ", " ").splitlines())
    assert done.exit_code == any(note.startswith("fault") for note in notes)
    assert "clients" in notes[-1]
    return [note for note in notes if not note.startswith("ok")]


def assert_found(start, *parts, flags=()):
    notes = doctor(*flags)
    assert any(n.startswith(start) and all(part in n for part in parts) for n in notes), notes


def test_a_new_installation_is_well_and_is_left_untouched(user, tmp_path):
    assert doctor() == []
    assert not (tmp_path / "iris").exists()


def test_a_home_that_is_a_file(user, tmp_path):
    (tmp_path / "iris").touch()
    assert_found("fault home", "set IRIS_HOME")


@pytest.mark.parametrize(
    ("file", "content", "start", "parts"),
    [
        ("config.json", "{", "fault settings", ["config.json", "Fix: Correct"]),
        ("config.json", '{"dashbord": {}}', "fault settings", ["dashbord", "dashboard"]),
        ("config.json", '{"security": {"apiKeyFile": "gone"}}', "fault settings", ["Fix:"]),
        ("iris.sqlite3", "no database " * 100, "fault database", ["iris.sqlite3"]),
        ("custom-rules.json", "{", "fault rules", ["custom-rules.json", "Fix: Correct or remove"]),
    ],
)
def test_a_damaged_file(home, file, content, start, parts):
    (home / file).write_text(content)
    assert_found(start, *parts)
    assert (home / file).read_text() == content


def test_an_open_host_without_a_key(user, monkeypatch):
    monkeypatch.setenv("IRIS_HOST", "0.0.0.0")
    assert_found("fault settings", "Set IRIS_API_KEY")


def test_a_database_that_cannot_be_made(home):
    (home / "file").touch()
    assert_found("fault database", "--db-path", flags=["--db-path", str(home / "file/iris.db")])


def test_a_database_that_others_can_read(home):
    CliRunner().invoke(iris, ["ingest", "-"], input='{"agent_name": "a", "output": "Hi."}')
    assert doctor() == []
    (home / "iris.sqlite3").chmod(0o644)
    assert_found("warning database", "chmod 600")
    assert len(stored_traces()) == 1


def test_a_database_that_does_not_answer_keeps_its_password(user, monkeypatch):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        url = f"postgresql://me:hunter2@127.0.0.1:{deaf.getsockname()[1]}/iris"
        monkeypatch.setenv("IRIS_DATABASE_URL", url)
        notes = doctor()
    assert notes[0].startswith("fault database")
    assert "hunter2" not in "".join(notes)


@pytest.mark.parametrize(("source", "name"), [("import gone", "iris-odd"), (CRASHING, "shaky")])
def test_a_broken_pack(home, tmp_path, monkeypatch, source, name):
    Project(tmp_path / "project", home, monkeypatch).install("odd", source)
    (home / "config.json").unlink()
    assert_found("fault plugins", name, "eval.disabledPacks")


def test_no_masker(home):
    (home / "config.json").write_text('{"eval": {"disabledPacks": ["iris-rules-safety"]}}')
    assert_found("warning plugins", "no masker", "Install iris-rules-safety")


def test_a_port_in_use_unless_by_iris(home, monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        monkeypatch.setenv("IRIS_DASHBOARD_PORT", str(port))
        assert_found("warning ports", str(port), "IRIS_DASHBOARD_PORT")
        (home / "runtime.json").write_text(json.dumps({"dashboardPort": port, "pid": os.getpid()}))
        assert doctor() == []


def test_a_client_whose_command_is_gone_until_the_fix_is_run(user):
    settings = user / ".cursor/mcp.json"
    settings.parent.mkdir()
    settings.write_text("{")
    assert_found("warning clients", "mcp.json", "Correct the file")
    settings.write_text(json.dumps({"mcpServers": {"iris-eval": {"command": "/gone/iris"}}}))
    assert_found("fault clients", "Run: iris install cursor")
    CliRunner().invoke(iris, ["install", "cursor"])
    assert doctor() == []
