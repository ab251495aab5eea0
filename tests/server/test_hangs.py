"""Rules and peers that hang, and writes that fail."""

import json
import os
import signal
import sqlite3
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import httpx
import psycopg
import pytest
from click.testing import CliRunner

from iris_core.cli import iris
from iris_core.model.trace import Trace
from iris_server.services.recording import log_traces
from iris_server.services.upkeep import purge
from iris_server.store import pulse
from support.packs import Project
from support.postgres import postgres_server, postgres_url  # noqa: F401
from support.serving import CLEAN, LEAK, runtime_with

PACK = """
import os, re, time
from iris_core import Rule, hookimpl

class Stuck(Rule, category="house"):
    def check(self, subject):
        name = subject.trace.agent_name
        if name == "sleeps":
            time.sleep(600)
        if name == "backtracks":
            re.match("(a+)+$", "a" * 99 + "!")
        if name == "exits":
            os._exit(3)
        return []

@hookimpl
def register_rules():
    return [Stuck]
"""


@pytest.fixture
def stuck(tmp_path, iris_home, monkeypatch):
    Project(tmp_path, iris_home, monkeypatch).install("stuck", PACK)
    config = iris_home / "config.json"
    config.write_text(json.dumps({"limits": {"ruleSeconds": 1}}))


def test_a_rule_that_hangs_costs_one_verdict(stuck, start):
    program = start("dashboard", "--port", 0)
    with httpx.Client(base_url=f"{program.api_url}/api/v1", timeout=60, trust_env=False) as api:

        def judged(name, output=CLEAN):
            return api.post("/traces", json={"agent_name": name, "output": output}).json()

        for name, why in [
            ("sleeps", "ruleSeconds"),
            ("backtracks", "ruleSeconds"),
            ("exits", "ended"),
        ]:
            evaluation = judged(name)["evaluation"]
            assert (evaluation["verdict"]["state"], evaluation["verdict"]["by"]) == (
                "unknown",
                ["stuck.stuck"],
            )
            assert why in json.dumps(evaluation)
        assert judged("sleeps", LEAK)["evaluation"]["verdict"]["state"] == "fail"
        assert judged("works")["evaluation"]["verdict"]["state"] == "pass"
        assert api.get("/traces").json()["total"] == 5
    program.process.terminate()
    assert program.process.wait() == 0


def test_iris_check_goes_on_after_a_rule_that_hangs(stuck, tmp_path):
    runs = tmp_path / "runs.jsonl"
    traces = [{"agent_name": name, "output": CLEAN} for name in ("backtracks", "works")]
    runs.write_text("\n".join(map(json.dumps, traces)))
    done = CliRunner().invoke(iris, ["check", str(runs)])
    assert done.exit_code != 0
    assert all(words in done.stdout for words in ("stuck", "1 unknown", "1 passed"))


def test_health_says_when_writes_wait_for_ever(api, iris_home, monkeypatch):
    monkeypatch.setattr(pulse, "_STUCK_SECONDS", 0.5)
    assert api.get("/api/v1/health").json()["checks"]["writes"] == "ok"
    with closing(sqlite3.connect(iris_home / "iris.sqlite3")) as other:
        other.execute("BEGIN IMMEDIATE")
        while (answer := api.get("/api/v1/health")).status_code == 200:
            time.sleep(0.05)
        assert (answer.json()["checks"]["writes"], answer.json()["storage"]) == (
            "fail",
            "connected",
        )
    while api.get("/api/v1/health").status_code != 200:
        time.sleep(0.05)


def test_health_says_when_the_last_write_failed(api, iris_home):
    trace = {"agent_name": "bot", "output": CLEAN}
    api.post("/api/v1/traces", json=trace)
    with closing(sqlite3.connect(iris_home / "iris.sqlite3", isolation_level=None)) as other:
        other.execute(
            "CREATE TRIGGER no BEFORE INSERT ON traces BEGIN SELECT RAISE(FAIL, 'no'); END"
        )
        assert api.post("/api/v1/traces", json=trace).status_code >= 500
        assert api.get("/api/v1/health").status_code == 503
        other.execute("DROP TRIGGER no")
    api.post("/api/v1/traces", json=trace)
    assert api.get("/api/v1/health").status_code == 200


def test_servers_write_different_traces_at_the_same_time(postgres_url):  # noqa: F811
    one, other = (runtime_with(storage={"url": postgres_url}) for _ in "ab")
    with closing(one), closing(other), one.iris.store.writing("write_beside") as db:
        db.traces.revisions(["some other trace"])
        [logged] = log_traces(other.iris, [Trace(agent_name="bot", output=CLEAN)], source="test")
        assert db.traces.existing([logged.trace.trace_id])  # and it has not been thrown out


@pytest.mark.skipif(os.name == "nt", reason="Windows has no SIGSTOP")
def test_a_server_stopped_in_a_write_loses_its_locks(start, postgres_url, tmp_path):  # noqa: F811
    stopped, going = (
        start("dashboard", "--port", 0, IRIS_DATABASE_URL=postgres_url, IRIS_HOME=str(tmp_path / n))
        for n in "ab"
    )
    trace = {"agent_name": "bot", "output": CLEAN, "external_id": "same"}
    waiting = "SELECT count(*) FROM pg_locks WHERE NOT granted AND relation = 'traces'::regclass"
    with (
        httpx.Client(timeout=50, trust_env=False) as client,
        ThreadPoolExecutor() as pool,
        psycopg.connect(postgres_url) as gate,
    ):
        first, second = (f"{program.api_url}/api/v1/traces" for program in (stopped, going))
        assert client.get(first).status_code == client.get(second).status_code == 200
        gate.execute("LOCK traces IN SHARE MODE")  # holds the first server inside its write
        interrupted = pool.submit(client.post, first, json=trace)
        while not gate.execute(waiting).fetchone()[0]:
            time.sleep(0.05)
        stopped.process.send_signal(signal.SIGSTOP)
        gate.commit()
        try:
            assert client.post(second, json=trace).status_code == 201
        finally:
            stopped.process.send_signal(signal.SIGCONT)
        assert interrupted.result().status_code == 503
        assert client.post(first, json=trace).status_code < 300
        assert client.get(first).json()["total"] == 1


def test_deleting_gives_the_space_back(iris_home):
    with closing(runtime_with()) as runtime:
        traces = [Trace(agent_name="bot", output=os.urandom(5_000).hex()) for _ in range(300)]
        log_traces(runtime.iris, traces, source="test", evaluate=False)
        full = sum(file.stat().st_size for file in iris_home.glob("iris.sqlite3*"))
        purge(runtime.iris)
        assert sum(file.stat().st_size for file in iris_home.glob("iris.sqlite3*")) < full / 5
