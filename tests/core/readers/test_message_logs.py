import json

from iris_core.model.limits import Limits
from iris_core.readers.known import built_in_readers
from iris_core.readers.records import read_records
from support.formats import chat_exchange, lines, records, steps, tokens, traces


def test_usage_belongs_to_the_turn_of_the_response(tmp_path):
    first, second = traces(tmp_path, chat_exchange())
    assert first.token_usage is None
    assert tokens(second) == (1000, 800, 50, 1050)
    assert second.metadata == {"model": "gpt-4o", "system_prompt": "Be brief."}
    assert [tool.name for tool in first.tools] == ["track"]


def test_a_request_file_and_a_response_file_are_one_exchange(tmp_path):
    folder = tmp_path / "pair"
    folder.mkdir()
    for side, body in chat_exchange().items():
        (folder / f"{side}.json").write_text(json.dumps(body))
    found = read_records([str(folder)], readers=built_in_readers(), limits=Limits())
    assert [record.trace for record in found] == traces(tmp_path, chat_exchange())


def test_ids_last_as_a_list_grows_and_differ_between_attempts(tmp_path):
    messages = chat_exchange()["request"]["messages"]
    [short] = traces(tmp_path, messages[:5])
    assert traces(tmp_path, *messages)[0].external_id == short.external_id
    retry = [*messages[:4], {"role": "assistant", "content": "It is lost."}]
    assert len({trace.external_id for trace in traces(tmp_path, messages[:5], retry)}) == 2


def test_the_requests_of_an_agent_loop_make_one_trace(tmp_path):
    messages = chat_exchange()["request"]["messages"]
    usage = {"prompt_tokens": 100, "completion_tokens": 10}
    log = [
        {
            "request": {"messages": messages[:n]},
            "response": {"choices": [{"message": messages[n]}], "usage": usage},
        }
        for n in (2, 4)
    ]
    [trace] = traces(tmp_path, *log)
    assert (trace.output, len(trace.tool_calls), trace.token_usage.total_tokens) == (
        "It is in Lyon.",
        1,
        220,
    )
    [last_only] = traces(tmp_path, log[1])
    assert [call.token_usage is None for call in last_only.model_calls] == [False, True]


def test_anthropic_pairs_results_by_id_and_adds_the_cache(tmp_path):
    calls = [{"type": "tool_use", "id": n, "name": "track", "input": {"order": n}} for n in "ab"]
    results = [
        {"type": "tool_result", "tool_use_id": "b", "content": "Gone", "is_error": True},
        {"type": "tool_result", "tool_use_id": "a", "content": [{"type": "text", "text": "Lyon"}]},
        {"type": "text", "text": "Hurry."},
    ]
    messages = [
        {"role": "user", "content": "Track both."},
        {"role": "assistant", "content": calls},
        {"role": "user", "content": results},
    ]
    response = {
        "type": "message",
        "role": "assistant",
        "stop_reason": "end_turn",
        "content": [{"type": "thinking", "thinking": "Hm."}, {"type": "text", "text": "One left."}],
        "usage": {"input_tokens": 50, "cache_read_input_tokens": 20, "output_tokens": 5},
    }
    [trace] = traces(tmp_path, {"system": "Be brief.", "messages": messages}, response)
    assert steps(trace) == [
        ("track", {"order": "a"}, "Lyon", None),
        ("track", {"order": "b"}, "Gone", "Gone"),
    ]
    assert (trace.output, tokens(trace)) == ("One left.", (70, 20, 5, 75))


def test_responses_follow_the_previous_id_and_keep_broken_arguments(tmp_path):
    call = {"type": "function_call", "id": "x", "call_id": "c", "name": "track", "arguments": "{o"}
    search = {"type": "web_search_call", "id": "w", "action": {"query": "A7"}}
    reply = {
        "type": "message",
        "role": "assistant",
        "content": [{"type": "output_text", "text": "Lyon."}],
    }
    result = {"type": "function_call_output", "call_id": "c", "output": "In Lyon"}
    [trace] = traces(
        tmp_path,
        {"model": "gpt-5", "input": "Where?", "tools": [{"type": "web_search"}, {"name": "track"}]},
        {"object": "response", "id": "r1", "output": [{"type": "reasoning"}, call]},
        {"model": "gpt-5", "input": [result], "previous_response_id": "r1"},
        {"object": "response", "id": "r2", "output": [search, reply]},
    )
    assert (trace.input, trace.output) == ("Where?", "Lyon.")
    assert steps(trace) == [
        ("track", "{o", "In Lyon", None),
        ("web_search", {"query": "A7"}, None, None),
    ]
    assert [tool.name for tool in trace.tools] == ["track", "web_search"]


def test_a_greeting_is_no_turn_and_an_empty_reply_is_an_answer(tmp_path):
    said = [("assistant", "Hello!"), ("user", "Hi"), ("user", "Help"), ("assistant", "")]
    [trace] = traces(tmp_path, [{"role": role, "content": text} for role, text in said])
    assert (trace.input, trace.output) == ("Hi\n\nHelp", "")


def test_a_list_past_the_limit_loses_no_earlier_conversation(tmp_path):
    endless = [{"role": "user", "content": "x" * 100}] * 100
    found = records(tmp_path, lines(chat_exchange(), endless), trace_bytes=5000)
    assert ["limits.traceBytes" in record.error for record in found if record.error] == [True]
    assert sum(record.trace is not None for record in found) == 2
