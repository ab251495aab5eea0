# ruff: noqa: F811  (fixtures are imported)
import json
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import closing, contextmanager

import psycopg
import pytest

from iris_core.errors import IrisError
from iris_core.rules.custom.definition import InvalidRuleError
from iris_server.services import rules
from iris_server.services.audit import audit_log
from iris_server.services.errors import DuplicateRuleError, OverloadedError, StorageError
from iris_server.services.iris import Iris
from iris_server.services.preview import PreviewRequest, preview_rule
from iris_server.services.traces import get_traces
from iris_server.services.upkeep import purge, storage_health
from iris_server.store.commits import SharedCommits
from iris_server.store.queries import TraceQuery
from support.postgres import postgres_server, postgres_url  # noqa: F401
from support.stores import iris, log  # noqa: F401

INGEST = [sys.executable, "-m", "iris_core", "ingest", "--no-evaluate"]
DEPLOY = """
import sys
from iris_server.services.iris import Iris
from iris_server.services.rules import DeployRequest, deploy_rule
iris, definition = Iris.load(), {"type": "max_length", "config": {"max_length": 3}}
iris.evaluator.ruleset
print(flush=True), input()
deploy_rule(iris, DeployRequest(name=sys.argv[1], severity="high", definition=definition))
print(flush=True), input()
print(sorted(iris.evaluator.evaluate({"agent_name": "a", "output": "Too long"}).verdict.by))
"""
PIPES = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}


def total(iris):
    return get_traces(iris, TraceQuery()).total


def banning(pattern, **fields):
    definition = {"type": "regex_no_match", "config": {"pattern": pattern}}
    return rules.DeployRequest(name="ban", severity="high", definition=definition, **fields)


def test_several_processes_open_one_fresh_database_at_once(iris):
    writers = [subprocess.Popen(INGEST, **PIPES) for _ in range(4)]
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda writer: writer.communicate('{"agent_name": "a"}\n' * 50), writers))
    assert ([writer.returncode for writer in writers], total(iris)) == ([0] * 4, 200)


def test_what_was_acknowledged_survives_a_kill(tmp_path):
    (tmp_path / "many.jsonl").write_text('{"agent_name": "a"}\n' * 20_000)
    with subprocess.Popen([*INGEST, tmp_path / "many.jsonl"], **PIPES) as writer:
        lines = [writer.stdout.readline() for _ in range(300)]
        writer.kill()
    with closing(Iris.load()) as iris, iris.store.reading() as db:
        assert len(db.traces.existing([json.loads(line)["trace_id"] for line in lines])) == 300
        assert db.connection.exec_driver_sql("PRAGMA integrity_check").scalar() == "ok"
        assert db.connection.exec_driver_sql("SELECT count(*) FROM traces").scalar() == total(iris)


def test_waiting_writes_share_a_commit_and_the_queue_is_bounded():
    commits, started, release = [], threading.Event(), threading.Event()

    @contextmanager
    def begin():
        yield (written := [])
        commits.append(written)

    shared = SharedCommits(begin, length=4)
    with ThreadPoolExecutor(5) as pool:
        pool.submit(shared.run, lambda _: (started.set(), release.wait()))
        started.wait()
        writes = [pool.submit(shared.run, lambda written: written.append(1)) for _ in range(4)]
        refusal = next(as_completed(writes)).exception()
        release.set()
    assert isinstance(refusal, OverloadedError)
    assert commits == [[], [1, 1, 1]]


def test_a_damaged_file_is_left_alone_and_the_store_recovers(iris_home):
    iris_home.mkdir()
    (file := iris_home / "iris.sqlite3").write_bytes(b"garbage" * 1000)
    with closing(Iris.load()) as iris:
        assert "damaged" in storage_health(iris).error
        assert file.read_bytes() == b"garbage" * 1000
        file.unlink()
        assert log(iris, {}) and storage_health(iris).connected


def test_a_home_that_cannot_be_made_is_named(iris_home):
    iris_home.touch()
    with closing(Iris.load()) as iris:
        with pytest.raises(StorageError, match="IRIS_HOME"):
            log(iris, {})
        iris_home.unlink()
        assert log(iris, {})


def test_a_full_disk_loses_nothing():
    with closing(Iris.load()) as iris:
        log(iris, {})
        with iris.store.reading() as db:  # the pool hands this connection out next
            db.connection.exec_driver_sql("PRAGMA max_page_count = 1")
        with pytest.raises(StorageError, match="disk is full"):
            log(iris, {}, {"output": "word " * 50_000}, evaluate=False)
        log(iris, {})
        assert total(iris) == 2


def test_a_newer_schema_is_refused(iris):
    with iris.store.writing() as db:
        db.connection.exec_driver_sql("UPDATE iris_schema SET version_num = '9999'")
    with closing(Iris.load()) as later:
        for opened in (iris, later):
            with pytest.raises(StorageError, match="newer Iris"):
                log(opened, {})


def test_a_postgresql_restart_is_survived(postgres_server, postgres_url, monkeypatch):
    monkeypatch.setenv("IRIS_DATABASE_URL", postgres_url.replace("iris@", "iris:hunter2@"))
    with closing(Iris.load()) as iris:
        log(iris, {})
        postgres_server.stop()
        try:
            with pytest.raises(StorageError) as refusal:
                log(iris, {})
        finally:
            postgres_server.start()
        assert refusal.value.retryable and "hunter2" not in str(refusal.value)
        log(iris, {})
        assert total(iris) == 2


def test_connections_that_were_lost_while_idle_cost_no_write(postgres_url, monkeypatch):
    monkeypatch.setenv("IRIS_DATABASE_URL", postgres_url)
    ending = (
        "SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity "
        "WHERE datname = current_database() AND pid <> pg_backend_pid()"
    )
    with closing(Iris.load()) as iris, psycopg.connect(postgres_url, autocommit=True) as own:
        for use in (lambda: log(iris, {}), lambda: total(iris), lambda: purge(iris)):
            log(iris, {})
            assert (True,) in own.execute(ending).fetchall()
            assert use()


def test_a_write_that_fails_midway_leaves_nothing(iris):
    [logged] = log(iris, {})
    with pytest.raises(KeyError), iris.store.writing() as db:
        db.traces.remove([logged.trace.trace_id])
        db.flush()
        raise KeyError
    assert (total(iris), iris.store.damage()) == (1, None)


def test_two_processes_deploy_at_once_and_both_use_both_rules(iris):
    both = [subprocess.Popen([sys.executable, "-c", DEPLOY, name], **PIPES) for name in "ab"]
    for _ in range(2):
        for process in both:
            process.stdout.readline()
        for process in both:
            print(file=process.stdin, flush=True)
    assert [process.communicate()[0] for process in both] == ["['a', 'b']\n"] * 2


def test_a_rule_is_previewed_deployed_switched_and_deleted(iris):
    log(iris, {}, {"output": "Tuesday"}, {"output": None})
    tried = preview_rule(iris, PreviewRequest(definition=banning("Monday").definition))
    assert (tried.would_fail, tried.would_pass, tried.would_skip) == (1, 1, 1)
    rules.deploy_rule(iris, banning("Friday"))
    with pytest.raises(DuplicateRuleError):
        rules.deploy_rule(iris, banning("Monday"))
    with pytest.raises(InvalidRuleError):
        rules.deploy_rule(iris, banning("(?:a{1000}){1000}", replace=True))
    rule = rules.deploy_rule(iris, banning("Monday", replace=True)).rule
    assert log(iris, {})[0].evaluation.verdict.by == ["ban"]
    rules.set_rule_enabled(iris, rule.id, False)
    assert log(iris, {})[0].evaluation.passed
    assert (rules.delete_rule(iris, rule.id), rules.delete_rule(iris, rule.id)) == (True, False)
    actions = [entry.action.removeprefix("rule.") for entry in audit_log(iris)]
    assert actions == ["delete", "toggle", "deploy", "delete", "deploy"]


def test_a_deploy_erases_nothing_of_a_file_with_a_typo(iris_home):
    iris_home.mkdir()
    (file := iris_home / "custom-rules.json").write_text('{"rules": [,]}')
    with pytest.raises(IrisError, match="line 1"):
        rules.deploy_rule(Iris.load(), banning("x"))
    assert file.read_text() == '{"rules": [,]}'
