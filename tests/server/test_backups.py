import json
import shutil
import sqlite3
from contextlib import closing

import httpx
import pytest
from click.testing import CliRunner

from iris_core.cli import iris as command
from iris_server.services import rules
from iris_server.services.errors import StorageError
from iris_server.services.iris import Iris
from support.stores import log, stored_traces

SHORT = {"type": "max_length", "config": {"max_length": 3}}


def run(*arguments):
    return CliRunner().invoke(command, list(map(str, arguments)))


@pytest.fixture
def backup(tmp_path):
    """A backup of three traces and a rule, taken while the database is open."""
    with closing(Iris.load()) as iris:
        log(iris, {}, {}, {})
        rules.deploy_rule(iris, rules.DeployRequest(name="short", definition=SHORT))
        assert run("backup", tmp_path / "backup").exit_code == 0
    return tmp_path / "backup"


def crash_after_writing(start):
    server = start("dashboard", "--port", 0)
    traces = [{"agent_name": "later", "output": f"Order {n} has shipped."} for n in range(50)]
    httpx.post(f"{server.api_url}/api/v1/traces", json=traces, trust_env=False).raise_for_status()
    server.process.kill()
    server.process.wait()


def test_a_commit_waits_for_the_disk():
    with closing(Iris.load()) as iris, iris.store.writing() as db:
        assert db.connection.exec_driver_sql("PRAGMA synchronous").scalar() == 2


def test_a_backup_is_restored_after_a_crash_and_what_it_replaces_is_kept(backup, start, iris_home):
    crash_after_writing(start)
    (iris_home / "custom-rules.json").write_text("")
    assert run("restore", backup).exit_code == 0
    assert len(stored_traces()) == 3
    assert json.loads((iris_home / "custom-rules.json").read_text())["rules"][0]["name"] == "short"
    assert "database" not in [line.split()[1] for line in faults()]
    [kept] = iris_home.glob("before-restore-*")
    assert run("export", "traces", "--db-path", kept / "iris.sqlite3").stdout.count("\n") == 53
    assert backup.stat().st_mode & 0o077 == 0


def faults():
    return [line for line in run("doctor").stdout.splitlines() if line.startswith("fault")]


def test_a_backup_copied_over_a_crashed_database_is_refused(backup, start, iris_home):
    crash_after_writing(start)
    shutil.copyfile(backup, iris_home / "iris.sqlite3")
    assert "iris restore" in faults()[0]
    assert run("restore", iris_home / "iris.sqlite3").exit_code == 0
    assert len(stored_traces()) == 3


@pytest.mark.parametrize(
    "damage",
    [
        "DELETE FROM trace_bodies WHERE seq = 2",
        "UPDATE trace_bodies SET body = '{]'",
        "UPDATE trace_bodies SET packed = substr(packed, 1, length(packed) - 1)",
        "UPDATE evaluation_bodies SET body = x'00'",
        "DELETE FROM trace_totals",
        "PRAGMA writable_schema = ON; UPDATE sqlite_master SET sql = replace(sql, '(timestamp', "
        "'(steps') WHERE name = 'traces_by_timestamp_seq'",
    ],
)
def test_doctor_finds_damage_and_restore_refuses_it(backup, iris_home, damage):
    for file in (iris_home / "iris.sqlite3", backup):
        with closing(sqlite3.connect(file)) as connection:
            connection.executescript(damage)
    assert "damaged" in faults()[0]
    assert "damaged" in str(run("restore", backup).stderr)
    assert not list(iris_home.glob("before-restore-*"))


def test_restore_waits_for_no_server_and_takes_no_other_file(backup, start, tmp_path):
    (tmp_path / "notes").write_text("Not a database. " * 100)
    for wrong in ("notes", "missing"):
        assert run("restore", tmp_path / wrong).exit_code == 2
    assert "exists already" in run("backup", backup).stderr
    assert start("dashboard", "--port", 0).api_url
    assert "is in use" in run("restore", backup).stderr


@pytest.mark.parametrize("is_moved", [True, False])
def test_a_file_that_is_swapped_while_open_is_refused(backup, iris_home, tmp_path, is_moved):
    file = iris_home / "iris.sqlite3"
    shutil.copyfile(file, tmp_path / "plain")
    with closing(Iris.load()) as iris:
        log(iris, {})
        if is_moved:
            file.rename(tmp_path / "moved")
        shutil.copyfile(tmp_path / "plain" if is_moved else backup, file)
        for _ in range(2):
            with pytest.raises(StorageError, match="Restart Iris"):
                log(iris, {})
    if is_moved:
        assert run("export", "traces", "--db-path", tmp_path / "moved").stdout.count("\n") == 4
    else:
        assert run("restore", backup).exit_code == 0
    assert len(stored_traces()) == 3
