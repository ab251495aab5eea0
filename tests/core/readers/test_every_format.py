import copy
import gzip
import json

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from iris_core.judging.pricing import priced
from iris_core.settings.settings import Pricing
from support.formats import FILES, lines, records, steps, traces

CONVERSATIONS = ["messages", "claude-code", "codex", "gemini-cli"]
SAVED_AS = {
    "byte-order mark": lambda text: text.encode("utf-8-sig"),
    "CRLF and blank lines": lambda text: f"\n{text}".replace("\n", "\r\n\r\n"),
    "PowerShell": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "gzip": lambda text: gzip.compress(text.encode()),
    "pretty array": lambda text: json.dumps([*map(json.loads, text.splitlines())], indent=2),
}
every_format = pytest.mark.parametrize("name", FILES)
fuzzing = settings(max_examples=60, suppress_health_check=[HealthCheck.function_scoped_fixture])


@every_format
def test_one_run_reads_alike(tmp_path, name):
    trace = traces(tmp_path, *FILES[name])[0]
    assert (trace.input, trace.output) == ("Where is order A7?", "It is in Lyon.")
    assert steps(trace) == [("track", {"order": "A7"}, "In Lyon", None)]
    assert [(m.role, m.content, m.after_step) for m in trace.messages] == [
        ("assistant", "Looking.", 0)
    ]
    assert trace.session_id and trace.source and trace.external_id


@pytest.mark.parametrize("name", CONVERSATIONS)
def test_a_later_turn_has_the_earlier_as_history(tmp_path, name):
    first, second = records(tmp_path, lines(*FILES[name]))
    assert (second.trace.input, second.trace.output) == ("Merci, ça va.", "De rien.")
    assert first.trace.session_id == second.trace.session_id
    assert first.trace.external_id != second.trace.external_id
    assert [steps(turn) for turn in second.history] == [steps(first.trace)]


@pytest.mark.parametrize("name", ["claude-code", "codex", "gemini-cli"])
def test_a_transcript_cut_anywhere_keeps_its_ids(tmp_path, name):
    text = lines(*FILES[name]).encode()
    ids = [trace.external_id for trace in traces(tmp_path, *FILES[name])]
    for end in range(text.index(b"\n"), len(text), 7):
        found = records(tmp_path, text[:end])
        assert [record.error for record in found if record.error] == []
        assert [record.trace.external_id for record in found] == ids[: len(found)]


@every_format
@pytest.mark.parametrize("how", SAVED_AS)
def test_how_a_file_was_saved_changes_nothing(tmp_path, name, how):
    found = records(tmp_path, SAVED_AS[how](lines(*FILES[name])))
    assert [record.trace for record in found] == traces(tmp_path, *FILES[name])


def places(value):
    keys = (
        value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ()
    )
    for key in keys:
        yield value, key
        yield from places(value[key])


WORDS = sorted({key for _, key in places(FILES) if isinstance(key, str)})
WORDS += ["user", "assistant", "tool", "text", "tool_use", "function_call", "llm", "TOOL"]
scalars = st.sampled_from([None, True, 0, -1, 1.5, 10**30, float("nan"), "", "\ud800", "{", "[[]]"])
anything = st.recursive(
    scalars | st.sampled_from(WORDS),
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(WORDS), inner, max_size=3)
    ),
    max_leaves=6,
)


def assert_no_crash(found):
    for record in found:
        assert "crashed" not in (record.error or "")
        assert record.error or priced(record.trace, Pricing()).model_dump_json()


@every_format
@fuzzing
@given(data=st.data())
def test_no_wrong_shape_crashes_a_reader(tmp_path, name, data):
    file = copy.deepcopy(FILES[name])
    spots = list(places(file))
    for _ in range(4):
        container, key = spots[data.draw(st.integers(0, len(spots) - 1))]
        container[key] = data.draw(anything)
    text = "\n".join(map(json.dumps, file))
    assert_no_crash(records(tmp_path, text) + records(tmp_path, text, format=name))


@fuzzing
@given(
    pieces=st.lists(
        st.binary(max_size=6) | st.sampled_from(b'{ } [ ] " , : \\ output'.split()) | st.just(b"\n")
    ),
    name=st.sampled_from([None, "iris", "csv", *FILES]),
)
def test_no_bytes_crash_a_reader(tmp_path, pieces, name):
    assert_no_crash(records(tmp_path, b"".join(pieces), format=name))
