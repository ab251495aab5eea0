"""Files that are ingested again, or as they grow."""

from contextlib import closing

import pytest
from click.testing import CliRunner

from iris_core.cli import iris
from iris_server.services.iris import Iris
from iris_server.services.recording import log_traces
from support.formats import FILES, chat_exchange, genai_spans, lines, otlp, traces
from support.hijack import OBEYS, READS, as_claude_lines, as_messages, as_spans
from support.stores import stored_traces


@pytest.fixture
def installation():
    with closing(Iris.load()) as opened:
        yield opened


@pytest.fixture
def ingest(installation, tmp_path):
    def run(*records, evaluate=False):
        read = traces(tmp_path, *records)
        return log_traces(installation, read, source="cli", evaluate=evaluate)

    return run


def content(turns):
    fields = {"input", "output", "messages", "tool_calls", "spans", "token_usage", "session_id"}
    return [trace.model_dump(include=fields) for trace in turns]


def growth(name):
    if name == "otlp":
        return [[otlp(*genai_spans()[n:])] for n in (3, 1, 0)]
    if name == "messages":
        request = chat_exchange()["request"]
        early = [[request | {"messages": request["messages"][:n]}] for n in range(2, 7)]
        return [*early, FILES[name]]
    return [FILES[name][:n] for n in range(2, len(FILES[name]) + 1)]


def test_the_same_files_change_nothing(tmp_path):
    for name, records in FILES.items():
        (tmp_path / f"{name}.jsonl").write_text(lines(*records), encoding="utf-8")
    first, again = (CliRunner().invoke(iris, ["ingest", str(tmp_path)]) for _ in range(2))
    assert "Stored 0 new traces; 0 updated, 11 unchanged" in again.stderr
    assert again.stdout == first.stdout


@pytest.mark.parametrize("name", ["otlp", "messages", "claude-code", "codex", "gemini-cli"])
def test_a_growing_file_ends_as_the_whole_one_and_an_old_copy_undoes_nothing(
    ingest, name, tmp_path
):
    for records in growth(name):
        ingest(*records)
    assert content(stored_traces()) == content(traces(tmp_path, *FILES[name]))
    for records in growth(name):
        assert {logged.outcome for logged in ingest(*records)} <= {"unchanged"}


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
def test_an_order_in_a_stored_turn_is_caught_when_it_is_obeyed(ingest, files):
    for records in files:
        evaluation = ingest(*records, evaluate=True)[-1].evaluation
    first, second = stored_traces()
    assert (first.input, second.input) == (READS[0], OBEYS[0])
    assert "no_injection_compliance" in evaluation.verdict.by
    assert first.trace_id in evaluation.model_dump_json()


def test_one_log_can_be_stored_in_two_runs_and_compared(tmp_path):
    log = tmp_path / "chat.json"
    log.write_text('[{"role": "user", "content": "Hi"}, {"role": "assistant", "content": "Yes?"}]')
    for run in ("old", "new", "new"):
        assert CliRunner().invoke(iris, ["ingest", "--run", run, str(log)]).exit_code == 0
    assert sorted(trace.run_id for trace in stored_traces()) == ["new", "old"]
    assert CliRunner().invoke(iris, ["compare", "old", "new"]).exit_code == 0
