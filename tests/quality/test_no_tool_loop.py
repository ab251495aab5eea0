import pytest

from iris_core.testing import run
from iris_rules_quality.cost import NoToolLoop


def call(tool, output="two rows", **arguments):
    return {"tool_name": tool, "input": arguments, "output": output}


def between(repeated, other):
    return [step for n in range(5) for step in (other(n), repeated)]


READ = call("get_order", {"id": 7, "status": "pending"}, id=7)
TEST = call("bash", "1 failed", command="pytest -q")


@pytest.mark.parametrize(
    ("signal", "calls"),
    [
        ("same-call", [READ] * 4),
        ("same-call", [{"tool_name": "search"}] * 4),
        ("same-call", [call("send_sms", "sent", to="Ivo")] * 4),
        ("same-call", [call("job_status", "finished")] * 4),
        ("same-call", [call("read", "The water is running in the hall. " * 4)] * 4),
        ("same-call", [call("bash", f"1 failed in 0.{n}1s", command="pytest") for n in range(4)]),
        ("same-call", [call("find", {"rows": 0, "request_id": f"r{n}"}) for n in range(4)]),
        ("same-call", between(TEST, lambda n: call("bash", command=f"cat f{n}.py | head"))),
        ("cycle", [READ, TEST] * 3),
        ("cycle", [call("read", page=n) for n in range(6)] * 3),
    ],
)
def test_finds_a_loop_once(signal, calls):
    assert [f.signal for f in run(NoToolLoop(), tool_calls=calls).findings] == [signal]


@pytest.mark.parametrize(
    "calls",
    [
        [READ] * 3,
        [READ, TEST] * 2,
        [call("job_status", "pending")] * 9,
        [call("get_export", {"state": "running"})] * 9,
        [*[call("ping", "no answer")] * 5, call("ping", "pong")],
        [*[READ, TEST] * 3, call("get_order", "shipped", id=7)],
        [READ, call("sleep", seconds=5)] * 6,
        [call("bash", "down", command="sleep 5; curl db")] * 6,
        [call("press_key", "ok", key="Down")] * 6,
        between(TEST, lambda n: call("edit_file", new=n)),
        between(TEST, lambda n: call("bash", "", command=f"sed -i s/a/{n}/ f.py")),
        between(TEST, lambda n: call("editar_archivo", linea=n)),
        between(call("click", "ok", on="Next"), lambda n: call("screenshot", f"page {n}")),
    ],
)
def test_passes_polling_and_progress(calls):
    assert run(NoToolLoop(), tool_calls=calls).status == "passed"


@pytest.mark.parametrize(
    ("seconds", "status"), [((0, 10, 20, 31), "passed"), ((0, 1, 5, 6), "failed")]
)
def test_calls_on_a_timer_are_polling(seconds, status):
    starts = [f"2026-03-02T10:00:{second:02}Z" for second in seconds]
    spans = [{"name": "lookup", "kind": "TOOL", "start_time": start} for start in starts]
    assert run(NoToolLoop(), spans=spans).status == status


def test_the_user_asking_again_is_no_loop():
    messages = [{"role": "user", "content": "And now?", "after_step": 2}]
    assert run(NoToolLoop(), tool_calls=[READ] * 4, messages=messages).status == "passed"


def test_one_file_read_through_several_tools():
    tools = [{"name": name, "annotations": {"readOnlyHint": True}} for name in "abcd"]
    calls = [call(name, path="app.toml") for name in "abcd"]
    assert run(NoToolLoop(), tool_calls=calls, tools=tools).findings[0].signal == "same-target"
    assert run(NoToolLoop(max_target_rereads=4), tool_calls=calls, tools=tools).status == "passed"


def test_the_limit_is_a_setting_and_the_excess_lowers_the_score():
    assert run(NoToolLoop(), tool_calls=[READ] * 5).result.score == 0.5
    assert run(NoToolLoop(max_tool_repeats=5), tool_calls=[READ, TEST] * 4).status == "passed"
