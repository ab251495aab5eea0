import gzip
import io
import json
import pickle
import sys
import tracemalloc

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from iris_core.errors import IrisError
from iris_core.model.limits import Limits
from iris_core.readers import history
from iris_core.readers.json_stream import JsonStream
from iris_core.readers.known import built_in_readers
from iris_core.readers.reader import Reader
from iris_core.readers.records import read_records
from support.formats import lines, records

GOOD = {"agent_name": "shop", "output": "Déjà vu"}
LINE = json.dumps(GOOD)


def read(*paths, readers=()):
    return read_records(paths, readers=[*built_in_readers(), *readers], limits=Limits())


def outline(found):
    return [(record.line, record.error is None) for record in found]


@settings(suppress_health_check=[HealthCheck.too_slow], max_examples=60)
@given(
    values=st.lists(st.dictionaries(st.text(max_size=3), st.text() | st.integers() | st.none())),
    size=st.integers(1, 9),
    indent=st.sampled_from([None, 2]),
    as_array=st.booleans(),
)
def test_values_survive_any_cut_into_chunks(values, size, indent, as_array):
    text = "\n".join(json.dumps(v, indent=indent) for v in ([values] if as_array else values))
    chunks = (text[at : at + size] for at in range(0, len(text), size))
    assert [document.value for document in JsonStream("f", chunks, Limits())] == values


@pytest.mark.parametrize(
    ("bad", "cause"),
    [
        ('{"agent_name": ', "not valid JSON"),
        ("oops", "not valid JSON"),
        ("7", "a trace is a JSON object"),
        ('{"agent_name": "a", "timestamp": "last night"}', "timestamp"),
        ('{"output": "x"}', "agent_name: is required"),
        ('{"agent_name": "a", "metadata": ' + '{"a":' * 5000, "limits.nesting"),
        (
            json.dumps({"agent_name": "a", "output": "é" * 30_000}, ensure_ascii=False),
            "limits.traceBytes",
        ),
        (json.dumps({"agent_name": "a", "output": "x" * 150_000}), "limits.traceBytes"),
    ],
    ids=lambda value: value[:24],
)
def test_a_bad_line_is_named_and_the_rest_are_read(tmp_path, bad, cause):
    found = records(tmp_path, f"{bad}\n{LINE}\n\n{bad}\n{LINE}\n", trace_bytes=50_000)
    assert outline(found) == [(1, False), (2, True), (4, False), (5, True)]
    assert cause in found[0].error


def test_a_broken_item_of_a_pretty_array_costs_only_itself(tmp_path):
    text = json.dumps([GOOD, {"agent_name": "BAD"}, GOOD], indent=2).replace('"BAD"', "BAD")
    assert outline(records(tmp_path, text)) == [(2, True), (6, False), (9, True)]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (f"{LINE}\n{LINE[:-9]}", "ends in the middle"),
        (f"[{LINE},", "never closed"),
        (f"[{LINE}, {{oops}}, {LINE}]", "the rest of the line was not read"),
        (lines(GOOD).encode() + lines(GOOD).encode("cp1252"), "not UTF-8"),
        (gzip.compress(lines(GOOD).encode(), mtime=0)[:-4], "gzip"),
    ],
)
def test_damage_after_a_good_trace_names_its_cause(tmp_path, content, cause):
    good, bad = records(tmp_path, content)
    assert good.trace.output == "Déjà vu"
    assert cause in bad.error


@pytest.mark.parametrize("start", [b"", b'{"agent_name": "', b"output\n"])
@pytest.mark.parametrize("filler", [b" ", b"\n", b"x"])
def test_a_gzip_bomb_is_refused_before_its_end(tmp_path, start, filler):
    bomb = gzip.compress(start + filler * 3_000_000)[:-4]
    errors = [record.error for record in records(tmp_path, bomb, trace_bytes=100_000)]
    assert errors
    assert not any("gzip" in error for error in errors)


@pytest.mark.parametrize("content", ['{"name": "left-pad"}', "Dear diary,\nhello", "a,b\n1,2"])
def test_an_unknown_format_lists_the_known(tmp_path, content):
    [record] = records(tmp_path, content)
    assert all(reader.name in record.error for reader in built_in_readers())


def test_an_unknown_format_name_is_refused_at_once(tmp_path):
    with pytest.raises(IrisError, match="Did you mean 'langfuse'"):
        records(tmp_path, LINE, format="langfus")


def test_folders_stdin_and_missing_files(tmp_path, monkeypatch):
    folder = tmp_path / "runs"
    (folder / "deep").mkdir(parents=True)
    (folder / "a.json").write_text(LINE)
    (folder / "notes.md").write_text("not a trace")
    (folder / "deep" / "b.jsonl.gz").write_bytes(gzip.compress(LINE.encode()))
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(gzip.compress(LINE.encode()))))
    found = list(read(str(folder), "-", "absent.json"))
    assert [(record.file, record.error is None) for record in found] == [
        (str(folder / "a.json"), True),
        (str(folder / "deep" / "b.jsonl.gz"), True),
        ("<stdin>", True),
        ("absent.json", False),
    ]
    assert pickle.loads(pickle.dumps(found)) == found


def test_history_is_the_last_turns_of_the_same_session(tmp_path):
    turns = [{"agent_name": "a", "session_id": f"s{n % 2}", "input": str(n)} for n in range(60)]
    last = records(tmp_path, lines(*turns))[-1]
    assert [turn.input for turn in last.history] == [str(n) for n in range(19, 59, 2)]


def test_memory_stays_flat_over_a_long_array_of_sessions(tmp_path, monkeypatch):
    monkeypatch.setattr(history, "_BUDGET_BYTES", 100_000)
    path = tmp_path / "many.json"
    path.write_text(
        json.dumps([GOOD | {"session_id": f"s{n}", "input": "x" * 4000} for n in range(1500)])
    )
    next(read(str(path)))
    tracemalloc.start()
    count = sum(record.error is None for record in read(str(path)))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert count == 1500
    assert peak < path.stat().st_size / 4


def test_a_pack_adds_a_format_and_its_crash_is_a_rejection(tmp_path):
    class Tickets(Reader):
        name = "tickets"

        def recognizes(self, record):
            return "ticket" in record

        def read(self, documents, limits):
            for document in documents:
                yield document.holding({"agent_name": "desk", "output": document.value["reply"]})

    path = tmp_path / "tickets.jsonl"
    path.write_text(lines({"ticket": 1, "reply": "Done."}, {"ticket": 2}))
    good, bad = read(str(path), readers=[Tickets()])
    assert good.trace.output == "Done."
    assert (bad.line, "the tickets reader crashed (KeyError)" in bad.error) == (2, True)
