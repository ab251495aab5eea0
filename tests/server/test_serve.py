"""`iris serve`, `iris dashboard` and `iris-mcp` as programs."""

import json
import os
import socket
import time
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest
from click.testing import CliRunner
from mcp import StdioServerParameters

from iris_core.cli import iris
from iris_core.version import VERSION
from iris_server.typescript.command import iris_mcp
from support.postgres import postgres_server, postgres_url  # noqa: F401
from support.serving import CLEAN, LEAK, SCRIPTS, connected

BOTH_PORTS = ["--transport", "http", "--port", 0, "--dashboard", "--dashboard-port", 0]
TRACE = {"agent_name": "bot", "output": CLEAN}


def test_sigterm_finishes_an_accepted_request_and_withdraws_runtime_json(start, iris_home):
    program = start("serve", *BOTH_PORTS)
    url = httpx.URL(program.api_url)
    announced = json.loads((iris_home / "runtime.json").read_text())
    assert (announced["dashboardPort"], announced["pid"]) == (url.port, program.process.pid)
    with connected(program.mcp_url) as mcp:
        assert mcp.read("iris://capabilities")["dashboard"]["url"] == str(url)

    body = json.dumps(TRACE).encode()
    head = "POST /api/v1/traces HTTP/1.1\r\nHost: localhost\r\nExpect: 100-continue\r\n"
    with socket.create_connection((url.host, url.port)) as connection:
        connection.sendall(f"{head}Content-Length: {len(body)}\r\n\r\n".encode())
        assert connection.recv(100).startswith(b"HTTP/1.1 100")
        program.process.terminate()
        program.logged("Stopping")
        connection.sendall(body)
        assert connection.makefile("rb").read().startswith(b"HTTP/1.1 201")
    assert program.process.wait() == 0
    assert not (iris_home / "runtime.json").exists()


def test_mcp_works_while_the_dashboards_port_is_taken_and_then_takes_it():
    with socket.create_server(("127.0.0.1", 0)) as other:
        port = other.getsockname()[1]
        command = StdioServerParameters(
            command=str(SCRIPTS / "iris-mcp"),
            args=["--dashboard", f"--dashboard-port={port}"],
            env={**os.environ},
        )
        with connected(command) as mcp:
            assert mcp.call("log_trace", **TRACE)["status"] == "stored"
            assert not mcp.read("iris://capabilities")["dashboard"]["enabled"]
            other.close()
            while not (url := mcp.read("iris://capabilities")["dashboard"]["url"]):
                time.sleep(0.1)
            assert httpx.get(f"{url}/api/v1/traces").json()["total"] == 1


def test_a_taken_port_stops_the_dashboard_alone(start):
    with socket.create_server(("127.0.0.1", 0)) as other:
        program = start("dashboard", "--port", other.getsockname()[1])
        assert program.process.wait() == 2
    assert "is in use. Choose another with --port" in program.log.read_text()
    assert "Traceback" not in program.log.read_text()


@pytest.mark.parametrize(
    "arguments",
    [
        "dashboard --host 0.0.0.0",
        "serve --transport http --host ::",
        "serve --dashboard --dashboard-host 0.0.0.0 --api-key=",
    ],
)
def test_listening_beyond_loopback_needs_a_key(arguments):
    result = CliRunner().invoke(iris, arguments)
    assert (result.exit_code, "IRIS_API_KEY" in result.output) == (2, True)


def test_old_traces_expire_when_a_server_starts(start, api, iris_home):
    api.post("/api/v1/traces", json=[TRACE, TRACE])
    (iris_home / "config.json").write_text('{"retention": {"days": 1e-9}}')
    start("dashboard", "--port", 0).logged("Deleted 2 traces")
    assert api.get("/api/v1/traces").json()["total"] == 0


def test_the_legacy_command_line(start, api, iris_home):
    assert CliRunner().invoke(iris_mcp, ["--version"]).output == f"{VERSION}\n"
    for wrong in ["--purge --demo", "--colour", "--transport sse", "serve"]:
        assert CliRunner().invoke(iris_mcp, wrong).exit_code == 2

    database = iris_home / "iris.sqlite3"
    program = start("--db-path", database, "ingest", "--fail-on", "any", program="iris-mcp")
    stdout, _ = program.process.communicate(json.dumps({**TRACE, "output": LEAK}).encode())
    assert (program.process.returncode, json.loads(stdout)["tripped"]) == (1, "any")

    assert "Deleted 1 trace." in CliRunner().invoke(iris_mcp, ["--purge"]).output
    assert api.get("/api/v1/traces").json()["total"] == 0


def test_two_servers_share_one_postgresql(start, postgres_url, tmp_path):  # noqa: F811
    programs = [
        start("serve", *BOTH_PORTS, IRIS_DATABASE_URL=postgres_url, IRIS_HOME=str(tmp_path / home))
        for home in "ab"
    ]
    urls = [f"{program.api_url}/api/v1" for program in programs]

    def deploy(url, word):
        definition = {"type": "excludes_keywords", "config": {"keywords": [word]}}
        rule = {"name": word, "evalType": "custom", "severity": "high", "definition": definition}
        return client.post(f"{url}/rules/custom", json=rule).status_code

    def post(url):
        return client.post(f"{url}/traces", json=TRACE, headers={"Idempotency-Key": "once"}).json()

    with httpx.Client(timeout=60) as client, ThreadPoolExecutor() as pool:
        assert list(pool.map(deploy, urls, ["refund", "account"])) == [201, 201]
        assert len({logged["trace_id"] for logged in pool.map(post, urls * 3)}) == 1
        for url in urls:
            judged = client.post(f"{url}/traces", json=TRACE).json()["evaluation"]
            assert sorted(judged["verdict"]["by"]) == ["account", "refund"]
        for url in urls:
            assert client.get(f"{url}/traces?q=approved").json()["total"] == 3
        for path in ["traces/%00", "runs/%00", "cases/%00", "traces?agent_name=%00&q=%00"]:
            assert client.get(f"{urls[0]}/{path}").status_code < 500
    with connected(programs[1].mcp_url) as mcp:
        assert len(mcp.read("iris://audit")["entries"]) == 2
