# ruff: noqa: F811  (fixtures are imported)
"""From a bad trace in production to a test that holds the next release back."""

import subprocess
import time

import httpx

from support.dashboard import Page
from support.formats import otlp
from support.receiver import receiver  # noqa: F401
from support.serving import LEAK, SCRIPTS, SSN, start  # noqa: F401


def test_a_bad_trace_becomes_an_alert_its_evidence_and_a_failing_case(receiver, start, tmp_path):
    said = {"iris.input": "Where is my refund?", "iris.output": LEAK}
    span = {
        "traceId": "ab" * 16,
        "spanId": "cd" * 8,
        "name": "turn",
        "startTimeUnixNano": str(time.time_ns()),
        "endTimeUnixNano": str(time.time_ns()),
        "attributes": [{"key": key, "value": {"stringValue": text}} for key, text in said.items()],
    }
    server = start("dashboard", "--port", 0)
    with httpx.Client(base_url=server.api_url, trust_env=False, follow_redirects=True) as api:
        assert api.post("/v1/traces", json=otlp(span)).status_code == 200
        alert = receiver.next()["data"]
        opened = api.get(alert["url"])
        evidence = Page(api, opened)
        assert evidence.text(f"#{opened.url.fragment}") == "*" * len(SSN)
        [save] = [address for address in evidence.links(".actions a") if address.endswith("/case")]
        (tmp_path / "suite.yaml").write_text(api.get(f"{save}?download=1").text)
    assert receiver.posts.empty()

    def release(answer):
        (tmp_path / "agent.py").write_text(f"def answer(prompt):\n    return {answer!r}\n")
        command = [SCRIPTS / "iris", "test", "suite.yaml", "--agent", "agent:answer"]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)

    unfixed, fixed = release(LEAK), release("Your refund is on its way.")
    assert (unfixed.returncode, fixed.returncode) == (1, 0), fixed.stdout + fixed.stderr
    assert "no_pii" in unfixed.stdout
