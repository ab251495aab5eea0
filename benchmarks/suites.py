"""`iris test` with an instant agent, beside `iris check` on the same traces."""

import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

CASES = 1000
AGENT = """
def answer(text):
    call = {"tool_name": "lookup", "input": {"id": text[-4:]}, "output": {"arrives": "Friday"}}
    return {"output": f"Order {text[-4:]} will arrive on Friday.", "tool_calls": [call]}
"""


def _seconds(folder: str, *arguments: str) -> float:
    started = time.perf_counter()
    command = [sys.executable, "-m", "iris_core", *arguments]
    subprocess.run(command, cwd=folder, check=True, capture_output=True)
    return time.perf_counter() - started


def main() -> None:
    """Print the best of five runs of each."""
    agent: dict = {}
    exec(AGENT, agent)
    expect = {"contains": ["Friday"], "calls": [{"tool": "lookup"}]}
    cases = [{"input": f"Where is order {1000 + n}", "expect": expect} for n in range(CASES)]
    traces = [{"agent_name": "agent", **case, **agent["answer"](case["input"])} for case in cases]
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "agent.py").write_text(AGENT)
        Path(folder, "suite.yaml").write_text("".join(f"- {json.dumps(c)}\n" for c in cases))
        Path(folder, "runs.jsonl").write_text("\n".join(map(json.dumps, traces)))
        commands = [("check", "runs.jsonl"), ("test", "suite.yaml", "--agent", "agent:answer")]
        rounds = [[_seconds(folder, *command) for command in commands] for _ in range(5)]
    check, test = map(min, zip(*rounds, strict=True))
    print(f"{CASES:,} cases: check {check:.2f} s, test {test:.2f} s, {test / check:.2f} times")


if __name__ == "__main__":
    main()
