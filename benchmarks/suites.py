"""`iris test` with an instant agent, beside `iris check` on the same traces."""

import json
from collections.abc import Iterator

from .comparing import ms
from .harness import Row, fresh_home, timed

CASES = 1000
AGENT = """
def answer(text):
    call = {"tool_name": "lookup", "input": {"id": text[-4:]}, "output": {"arrives": "Friday"}}
    return {"output": f"Order {text[-4:]} will arrive on Friday.", "tool_calls": [call]}
"""


def measure() -> Iterator[Row]:
    agent: dict = {}
    exec(AGENT, agent)
    expect = {"contains": ["Friday"], "calls": [{"tool": "lookup"}]}
    cases = [{"input": f"Where is order {1000 + n}", "expect": expect} for n in range(CASES)]
    traces = [{"agent_name": "agent", **case, **agent["answer"](case["input"])} for case in cases]
    commands = [("check", "runs.jsonl", "-j", 1), ("test", "suite.yaml", "--agent", "agent:answer")]
    with fresh_home() as home:
        (home.scratch / "agent.py").write_text(AGENT)
        (home.scratch / "suite.yaml").write_text("".join(f"- {json.dumps(c)}\n" for c in cases))
        (home.scratch / "runs.jsonl").write_text("\n".join(map(json.dumps, traces)))
        rounds = [[timed(home.run, *command) for command in commands] for _ in range(5)]
    check, test = (min(seconds for _, seconds in side) for side in zip(*rounds, strict=True))
    yield Row.of_checks(
        f"`iris test` on {CASES:,} cases with an instant agent: at most 2× `iris check`",
        f"{test / check:.2f}×: {ms(test)} against {ms(check)}",
        test <= 2 * check,
        {"all pass": not any(done.returncode for both in rounds for done, _ in both)},
    )
