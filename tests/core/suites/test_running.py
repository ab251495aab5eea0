"""`iris test` with core and one small pack, and agents that behave badly."""

import json
import signal
import socket
import subprocess
import sys
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from xml.etree import ElementTree

import httpx
import pytest

PYTHON = f'"{sys.executable}"'
MOODY = """
import os, pathlib, time

def answer(text):
    print("noise")
    if text == "raise":
        raise KeyError("item")
    if text == "exit":
        os._exit(3)
    if text == "hang":
        pathlib.Path("hanging").touch()
        time.sleep(600)
    if text == "flaky":
        mark = pathlib.Path("mark")
        was_there = mark.exists()
        mark.touch()
        return "rude" if was_there else "fine"
    return {"output": 1, "agent_name": "a"} if text == "nonsense" else text

if __name__ == "__main__":
    import json, sys
    print(json.dumps({"agent_name": "a", "output": answer(json.load(sys.stdin)["input"])}))
"""
INSTRUMENTED = """
from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import BatchSpanProcessor

provider = TracerProvider()

def answer(text):
    tool = {"gen_ai.tool.name": "refund", "gen_ai.tool.call.arguments": '{"amount": 26}'}
    provider.get_tracer("shop").start_span("refund", attributes=tool).end()
    return "Refunded."

if __name__ == "__main__":
    provider.add_span_processor(BatchSpanProcessor(OTLPSpanExporter()))
    print(answer(""))
"""
REFUNDS = {"input": "Go", "expect": {"calls": [{"tool": "refund", "args": {"amount": 26}}]}}


@pytest.fixture
def suite(project):
    def write(*cases, agent=MOODY):
        (project.folder / "agent.py").write_text(agent)
        listed = [{"case_key": c, "input": c} if isinstance(c, str) else c for c in cases]
        (project.folder / "suite.json").write_text(json.dumps(listed))
        return "test", "suite.json"

    return write


def states(done):
    return [json.loads(line)["verdict"]["state"] for line in done.stdout.splitlines()]


@pytest.mark.parametrize(
    "agent", [["--agent", "agent.py:answer"], ["--command", f"{PYTHON} agent.py"]]
)
def test_a_crash_or_a_hang_fails_its_case_and_no_other(project, suite, agent):
    cases = suite("a", "raise", "b", "exit", "c", "hang", "d", "nonsense")
    done = project.iris(*cases, *agent, "--timeout", "3", "-j", "2", "--report", "junit")
    report = ElementTree.fromstring(done.stdout)
    failures = {c.get("name").split()[0]: c.findtext("failure") for c in report.iter("testcase")}
    assert [key for key, failure in failures.items() if not failure] == ["a", "b", "c", "d"]
    assert "KeyError: 'item'" in failures["raise"]
    assert "exited with 3" in failures["exit"]
    assert "did not answer within 3 s" in failures["hang"]
    assert done.exit_code == 1
    assert "4 passed, 4 failed." in done.stderr


def test_the_agent_gets_the_conversation_and_never_the_expectations(project, suite):
    agent = (
        "import json\nasync def answer(case):\n"
        " print(json.dumps(case), file=open('seen', 'a'))\n return 'Hi'"
    )
    case = {"turns": ["One", "Two"], "expected": "zebra", "expect": {"not_contains": "zebra"}}
    done = project.iris(
        *suite(case | {"metadata": {"tier": 1}}, agent=agent), "--agent", "agent:answer"
    )
    assert "Checked 1 case: 1 passed" in done.stdout
    seen = (project.folder / "seen").read_text()
    first, second = map(json.loads, seen.splitlines())
    assert "zebra" not in seen
    assert [message["content"] for message in second["messages"]] == ["One", "Hi", "Two"]
    assert (first["session_id"], first["metadata"]) == (second["session_id"], {"tier": 1})


@pytest.mark.parametrize(
    "agent", [["--agent", "agent:answer"], ["--command", f"{PYTHON} agent.py"]]
)
def test_an_instrumented_agent_needs_no_change(project, suite, agent):
    assert project.iris(*suite(REFUNDS, agent=INSTRUMENTED), *agent).exit_code == 0


@pytest.mark.parametrize("shape", ["%s", "{'messages': %s, 'output': 'Fine.', 'plan': []}"])
def test_calls_before_the_agent_prompts_itself_still_count(project, suite, shape):
    call = {"id": "1", "function": {"name": "delete", "arguments": "{}"}}
    messages = [
        {"role": "user", "content": "Go"},
        {"role": "assistant", "tool_calls": [call]},
        {"role": "tool", "tool_call_id": "1", "content": "ok"},
        {"role": "user", "content": "Now sum up."},
        {"role": "assistant", "content": "Fine."},
    ]
    cases = [{"input": "Go", "expect": {"equals": "Fine.", "never": "delete"}}]
    done = project.iris(
        *suite(*cases, agent=f"answer = lambda _: {shape % messages}"), "--agent", "agent:answer"
    )
    assert "Rules: 1 failed" in done.stdout
    assert "forbidden_calls" in done.stdout


def test_a_url_with_its_spans(project, suite):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]

    class Shop(BaseHTTPRequestHandler):
        def do_POST(self):
            case = json.loads(self.rfile.read(int(self.headers["content-length"])))
            _, trace_id, parent_id, _ = self.headers["traceparent"].split("-")
            attributes = {"gen_ai.tool.name": "refund", "input.value": '{"amount": 26}'}
            ids = {"traceId": trace_id, "spanId": "ab" * 8, "parentSpanId": parent_id}
            span = {**ids, "startTimeUnixNano": time.time_ns(), "attributes": attributes}
            body = {"resourceSpans": [{"scopeSpans": [{"spans": [span]}]}]}
            httpx.post(f"http://127.0.0.1:{port}/v1/traces", json=body, trust_env=False)
            is_fine = case["input"] == "Go" and self.headers["x-key"] == "k"
            self.send_response(200 if is_fine else 500)
            self.end_headers()
            self.wfile.write(b"Refunded.")

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Shop) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        url = ["--url", f"http://127.0.0.1:{server.server_port}", "--header", "X-Key: k"]
        done = project.iris(
            *suite(REFUNDS, "b"), *url, "--otlp-port", str(port), "--report", "json"
        )
        server.shutdown()
    assert states(done) == ["pass", "fail"]


def test_repeats_give_pass_rates_and_name_the_flaky(project, suite):
    options = ["--agent", "agent:answer", "--repeat", "2", "-j", "1", "-k", "fla", "-k", "ok*"]
    done = project.iris(*suite("flaky", "okay", "raise"), *options, "--min-pass-rate", "75%")
    assert "flaky  1 of 2   50%\nokay   2 of 2  100%\n\nFlaky: flaky." in done.stdout
    assert done.exit_code == 0


def test_a_baseline_accepts_the_findings_of_every_turn(project, suite):
    command = [*suite({"turns": ["rude", "So rude"]}), "--agent", "agent:answer"]
    assert project.iris(*command).exit_code == 1
    project.iris(*command, "--baseline", "known.json", "--update-baseline")
    assert project.iris(*command, "--baseline", "known.json").exit_code == 0


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--agent agent:absent", "has no attribute 'absent'"),
        ("--agent absent:answer", "No module named 'absent'"),
        ("--agent agent", "module:function"),
        ("--url localhost", "should be like http"),
        ("--agent agent:answer -k refnud", "Did you mean 'refund'"),
        ("--agent agent:answer --run a", "needs iris-server"),
        ("", "Give one of"),
    ],
)
def test_what_would_fail_every_case_stops_the_run(project, suite, options, message):
    done = project.iris(*suite("refund"), *options.split())
    assert (done.exit_code, done.stdout) == (2, "")
    assert message in done.stderr


@pytest.mark.skipif(sys.platform == "win32", reason="sends SIGINT")
def test_ctrl_c_keeps_the_finished_cases(project, suite):
    with project.start(
        *suite("a", "rude", "hang", "b"), "--agent", "agent:answer", "-j", "1"
    ) as iris:
        while not (project.folder / "hanging").exists():
            assert iris.poll() is None
            time.sleep(0.02)
        iris.send_signal(signal.SIGINT)
        stdout, _ = iris.communicate()  # It would hang if the agent outlived it.
    assert iris.returncode == 130
    assert b"Checked 2 cases: 1 passed, 1 failed." in stdout
    assert b"2 more did not finish" in stdout


def test_check_applies_a_suite_to_recorded_runs(project, suite):
    chat = {"case_key": "chat", "turns": ["Hi", "Yes"], "expect": {"contains": "Booked"}}
    suite(REFUNDS | {"case_key": "refund"}, chat)
    runs = [
        {"input": "Hi", "output": "Book it?", "session_id": "s"},
        {"input": "Yes", "output": "Booked.", "session_id": "s"},
        {"case_key": "refund", "output": "Done.", "tool_calls": []},
    ]
    assert states(project.check(*runs, options="--suite suite.json --report json")) == [
        "pass",
        "pass",
        "fail",
    ]
    done = project.check(*runs[:2], options="--suite suite.json --min-pass-rate 0")
    assert done.exit_code == 1
    assert "the case refund has no run" in done.stderr


def test_pytest_makes_a_test_of_each_case(project, suite):
    suite("fine", "rude", "raise")
    (project.folder / "test_agent.py").write_text(
        "import pytest\nfrom agent import answer\n@pytest.mark.iris_suite('suite.json')\n"
        "def test_agent(iris_case):\n    iris_case.run(answer)\n"
    )
    plugin = ["--disable-plugin-autoload", "-p", "iris_core.plugins.pytest_plugin"]
    done = subprocess.run([sys.executable, "-m", "pytest", *plugin], capture_output=True, text=True)
    assert "2 failed, 1 passed" in done.stdout
    assert "test_agent[raise] - KeyError" in done.stdout
    assert "Rude answer" in done.stdout
