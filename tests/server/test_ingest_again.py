"""Files that are ingested again, or as they grow."""

import json

import pytest
from click.testing import CliRunner

from iris_core.cli import iris
from support.formats import FILES, chat_exchange, genai_spans, lines, otlp
from support.hijack import OBEYS, READS, as_claude_lines, as_messages, as_spans
from support.stores import stored_traces


@pytest.fixture
def ingest(tmp_path):
    def run(*records):
        path = tmp_path / "log.jsonl"
        path.write_text(lines(*records), encoding="utf-8")
        return CliRunner().invoke(iris, ["ingest", str(path)], catch_exceptions=False)

    return run


def content():
    own = {"trace_id", "external_id", "created_at", "timestamp", "revision"}
    return [trace.model_dump(exclude=own) for trace in stored_traces()]


def growth(name):
    if name == "otlp":
        return [[otlp(*genai_spans()[n:])] for n in (3, 1, 0)]
    if name == "messages":
        request = chat_exchange()["request"]
        early = [[request | {"messages": request["messages"][:n]}] for n in range(2, 7)]
        return [*early, FILES[name]]
    return [FILES[name][:n] for n in range(2, len(FILES[name]) + 1)]


@pytest.mark.parametrize("name", FILES)
def test_the_same_file_changes_nothing(ingest, name):
    ingest(*FILES[name])
    first = stored_traces()
    ingest(*FILES[name])
    assert stored_traces() == first != []


@pytest.mark.parametrize("name", ["otlp", "messages", "claude-code", "codex", "gemini-cli"])
def test_a_growing_file_ends_as_the_whole_one_and_an_old_copy_undoes_nothing(
    ingest, name, tmp_path, monkeypatch
):
    ingest(*FILES[name])
    whole = content()
    monkeypatch.setenv("IRIS_HOME", str(tmp_path / "grown"))
    for records in growth(name):
        ingest(*records)
    assert content() == whole
    for records in growth(name)[::-1]:
        ingest(*records)
        assert content() == whole


def answered(*messages):
    response = {"created": 1_780_000_000, "choices": [{"message": messages[-1]}]}
    return {"request": {"messages": messages[:-1]}, "response": response}


@pytest.mark.parametrize(
    "files",
    [
        [as_claude_lines(1, READS), as_claude_lines(2, OBEYS)],
        [[otlp(*as_spans(1, READS))], [otlp(*as_spans(2, OBEYS))]],
        [[as_messages(1, READS)], [as_messages(1, READS) + as_messages(2, OBEYS)]],
        [[answered(*as_messages(1, READS), *as_messages(2, OBEYS))]],
        [[as_messages(1, READS)], [answered(*as_messages(1, READS), *as_messages(2, OBEYS))]],
    ],
    ids=["transcript", "spans", "messages", "only the last turn has a time", "it gains a time"],
)
def test_an_order_in_a_stored_turn_is_caught_when_it_is_obeyed(ingest, api, files):
    for records in files:
        ingest(*records)
    first, second = stored_traces()
    assert (first.input, second.input) == (READS[0], OBEYS[0])
    [evaluation] = api.get(f"/api/v1/traces/{second.trace_id}").json()["evals"]
    assert "no_injection_compliance" in evaluation["verdict"]["by"]
    assert first.trace_id in json.dumps(evaluation)
