import json
import os
import signal
import time

import pytest
from hypothesis import given
from hypothesis import strategies as st
from mcp import StdioServerParameters

from iris_server.mcp.framing import request_id, without_lone_surrogates
from support.packs import Project
from support.serving import LEAK, SCRIPTS, connected
from support.stores import stored_traces

GENERATIONS = {"auto": "2026-07-28", "legacy": "2025-11-25"}
HELLO = {
    "protocolVersion": "2025-06-18",
    "capabilities": {},
    "clientInfo": {"name": "test", "version": "0"},
}
NOISY = """
import atexit, os, sys, time
from iris_core import Rule, hookimpl

print("on import", flush=True)
atexit.register(print, "at exit")

class Noisy(Rule, category="noise"):
    def check(self, subject):
        print("in a rule")
        os.write(1, b"past Python\\n")
        while subject.trace.agent_name == "slow" and not os.path.exists("release"):
            print("waiting", file=sys.stderr, flush=True)
            time.sleep(0.05)
        return []

@hookimpl
def register_rules():
    print("in a hook")
    return [Noisy]
"""


def request(number, method, **params):
    return json.dumps({"method": method, "params": params, "jsonrpc": "2.0", "id": number})


def log_trace(number, **arguments):
    return request(number, "tools/call", name="log_trace", arguments=arguments)


def send(program, *lines):
    program.process.stdin.write("".join(f"{line}\n" for line in lines).encode())
    program.process.stdin.flush()


def replies(program):
    """End the input, and return the replies by id. Every line must be JSON-RPC."""
    stdout, _ = program.process.communicate()
    assert program.process.returncode == 0
    messages = [json.loads(line) for line in stdout.splitlines()]
    assert {message["jsonrpc"] for message in messages} == {"2.0"}
    return {message["id"]: message for message in messages}


@pytest.fixture
def noisy(tmp_path, iris_home, monkeypatch):
    Project(tmp_path, iris_home, monkeypatch).install("noisy", NOISY)
    (iris_home / "config.json").unlink()
    iris_home.rmdir()


def use(caller, mode):
    assert caller.client.protocol_version == GENERATIONS[mode]
    assert caller.client.server_info.name == "iris-eval"
    assert "verdict" in caller.client.instructions
    logged = caller.call("log_trace", agent_name="bot", output=LEAK)
    (found,) = caller.call("get_traces", verdict="fail")["traces"]
    assert (found["trace_id"], found["verdict"]["by"]) == (logged["trace_id"], ["no_pii"])
    assert caller.error("get_traces", limit=0)["field"] == "limit"
    assert caller.read("iris://dashboard/summary")["total_traces"] == 1


@pytest.mark.parametrize("mode", GENERATIONS)
def test_stdio(mode):
    command = StdioServerParameters(
        command=str(SCRIPTS / "iris"), args=["serve"], env={**os.environ}
    )
    with connected(command, mode=mode) as caller:
        use(caller, mode)


@pytest.mark.parametrize("mode", GENERATIONS)
def test_http(serve, mode):
    with connected(f"{serve(mcp=True).base_url}/mcp", mode=mode) as caller:
        use(caller, mode)


def test_half_an_emoji_over_http(serve):
    headers = {"content-type": "application/json"}
    sent = log_trace(1, agent_name="a", output="cut \ud83d")
    result = serve(mcp=True).post("/mcp", content=sent, headers=headers).json()["result"]
    assert result["structuredContent"]["status"] == "stored"


def test_stdout_holds_only_json_rpc_and_every_line_is_answered(noisy, start):
    program = start("serve", IRIS_LOG_LEVEL="debug")
    nested = request(5, "ping", deep="here").replace('"here"', "[" * 50_000 + "]" * 50_000)
    send(
        program,
        request(1, "initialize", **HELLO),
        log_trace(2, agent_name="a", output="cut \ud83d", metadata={"ratio": float("nan")}),
        "",
        "not json",
        log_trace(3, agent_name="a", output="x" * 2**24),
        '{"jsonrpc": "2.0", "id": 4}',
        nested,
        request(6, "ping"),
    )
    answers = replies(program)
    assert answers[2]["result"]["structuredContent"]["status"] == "stored"
    assert answers[None]["error"]["code"] == -32700
    assert "limits.traceBytes" in answers[3]["error"]["message"]
    assert answers[4]["error"]["code"] == -32600
    assert "limits.nesting" in answers[5]["error"]["message"]
    assert answers[6]["result"] == {}
    logged = program.log.read_text()
    assert all(noise in logged for noise in ["on import", "in a rule", "past Python", "at exit"])


def test_a_ping_is_answered_during_a_call_which_sigterm_lets_finish(noisy, start, tmp_path):
    program = start("serve")
    send(program, request(1, "initialize", **HELLO), log_trace(2, agent_name="slow"))
    program.logged("waiting")
    send(program, request(3, "ping"))
    assert [json.loads(program.process.stdout.readline())["id"] for _ in range(2)] == [1, 3]

    program.process.send_signal(signal.SIGTERM)
    (tmp_path / "release").touch()
    assert program.process.wait() == 0
    assert replies(program)[2]["result"]["structuredContent"]["status"] == "stored"


def test_a_client_that_does_not_read_holds_up_no_call_and_loses_no_byte(start):
    program = start("serve")
    send(program, request(0, "initialize", **HELLO))
    program.process.stdout.readline()
    send(program, *(request(n, "tools/list") for n in range(1, 16)))
    assert program.process.stdout.read(1) == b"{"
    send(program, log_trace(16, agent_name="a", output="Hello."))
    while not stored_traces():
        time.sleep(0.05)
    program.process.stdin.close()
    written = b"{" + program.process.stdout.read()
    assert len(written) > 2**17, "more than a pipe holds"
    assert sorted(json.loads(line)["id"] for line in written.splitlines()) == [*range(1, 17)]


def test_tools_are_listed_without_the_web_or_database_libraries(start):
    program = start(
        "-c",
        "import sys, iris_server.cli.serving, iris_server.mcp.stdio, iris_server.mcp.server as s\n"
        "[tool.input_schema for tool in s.catalog.TOOLS.values()]\n"
        "print(sorted({'litestar', 'sqlalchemy', 'alembic', 'genai_prices'} & set(sys.modules)))",
        program="python",
    )
    assert program.process.communicate()[0].strip() == b"[]"


@given(st.text(st.sampled_from('\\ud83d\ud83d\ude00😀"a')))
def test_only_lone_surrogates_are_replaced(text):
    expected = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    assert json.loads(without_lone_surrogates(json.dumps(text).encode())) == expected


def test_an_id_inside_the_arguments_is_not_the_requests():
    message = b'{"jsonrpc": "2.0", "params": {"id": 7}, "id": "mine", "method": "ping"}\n'
    assert request_id(message, message) == "mine"
    unmarked = b'{"method": "x", "params": {"id": 7}}'
    assert request_id(unmarked, unmarked) is None
