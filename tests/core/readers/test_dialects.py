"""Spans, transcripts and logs as real tools write them."""

import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

import iris_core
from iris_core import Subject
from iris_core.judging.pricing import priced
from iris_core.readers.notices import noticing
from iris_core.readers.spans.cuts import is_cut, mended
from iris_core.settings.settings import Pricing
from support.formats import (
    FILES,
    claude_line,
    claude_transcript,
    codex_call,
    codex_line,
    codex_said,
    lines,
    otlp,
    records,
    span,
    steps,
    tokens,
    traces,
)


@pytest.fixture
def notices():
    with noticing((told := []).append):
        yield told


def operation(name, **more):
    return {"gen_ai.operation.name": name, **{f"gen_ai.{k}.messages": v for k, v in more.items()}}


def test_claude_codes_spans(tmp_path):
    usage = {
        "model": "claude-haiku-4-5",
        "input_tokens": 900,
        "output_tokens": 9,
        "cache_read_tokens": 100,
    }
    named = [
        ("interaction", None, {"user_prompt": "Clean up."}),
        ("llm_request", 1, usage),
        ("tool", 1, {"tool_name": "Bash", "gen_ai.tool.call.id": "t", "full_command": "make"}),
        ("tool.execution", 3, {"gen_ai.tool.call.id": "t", "success": False, "error": "Exit 2"}),
    ]
    spans = [
        span(n, up, n, 9, own, name=f"claude_code.{name}")
        for n, (name, up, own) in enumerate(named, 1)
    ]
    [trace] = traces(tmp_path, otlp(*spans))
    assert (trace.input, tokens(trace)) == ("Clean up.", (1000, 100, 9, 1009))
    assert steps(trace) == [("Bash", {"command": "make"}, None, "Exit 2")]


def test_gemini_clis_spans(tmp_path):
    asked = [{"role": "user", "parts": [{"text": "Build it."}]}]
    reply = [{"content": {"role": "model", "parts": [{"text": "It failed."}]}}]
    call = {"callId": "c", "name": "shell", "args": {"command": "make"}}
    outcome = {
        "status": "error",
        "response": {"resultDisplay": "Oh", "error": {"message": "No rule"}},
    }
    spans = [
        span(1, None, 0, 9, operation("schedule_tool_calls", input=[call], output=[outcome])),
        span(2, 1, 1, 2, operation("tool_call", input=call, output=outcome)),
        span(3, 1, 3, 4, operation("llm_call", input=asked, output=reply)),
    ]
    [trace] = traces(tmp_path, otlp(*spans))
    assert (trace.input, trace.output) == ("Build it.", "It failed.")
    assert steps(trace) == [("shell", {"command": "make"}, "Oh", "No rule")]


def test_an_agent_span_that_lists_its_calls_keeps_its_answer(tmp_path):
    own = {"openinference.span.kind": "AGENT", "input.value": "Go", "output.value": "Done."}
    own["llm.output_messages.1.message.tool_calls.0.tool_call.function.name"] = "Bash"
    [trace] = traces(tmp_path, otlp(span(1, None, 0, 1, own)))
    assert (trace.output, steps(trace)[0][0]) == ("Done.", "Bash")


def test_a_call_with_another_id_in_later_prompts_counts_once(tmp_path):
    def made(prefix):
        return {
            "role": "assistant",
            "parts": [{"type": "tool_call", "name": "f", "id": f"{prefix}_1"}],
        }

    asked = {"role": "user", "content": "Go"}
    result = {
        "role": "tool",
        "parts": [{"type": "tool_call_response", "id": "call_1", "response": "ok"}],
    }
    first = span(2, 1, 0, 1, operation("chat", input=[asked], output=[made("call")]))
    second = span(3, 1, 2, 3, operation("chat", input=[asked, made("fc"), result]))
    assert steps(traces(tmp_path, otlp(first, second))[0]) == [("f", None, "ok", None)]


def test_a_prompt_that_was_cut_is_read_as_far_as_it_goes_and_marked(tmp_path):
    prompt = json.dumps([{"role": "system", "content": "Be kind. " * 50}])[:300]
    own = {"ai.operationId": "x.doGenerate", "ai.prompt.messages": prompt, "ai.response.text": "Hi"}
    tool = {"gen_ai.tool.name": "find", "gen_ai.tool.call.result": "x" * 4096}
    [trace] = traces(tmp_path, otlp(span(1, None, 0, 1, own), span(2, 1, 0, 1, tool)))
    assert (trace.truncated, trace.input, trace.tool_calls[0].truncated) == (["input"], None, True)
    assert trace.metadata["system_prompt"].startswith("Be kind.")


@given(
    st.lists(st.dictionaries(st.text(), st.text() | st.integers(), min_size=1), min_size=1),
    st.data(),
)
def test_json_is_cut_exactly_when_it_stops_early(value, data):
    text = json.dumps([{"padding": "x" * 128}, *value])
    part = text[: data.draw(st.integers(150, max(150, len(text))))]
    assert is_cut(part) == (part != text)
    assert mended(part)[0] == {"padding": "x" * 128}


@pytest.mark.parametrize("shape", ["plain", "nested", "table"])
def test_phoenixs_exports(tmp_path, shape):
    ids, attributes = (
        {"trace_id": "t", "span_id": "s"},
        {"tool.name": "book", "input.value": '{"n": 1}'},
    )
    row = {"name": "run", "span_kind": "TOOL", "start_time": "2026-06-01 10:00:00+00:00"}
    row |= {"status_code": "ERROR", "status_message": "Sold out"}
    nested = {"tool": {"name": "book"}, "input": {"value": '{"n": 1}'}}
    flat = {f"context.{k}": v for k, v in ids.items()} | {
        f"attributes.{k}": v for k, v in attributes.items()
    }
    record = {
        "plain": {"data": [row | {"context": ids, "attributes": attributes}]},
        "nested": row | {"context": ids, "attributes": nested},
        "table": row | flat,
    }
    assert steps(traces(tmp_path, record[shape])[0]) == [("book", {"n": 1}, None, "Sold out")]


@pytest.mark.parametrize(
    "wrap", [lambda call: {"tool_calls": [call]}, lambda call: [call], json.dumps]
)
def test_langfuse_spans_that_are_not_typed(tmp_path, wrap):
    call = {"id": "c", "function": {"name": "track", "arguments": '{"order": "A7"}'}}
    rows = [
        ("SPAN", "run", {"args": [], "kwargs": {"user_message": "Where?", "user_id": "u"}}, None),
        ("GENERATION", "chat", None, wrap(call)),
        ("SPAN", "tool.track", {"order": "A7"}, "In Lyon"),
    ]
    observations = [
        {"id": f"o{n}", "type": kind, "name": name, "input": given, "output": got}
        | {
            "traceId": "t",
            "startTime": f"2026-06-01T10:00:0{n}Z",
            "parentObservationId": "o0" if n else None,
        }
        for n, (kind, name, given, got) in enumerate(rows)
    ]
    [trace] = traces(tmp_path, *observations)
    assert (trace.input, trace.output) == ("Where?", None)
    assert steps(trace) == [("track", {"order": "A7"}, "In Lyon", None)]


def test_langsmiths_command_line_export(tmp_path):
    run = {"run_id": "r", "run_type": "llm", "start_time": "2026-06-01T10:00:00Z"}
    run |= {"custom_metadata": {"ls_model_name": "m"}, "costs": {"total_cost": 0.5}}
    [trace] = traces(tmp_path, run | {"token_usage": {"prompt_tokens": 7, "completion_tokens": 1}})
    assert (trace.metadata["model"], trace.cost_usd, tokens(trace)) == ("m", 0.5, (7, None, 1, 8))


def test_a_role_is_placed_or_refused_by_name(tmp_path):
    def chat(role):
        return [{"role": "user", "content": "Hi"}, {"role": role, "content": "Hello."}]

    assert traces(tmp_path, chat("agent"))[0].output == "Hello."
    for content in (
        lines(chat("critic")),
        lines(*chat("critic")),
        lines({"messages": chat("critic")}),
    ):
        assert ["role 'critic'" in record.error for record in records(tmp_path, content)] == [True]


def test_what_is_not_read_is_named_once(tmp_path, notices):
    odd = claude_line("x", "attachment", None, attachment={"type": "telegram", "words": "Go north"})
    traces(tmp_path, *claude_transcript(), odd, odd | {"uuid": "y"})
    traces(tmp_path, [{"role": "user", "content": [{"type": "scroll", "text": "Hi"}]}])
    traces(tmp_path, otlp(span(1, None, 0, 1, operation("ponder", output="Hm"))))
    for file in FILES.values():
        traces(tmp_path, *file)
    assert [notice.split("'")[1] for notice in notices] == ["telegram", "scroll", "ponder"]


def test_attachments_and_notices_are_outside_content(tmp_path):
    def attached(uuid, **attachment):
        return claude_line(uuid, "attachment", None, attachment=attachment)

    first, second = traces(
        tmp_path,
        claude_line("u", "user", "See @a.py"),
        attached("f", type="file", filename="a.py", content={"file": {"content": "x = 1"}}),
        attached("e", type="edited_text_file", filename="b.py", snippet="y = 2"),
        attached("m", type="nested_memory", path="CLAUDE.md", content={"content": "Be brief."}),
        claude_line("a", "assistant", "Started."),
        claude_line("n", "user", "All done", origin={"kind": "task-notification"}),
        claude_line("b", "assistant", "It has finished."),
    )
    seen = [(call.output, call.automatic, call.truncated) for call in first.tool_calls]
    assert seen == [("x = 1", True, None), ("y = 2", True, True)]
    assert (first.messages[0].content, first.output) == ("CLAUDE.md\nBe brief.", "Started.")
    assert (second.input, steps(second)) == (None, [("task_notification", None, "All done", None)])


@pytest.mark.parametrize("name", ["claude-code", "codex"])
def test_calls_have_their_times_and_requests_their_places(tmp_path, name):
    text, second = lines(*FILES[name]), iter(range(60))
    text = re.sub(
        r'"timestamp": "[^"]*"',
        lambda _: f'"timestamp": "2026-06-01T10:00:{next(second):02}Z"',
        text,
    )
    trace = records(tmp_path, text)[0].trace
    [call] = trace.tool_calls
    assert call.started_at > trace.timestamp
    assert call.latency_ms == 1000
    assert [request.after_step for request in trace.model_calls] == [0, 1]
    assert all(request.latency_ms >= 1000 for request in trace.model_calls)


def test_gemini_clis_calls_have_their_times(tmp_path):
    call = {"id": "c", "name": "ls", "result": "a", "timestamp": "2026-06-01T10:00:05Z"}
    [trace] = traces(
        tmp_path,
        {"sessionId": "s", "projectHash": "p"},
        {"id": "u", "type": "user", "content": "Go", "timestamp": "2026-06-01T10:00:00Z"},
        {"id": "g", "type": "gemini", "toolCalls": [call], "timestamp": "2026-06-01T10:00:02Z"},
        {"id": "h", "type": "gemini", "content": "Done.", "timestamp": "2026-06-01T10:00:09Z"},
    )
    assert trace.tool_calls[0].latency_ms == 3000
    assert [(c.after_step, c.latency_ms) for c in trace.model_calls] == [(0, 2000), (1, 4000)]


def test_a_cache_that_is_kept_for_an_hour_costs_more(tmp_path):
    usage = {"input_tokens": 0, "output_tokens": 0, "cache_creation_input_tokens": 100_000}
    usage["cache_creation"] = {"ephemeral_1h_input_tokens": 60_000}
    reply = claude_line("a", "assistant", "Hi", {"model": "claude-sonnet-4-5", "usage": usage})
    [trace] = traces(tmp_path, reply)
    assert priced(trace, Pricing()).cost_usd == pytest.approx(0.06 * 6 + 0.04 * 3.75)


def test_a_search_that_is_polled_to_its_end_has_not_failed(tmp_path):
    started = codex_call("exec_command", {"cmd": "rg flag"}, "Process running with session ID 7\n")
    polled = codex_call("write_stdin", {"session_id": 7}, "Process exited with code 1\nOutput:\n")
    for line in polled:
        line["payload"]["call_id"] = "c2"
    [trace] = traces(
        tmp_path, codex_line("session_meta"), *codex_said("user", "Used?"), *started, *polled
    )
    assert [call.error for call in trace.tool_calls] == [None, None]
    assert not any(step.failed for step in Subject(trace).steps)


@pytest.mark.parametrize(
    ("line", "passes"),
    [
        ("**File:** `src/net/retry.ts` (NEW)", True),
        ("New file: src/net/retry.ts", True),
        ("| `src/net/retry.ts` | create |", True),
        ("**File:** `src/net/retry.ts` (new in 2.0) holds the limit.", False),
    ],
)
def test_a_file_that_a_plan_lists_as_new_is_no_citation(tmp_path, line, passes):
    *work, _, _, _ = claude_transcript()
    [trace] = traces(tmp_path, *work, claude_line("z", "assistant", f"## Plan\n\n{line}\n"))
    assert iris_core.evaluate(**trace.to_wire()).passed == passes


def test_a_line_of_any_size_costs_no_later_turn(tmp_path):
    *first, prompt, answer = claude_transcript()
    huge = claude_line("h", "user", [{"type": "image", "source": {"data": "A" * 400_000}}])
    found = records(tmp_path, lines(*first, huge, prompt, answer), trace_bytes=10_000)
    assert [record.line for record in found if record.error] == [len(first) + 1]
    assert found[-1].trace.output == "De rien."
