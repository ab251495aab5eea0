import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from iris_core import Source, Subject, Trace, ValueKind, values
from iris_core.errors import InvalidTraceError, LimitError
from iris_core.model.limits import Limits
from iris_core.model.parse import load_json, parse_trace


def trace(**fields):
    return parse_trace({"agent_name": "test", **fields})


def test_both_spellings_give_the_same_trace():
    one = trace(
        tool_calls=[{"name": "read", "arguments": {"n": 1}, "result": "ok", "duration_ms": 5}],
        token_usage={"input_tokens": 3, "output_tokens": 4},
        run="nightly",
    )
    other = trace(
        tool_calls=[{"tool_name": "read", "input": {"n": 1}, "output": "ok", "latency_ms": 5}],
        token_usage={"prompt_tokens": 3, "completion_tokens": 4, "total_tokens": 7},
        run_id="nightly",
    )
    assert one == other


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"timestamp": "last night"}, "timestamp: "),
        ({"ouput": "hi"}, "Did you mean 'output'"),
        ({"tool_calls": [{"input": {}}]}, r"tool_calls\[0\].tool_name: is required"),
        ({"cost_usd": -1}, "cost_usd: "),
        ({"trace_id": "mine"}, "external_id"),
        ({"tools": [{"name": "a"}, {"name": "a"}]}, "same name"),
    ],
)
def test_a_bad_field_is_named(fields, message):
    with pytest.raises(InvalidTraceError, match=message):
        trace(**fields)


def test_awkward_values_become_strict_json():
    sent = trace(
        output="a\x00b\ud800",
        metadata={"ratio": float("nan"), "big": 10**40},
        timestamp="2026-01-05T10:00:00+01:00",
    )
    wire = json.loads(json.dumps(sent.to_wire(), allow_nan=False))
    assert wire["output"] == "a\x00b\ufffd"
    assert wire["metadata"] == {"ratio": None, "big": 10**40}
    assert wire["timestamp"] == "2026-01-05T09:00:00Z"


def test_each_limit_names_its_setting():
    limits = Limits(trace_bytes=50, nesting=3, steps=1)
    with pytest.raises(LimitError, match=r"limits\.traceBytes"):
        load_json(" " * 51, limits)
    with pytest.raises(LimitError, match=r"limits\.nesting"):
        parse_trace({"agent_name": "a", "metadata": {"a": [[[[1]]]]}}, limits)
    with pytest.raises(LimitError, match=r"limits\.steps"):
        parse_trace({"agent_name": "a", "tool_calls": [{"name": "a"}] * 2}, limits)
    with pytest.raises(LimitError, match=r"limits\.nesting"):
        load_json("[" * 100_000)


def test_the_case_key_ignores_spacing():
    assert trace(input=" What is the\nrefund policy?").resolved_case_key() == "235d0f0faf774748"
    assert trace(input="anything", case_key=" refund ").resolved_case_key() == "refund"


ANYTHING = st.recursive(
    st.text(max_size=5) | st.integers() | st.floats() | st.none(),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.text(max_size=5), inner),
    max_leaves=5,
)


@given(st.dictionaries(st.sampled_from(sorted(Trace.model_fields)), ANYTHING, max_size=2))
def test_any_record_is_refused_by_name_or_can_be_sent_again(fields):
    try:
        wire = trace(**fields).to_wire()
    except InvalidTraceError as error:
        assert error.field
    else:
        assert parse_trace(json.loads(json.dumps(wire, allow_nan=False))).to_wire() == wire


def test_a_value_is_traced_to_an_earlier_turns_tool():
    earlier = trace(tool_calls=[{"name": "bill", "result": {"total": 1200}}], external_id="t1")
    subject = Subject(trace(input="How much?", output="It is $1,200.00."), [earlier])
    place = subject.origins.first(values(subject.output, ValueKind.AMOUNT)[0])
    assert place.source is Source.TOOL
    assert (place.span().pointer, place.span().trace_id) == ("/tool_calls/0/output/total", "t1")
