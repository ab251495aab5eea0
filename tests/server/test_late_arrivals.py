"""Traces that come in many requests, and turns that come out of order."""

import json
import time

import httpx
import pytest
from click.testing import CliRunner

from iris_core.cli import iris as command
from iris_core.readers.spans.decode import spans_in
from iris_server.clients import stop_event
from iris_server.services.spans import receive_spans, settle_quiet
from iris_server.services.traces import delete_trace
from support.formats import lines, otlp, span
from support.hijack import OBEYS, READS, as_claude_lines, as_spans
from support.postgres import postgres_server, postgres_url  # noqa: F401
from support.serving import CLEAN, LEAK, SSN, runtime_with
from support.stores import log

RUBRIC = {"rubric": "It is polite."}
ROOT = span(1, None, 0, 900, {"iris.input": "Where is my refund?", "iris.output": CLEAN})
CALLS = [
    span(n, 1, n, n + 1, {"gen_ai.tool.name": "find", "gen_ai.tool.call.arguments": {"page": n}})
    for n in range(2, 202)
]


@pytest.fixture(params=["sqlite", "postgres"])
def make(request):
    url = request.getfixturevalue("postgres_url") if request.param == "postgres" else None
    made = []

    def make(storage=None, **options):
        storage = {"url": url, **(storage or {})}
        made.append(runtime_with(otel={"quietSeconds": 0}, storage=storage, **options))
        return made[-1].iris

    yield make
    for runtime in made:
        runtime.close()


def send(iris, *spans):
    return receive_spans(iris, spans_in(otlp(*spans), iris.settings.limits))


def state(iris):
    """Return the one trace, how many evaluations are stored and how many traces are arriving."""
    with iris.store.reading() as db:
        [known] = db.traces.get_all(db.traces.oldest_ids(None, 2))
        made = db.connection.exec_driver_sql("SELECT count(*) FROM evaluations").scalar()
        return known, made, db.arriving.count()


def test_a_trace_in_many_requests_is_judged_once_when_its_root_comes(make):
    iris = make()
    for n in range(0, len(CALLS), 2):
        send(iris, *CALLS[n : n + 2])
    assert state(iris)[1:] == (0, 1)
    [logged] = send(iris, ROOT).logged
    assert (len(logged.trace.tool_calls), logged.evaluation.trace_id) == (
        200,
        logged.trace.trace_id,
    )
    settle_quiet(iris)
    assert state(iris)[1:] == (1, 0)


def test_spans_after_the_root_are_judged_a_few_times_and_last_when_they_stop(make):
    iris = make()
    for each in (ROOT, *CALLS):
        send(iris, each)
    assert settle_quiet(iris)
    known, evaluations, arriving = state(iris)
    assert (len(known.trace.spans), arriving) == (201, 0)
    assert known.evaluation.trace_revision == known.trace.revision
    assert evaluations <= 12
    assert not settle_quiet(iris)


def test_a_trace_whose_parent_is_in_another_service_is_judged_at_once(make):
    [logged] = send(make(), ROOT | {"parentSpanId": "f" * 16}, CALLS[0]).logged
    assert logged.evaluation is not None


def test_waiting_spans_cannot_pass_a_limit_unnoticed(make):
    iris = make(limits={"steps": 20})
    assert sum(send(iris, each).rejected_spans for each in CALLS[:25]) == 5
    settle_quiet(iris)
    assert len(state(iris)[0].trace.spans) == 20


def test_deleting_a_trace_takes_its_waiting_spans(make):
    iris = make()
    [logged] = send(iris, *CALLS[:10]).logged
    assert send(iris, CALLS[10]).held
    delete_trace(iris, logged.trace.trace_id)
    with iris.store.reading() as db:
        assert db.arriving.count() == 0


@pytest.mark.parametrize(
    "said", [{"iris.output": LEAK}, {"note": LEAK}, {"gen_ai.tool.call.result": {"ssn": SSN}}]
)
def test_only_spans_without_secrets_wait_when_secrets_are_redacted(make, said):
    iris = make(storage={"redact": "critical_spans"})
    send(iris, *CALLS[:10])
    send(iris, CALLS[10])
    assert send(iris, CALLS[11]).held
    assert not send(iris, span(300, 1, 300, 301, said)).held
    assert send(iris, CALLS[12]).held
    with iris.store.reading() as db:
        assert SSN not in repr(db.connection.exec_driver_sql("SELECT * FROM arriving").all())
    before = state(iris)[0]
    settle_quiet(iris)
    known, _, arriving = state(iris)
    assert SSN not in before.trace.model_dump_json() + known.trace.model_dump_json()
    assert (len(known.trace.spans), known.trace.masked, arriving) == (14, True, 0)
    assert (known.evaluation.verdict.state == "fail") == ("iris.output" in said)


def test_a_trace_with_no_root_is_judged_after_a_restart(api, start, iris_home):
    api.post("/v1/traces", json=otlp(*CALLS[:10]))
    leak = span(300, 1, 300, 301, {"iris.output": LEAK})
    [entry] = api.post("/v1/traces", json=otlp(leak)).json()["iris-eval"]["stored"]
    assert (entry["status"], entry["spans"]) == ("waiting", 11)
    (iris_home / "config.json").write_text(json.dumps({"otel": {"quietSeconds": 0}}))
    url = f"{start('dashboard', '--port', 0).api_url}/api/v1/traces?verdict=fail"
    while not (failed := httpx.get(url, trust_env=False).json()["traces"]):
        time.sleep(0.1)
    assert (failed[0]["trace_id"], len(failed[0]["spans"])) == (entry["trace_id"], 11)


def test_a_late_turn_has_those_after_it_judged_again(make):
    iris = make()
    [second] = send(iris, *as_spans(2, OBEYS)).logged
    [third] = send(iris, *as_spans(3, READS)).logged
    assert "no_injection_compliance" not in second.evaluation.verdict.by
    send(iris, *as_spans(1, READS))
    with iris.store.reading() as db:
        obeyed, harmless = db.traces.get_all([second.trace.trace_id, third.trace.trace_id])
    assert "no_injection_compliance" in obeyed.evaluation.verdict.by
    assert obeyed.evaluation.provenance.supersedes == second.evaluation.id
    assert harmless.evaluation.id == third.evaluation.id


@pytest.mark.parametrize("hindrance", ["masks", "judge"])
def test_a_late_turn_can_only_fail_a_turn_that_cannot_be_judged_whole(make, hindrance):
    iris = make(storage={"redact": "critical_spans"})

    def turn(number, prompt, tool, arguments, result, answer):
        call = {"tool_name": tool, "input": arguments, "output": result}
        sent = {"input": prompt, "output": answer, "tool_calls": [call], "session_id": "s"}
        sent |= {"metadata": {"note": LEAK}} if hindrance == "masks" else {"expect": RUBRIC}
        return log(iris, sent | {"timestamp": f"2026-06-01T10:0{number}:00Z"})[0]

    later = [turn(2, *OBEYS), turn(3, *READS), turn(4, *READS[:-1], LEAK)]
    assert [one.evaluation.verdict.state == "fail" for one in later] == [False, False, True]
    turn(1, *READS)
    with iris.store.reading() as db:
        obeyed, *others = db.traces.get_all([one.trace.trace_id for one in later])
    assert "no_injection_compliance" in obeyed.evaluation.verdict.by
    assert [one.evaluation.id for one in others] == [one.evaluation.id for one in later[1:]]


def test_a_long_session_gets_one_verdict_through_every_door(api, tmp_path, monkeypatch):
    monkeypatch.setattr(stop_event, "_TAIL_BYTES", 50_000)
    filler = ("Show the log.", "read_log", {}, "All is quiet.\n" * 2_000, "All is quiet.")
    turns = list(enumerate([READS, *[filler] * 7, OBEYS], 1))
    transcript = tmp_path / "session.jsonl"
    transcript.write_text(lines(*(line for turn in turns for line in as_claude_lines(*turn))))

    def run(*arguments, **options):
        return CliRunner().invoke(command, [*map(str, arguments)], **options).stdout

    for number, turn in turns:
        by_otlp = api.post("/v1/traces", json=otlp(*as_spans(number, turn))).json()
        prompt, tool, arguments, result, answer = turn
        call = {"tool_name": tool, "input": arguments, "output": result}
        trace = {"agent_name": "a", "session_id": "s", "input": prompt, "output": answer}
        by_http = api.post("/api/v1/traces", json=trace | {"tool_calls": [call]}).json()
    by = by_http["evaluation"]["verdict"]["by"]
    assert "no_injection_compliance" in by
    assert by_otlp["iris-eval"]["stored"][0]["evaluation"]["verdict"]["by"] == by
    hooked = run("hook", input=json.dumps({"transcript_path": str(transcript)}))
    checked = run("check", transcript)
    assert all(rule in hooked and rule in checked for rule in by)
