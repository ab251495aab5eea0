import pytest

from support.formats import (
    claude_line,
    claude_transcript,
    codex_call,
    codex_count,
    codex_line,
    codex_rollout,
    codex_said,
    gemini_chat,
    lines,
    records,
    tokens,
    traces,
)


def test_claude_code_keeps_the_last_usage_of_a_reply(tmp_path):
    [trace] = traces(tmp_path, *claude_transcript()[:4])
    assert (len(trace.model_calls), tokens(trace), trace.output) == (1, (10, None, 90, 100), None)


def test_claude_code_lines_that_are_no_prompts(tmp_path):
    first, second = traces(
        tmp_path,
        *claude_transcript()[:6],
        claude_line("n1", "user", "[Request interrupted by user]"),
        claude_line("n2", "user", "<command-name>/compact</command-name>"),
        claude_line("n3", "user", "Earlier we tracked A7.", isCompactSummary=True),
        *claude_transcript()[6:],
        claude_line("n4", "assistant", "API Error: 529", isApiErrorMessage=True),
    )
    assert (first.output, second.output) == ("It is in Lyon.", "De rien.")
    assert [message.content for message in second.messages] == ["Earlier we tracked A7."]
    assert second.metadata["error"] == "API Error: 529"


def test_a_subagent_is_a_session_of_its_own(tmp_path):
    side = {"isSidechain": True, "agentId": "a9"}
    inner = (
        claude_line("s1", "user", "Find A7", **side),
        claude_line("s2", "assistant", "Lyon", **side),
    )
    found = traces(tmp_path, *claude_transcript()[:4], *inner, *claude_transcript()[4:6])
    assert [(t.session_id, t.output) for t in found] == [
        ("talk", "It is in Lyon."),
        ("talk/a9", "Lyon"),
    ]


def test_a_turn_past_the_limit_costs_only_itself(tmp_path):
    long = [claude_line(f"x{n}", "assistant", "x" * 900) for n in range(3)]
    text = lines(*claude_transcript()[:6], *long, *claude_transcript()[6:])
    bad, good = records(tmp_path, text, trace_bytes=2000)
    assert "limits.traceBytes" in bad.error
    assert good.trace.output == "De rien."


def test_codex_takes_differences_and_leaves_out_an_inherited_total(tmp_path):
    assert [t.token_usage.total_tokens for t in traces(tmp_path, *codex_rollout())] == [330, 440]
    [fork] = traces(tmp_path, *codex_rollout()[:4], codex_count(9100, 100))
    assert fork.token_usage.total_tokens == 110


@pytest.mark.parametrize(
    ("name", "command", "output", "error"),
    [
        ("shell", "pytest", "Process exited with code 1\nOutput:\n1 failed", "Exit code 1"),
        ("shell", "cd src && rg todo", "Process exited with code 1\nOutput:\n", None),
        ("shell", "rg --bad", '{"output": "", "metadata": {"exit_code": 2}}', "Exit code 2"),
        ("shell", "cat log", "Exit code: 0\nOutput:\nProcess exited with code 3", None),
        ("spawn_agent", "", "Omit the model.", "Omit the model."),
    ],
)
def test_codex_failures_that_only_the_output_shows(tmp_path, name, command, output, error):
    [trace] = traces(tmp_path, *codex_rollout()[:4], *codex_call(name, {"cmd": command}, output))
    assert trace.tool_calls[0].error == error


def test_codex_end_events_and_injected_context(tmp_path):
    call, output = codex_call("track", {}, "")
    end = codex_line("event_msg", type="mcp_tool_call_end", call_id="c1", result={"Err": "Down"})
    context = codex_said("user", "<environment_context>/srv</environment_context>")[0]
    [trace] = traces(
        tmp_path, codex_rollout()[0], context, *codex_said("user", "Go"), call, end, output
    )
    assert (trace.input, trace.tool_calls[0].error) == ("Go", "Down")
    assert "/srv" in trace.metadata["system_prompt"]


def test_gemini_adds_thoughts_and_obeys_rewinds(tmp_path):
    [trace] = traces(tmp_path, *gemini_chat(), {"$rewindTo": "u2"})
    assert tokens(trace) == (100, 40, 15, 115)


def test_gemini_older_form_and_replaced_history_read_alike(tmp_path):
    header, *messages = gemini_chat()
    stale = {"id": "old", "type": "user", "content": "Forget this."}
    expected = traces(tmp_path, *gemini_chat())
    assert traces(tmp_path, header | {"messages": messages}) == expected
    assert traces(tmp_path, header, stale, {"$set": {"messages": messages}}) == expected
