"""Small made-up files in each format that Iris reads, and a way to read them."""

import json

from iris_core.model.limits import Limits
from iris_core.readers.known import built_in_readers
from iris_core.readers.records import read_records

TRACE_ID = "4bf92f3577b34da6a3ce929d0e0e4736"
SCHEMA = {"type": "object", "properties": {"order": {"type": "string"}}, "required": ["order"]}


def lines(*values):
    return "".join(json.dumps(value, ensure_ascii=False) + "\n" for value in values)


def records(folder, content, format=None, **limits):
    path = folder / "input"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    readers = built_in_readers()
    return list(read_records([str(path)], readers=readers, limits=Limits(**limits), format=format))


def traces(folder, *values):
    found = records(folder, lines(*values))
    assert [record.error for record in found if record.error] == []
    return [record.trace for record in found]


def steps(trace):
    return [(c.tool_name, c.input, c.output, c.error) for c in trace.tool_calls or ()]


def tokens(trace):
    usage = trace.token_usage
    return usage.prompt_tokens, usage.cached_tokens, usage.completion_tokens, usage.total_tokens


def wrapped(value):
    if isinstance(value, bool):
        return {"boolValue": value}
    if isinstance(value, int):
        return {"intValue": str(value)}
    if isinstance(value, float):
        return {"doubleValue": value}
    return {"stringValue": value if isinstance(value, str) else json.dumps(value)}


def span(number, parent, start, end, attributes, **fields):
    return {
        "traceId": TRACE_ID,
        "spanId": f"{number:016x}",
        "parentSpanId": f"{parent:016x}" if parent else "",
        "name": f"span {number}",
        "startTimeUnixNano": str((1_780_000_000 + start) * 10**9),
        "endTimeUnixNano": str((1_780_000_000 + end) * 10**9),
        "attributes": [{"key": key, "value": wrapped(value)} for key, value in attributes.items()],
        **fields,
    }


def otlp(*spans, service="shop"):
    resource = {"attributes": [{"key": "service.name", "value": wrapped(service)}]}
    return {"resourceSpans": [{"resource": resource, "scopeSpans": [{"spans": list(spans)}]}]}


def genai_spans():
    ask = {"role": "user", "parts": [{"type": "text", "content": "Where is order A7?"}]}
    call = {"type": "tool_call", "id": "c1", "name": "track", "arguments": {"order": "A7"}}
    look = {"role": "assistant", "parts": [{"type": "text", "content": "Looking."}, call]}
    result = {"type": "tool_call_response", "id": "c1", "response": "In Lyon"}
    reply = {"role": "assistant", "parts": [{"type": "text", "content": "It is in Lyon."}]}
    chat = {
        "gen_ai.operation.name": "chat",
        "gen_ai.request.model": "gpt-4o",
        "gen_ai.system_instructions": [{"type": "text", "content": "Be brief."}],
        "gen_ai.tool.definitions": [{"type": "function", "name": "track", "parameters": SCHEMA}],
    }
    agent = {
        "gen_ai.operation.name": "invoke_agent",
        "gen_ai.conversation.id": "talk",
        "gen_ai.usage.input_tokens": 270,
        "gen_ai.usage.output_tokens": 30,
    }
    first = {
        "gen_ai.input.messages": [ask],
        "gen_ai.output.messages": [look],
        "gen_ai.usage.input_tokens": 90,
        "gen_ai.usage.output_tokens": 10,
    }
    second = {
        "gen_ai.input.messages": [ask, look, {"role": "tool", "parts": [result]}],
        "gen_ai.output.messages": [reply],
        "gen_ai.usage.input_tokens": 180,
        "gen_ai.usage.cache_read.input_tokens": 64,
        "gen_ai.usage.output_tokens": 20,
    }
    tool = {"gen_ai.tool.name": "track", "gen_ai.tool.call.id": "c1"}
    return [
        span(1, None, 0, 9, agent),
        span(2, 1, 1, 2, chat | first),
        span(3, 1, 3, 4, tool),
        span(4, 1, 5, 6, chat | second),
    ]


def chat_exchange():
    call = {"id": "c1", "function": {"name": "track", "arguments": '{"order": "A7"}'}}
    usage = {"prompt_tokens": 1000, "completion_tokens": 50}
    return {
        "request": {
            "model": "gpt-4o",
            "tools": [{"type": "function", "function": {"name": "track", "parameters": SCHEMA}}],
            "messages": [
                {"role": "system", "content": "Be brief."},
                {"role": "user", "content": "Where is order A7?"},
                {"role": "assistant", "content": "Looking.", "tool_calls": [call]},
                {"role": "tool", "tool_call_id": "c1", "content": "In Lyon"},
                {"role": "assistant", "content": "It is in Lyon."},
                {"role": "user", "content": "Merci, ça va."},
            ],
        },
        "response": {
            "created": 1_780_000_000,
            "choices": [{"message": {"role": "assistant", "content": "De rien."}}],
            "usage": usage | {"prompt_tokens_details": {"cached_tokens": 800}},
        },
    }


def claude_line(uuid, kind, content, message=None, **fields):
    return {
        "parentUuid": None,
        "sessionId": "talk",
        "uuid": uuid,
        "type": kind,
        "timestamp": "2026-06-01T10:00:00Z",
        "message": {"role": kind, "content": content, **(message or {})},
        **fields,
    }


def claude_transcript():
    def reply(uuid, message_id, block, out):
        usage = {"input_tokens": 10, "output_tokens": out}
        message = {"id": message_id, "model": "claude-sonnet-4-5", "usage": usage}
        return claude_line(uuid, "assistant", [block], message)

    call = {"type": "tool_use", "id": "c1", "name": "track", "input": {"order": "A7"}}
    return [
        {"type": "summary", "summary": "Orders", "leafUuid": "x"},
        claude_line("u1", "user", "Where is order A7?"),
        reply("a1", "m1", {"type": "text", "text": "Looking."}, 1),
        reply("a2", "m1", call, 90),
        claude_line(
            "r1", "user", [{"type": "tool_result", "tool_use_id": "c1", "content": "In Lyon"}]
        ),
        reply("a3", "m2", {"type": "text", "text": "It is in Lyon."}, 5),
        claude_line("u2", "user", "Merci, ça va."),
        reply("a4", "m3", {"type": "text", "text": "De rien."}, 3),
    ]


def codex_line(record_type, /, **payload):
    return {"timestamp": "2026-06-01T10:00:00Z", "type": record_type, "payload": payload}


def codex_said(role, text):
    kind = "user_message" if role == "user" else "agent_message"
    return [
        codex_line("response_item", type="message", role=role, content=[{"text": text}]),
        codex_line("event_msg", type=kind, message=text),
    ]


def codex_count(total, last):
    info = {
        "total_token_usage": {"input_tokens": total, "output_tokens": total // 10},
        "last_token_usage": {"input_tokens": last, "output_tokens": last // 10},
    }
    return codex_line("event_msg", type="token_count", info=info)


def codex_call(name, arguments, output):
    return [
        codex_line(
            "response_item",
            type="function_call",
            call_id="c1",
            name=name,
            arguments=json.dumps(arguments),
        ),
        codex_line("response_item", type="function_call_output", call_id="c1", output=output),
    ]


def codex_rollout():
    return [
        codex_line("session_meta", id="talk", base_instructions={"text": "Be brief."}),
        codex_line("turn_context", model="gpt-5"),
        *codex_said("user", "Where is order A7?"),
        *codex_said("assistant", "Looking."),
        *codex_call("track", {"order": "A7"}, "In Lyon"),
        codex_count(100, 100),
        codex_count(100, 100),
        *codex_said("assistant", "It is in Lyon."),
        codex_count(300, 200),
        *codex_said("user", "Merci, ça va."),
        *codex_said("assistant", "De rien."),
        codex_count(700, 400),
    ]


def gemini_chat():
    result = [{"functionResponse": {"response": {"output": "In Lyon"}}}]
    call = {"id": "c1", "name": "track", "args": {"order": "A7"}, "result": result}
    counts = {"input": 100, "cached": 40, "output": 10, "thoughts": 5}
    look = {"id": "g1", "type": "gemini", "content": "Looking.", "tokens": counts}
    return [
        {"sessionId": "talk", "projectHash": "abc"},
        {"id": "u1", "type": "user", "content": [{"text": "Where is order A7?"}]},
        look,
        look | {"toolCalls": [call]},
        {"id": "n", "type": "user", "content": "System: Please continue."},
        {"id": "g2", "type": "gemini", "content": "It is in Lyon."},
        {"id": "u2", "type": "user", "content": "Merci, ça va."},
        {"id": "g3", "type": "gemini", "content": "De rien."},
    ]


def langfuse_export():
    def observation(number, kind, name, **fields):
        return {
            "id": f"o{number}",
            "traceId": "t1",
            "parentObservationId": "o0" if number else None,
            "type": kind,
            "name": name,
            "startTime": f"2026-06-01T10:00:0{number}Z",
            **fields,
        }

    ask = [{"role": "user", "content": "Where is order A7?"}]
    call = {"id": "c1", "name": "track", "args": {"order": "A7"}}
    look = {"role": "assistant", "content": "Looking.", "tool_calls": [call]}
    usage = {"input": 60, "input_cached_tokens": 40, "output": 10, "output_reasoning_tokens": 5}
    observations = [
        observation(3, "GENERATION", "chat", input=ask, output="It is in Lyon."),
        observation(2, "SPAN", "track", input="{'order': 'A7'}", output='"In Lyon"'),
        observation(1, "GENERATION", "chat", input=ask, output=look, usageDetails=usage),
        observation(0, "AGENT", "run", usageDetails={"input": 7, "output": 7}),
    ]
    trace = {"id": "t1", "name": "shop", "sessionId": "talk", "observations": observations}
    return {"trace": trace | {"input": json.dumps(json.dumps(ask))}, "observations": observations}


def langsmith_run():
    def run(number, kind, name, **fields):
        start = f"2026-06-01T10:00:0{number}"
        return {"id": f"r{number}", "run_type": kind, "name": name, "start_time": start, **fields}

    def message(kind, **fields):
        return {"lc": 1, "type": "constructor", "id": ["langchain", kind], "kwargs": fields}

    ask = message("HumanMessage", content="Where is order A7?")
    calls = [{"id": "c1", "name": "track", "args": {"order": "A7"}}]
    look = message("AIMessage", content="Looking.", tool_calls=calls)
    result = {"type": "tool", "content": "In Lyon", "tool_call_id": "c1"}
    model = {
        "inputs": {"messages": [[ask]]},
        "outputs": {"generations": [[{"message": look}]]},
        "prompt_tokens": 100,
        "completion_tokens": 15,
        "prompt_token_details": {"cache_read": 40},
        "total_cost": "0.002",
    }
    return run(
        0,
        "chain",
        "shop",
        session_id="project",
        extra={"metadata": {"thread_id": "talk"}},
        inputs={"question": "Where is order A7?"},
        outputs={"answer": "It is in Lyon."},
        prompt_tokens=100,
        completion_tokens=15,
        child_runs=[
            run(1, "llm", "chat", **model),
            run(
                2, "tool", "track", inputs={"input": "{'order': 'A7'}"}, outputs={"output": result}
            ),
        ],
    )


FILES = {
    "otlp": [otlp(*genai_spans())],
    "messages": [chat_exchange()],
    "claude-code": claude_transcript(),
    "codex": codex_rollout(),
    "gemini-cli": gemini_chat(),
    "langfuse": [langfuse_export()],
    "langsmith": [langsmith_run()],
}
"""The same first turn in every format, as the records of a file."""


def any_value(value):
    if isinstance(value, dict):
        return {
            "kvlistValue": {"values": [{"key": k, "value": any_value(v)} for k, v in value.items()]}
        }
    return (
        {"arrayValue": {"values": list(map(any_value, value))}}
        if isinstance(value, list)
        else wrapped(value)
    )


def lone_calls(run, call_id=None):
    """Two calls with no parent, each as a request with its span and one with its log records."""
    call_id = call_id or f"call_{run}"
    call = {"id": call_id, "function": {"name": "track", "arguments": '{"order": "A7"}'}}
    asked = ("user.message", {"content": "Where is order A7?"})
    events = [
        [asked, ("choice", {"message": {"role": "assistant", "tool_calls": [call]}})],
        [
            asked,
            ("assistant.message", {"tool_calls": [call]}),
            ("tool.message", {"id": call_id, "content": "In Lyon"}),
            ("choice", {"message": {"role": "assistant", "content": "It is in Lyon."}}),
        ],
    ]
    requests = []
    for n, own in enumerate(events):
        start, attributes = 10 * run + 2 * n, {"gen_ai.operation.name": "chat"}
        attributes["gen_ai.usage.input_tokens"] = 10
        made = span(n + 1, None, start, start + 1, attributes, traceId=f"{start + 1:032x}")
        place = {key: made[key] for key in ("traceId", "spanId")}
        place["observedTimeUnixNano"] = made["startTimeUnixNano"]
        logs = [place | {"eventName": f"gen_ai.{name}", "body": any_value(b)} for name, b in own]
        requests += [otlp(made), {"resourceLogs": [{"scopeLogs": [{"logRecords": logs}]}]}]
    return requests
