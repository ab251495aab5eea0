"""`iris ingest` on files that are copied, that grow, or whose reading is interrupted."""

import json
import re
import signal
import sys

import pytest
from click.testing import CliRunner

from iris_core.cli.app import iris as program
from support.formats import (
    claude_line,
    claude_transcript,
    codex_call,
    codex_line,
    codex_said,
    lines,
)
from support.stores import stored_traces

signals = pytest.mark.skipif(sys.platform == "win32", reason="sends SIGINT")


def ingest(*arguments):
    return CliRunner().invoke(program, ["ingest", *map(str, arguments)], catch_exceptions=False)


@pytest.mark.parametrize("order", [["."], ["1.jsonl", "2.jsonl"], ["2.jsonl", "1.jsonl"]])
def test_a_fork_leaves_its_parents_turn_alone_and_still_knows_it(tmp_path, order):
    past = [
        codex_line("event_msg", type="task_started", turn_id="t1"),
        *codex_said("user", "Who runs support?"),
        *codex_call("search", {}, "Ask help@teapot.co.uk."),
        *codex_said("assistant", "The help desk."),
    ]
    own = [
        codex_line("event_msg", type="task_started", turn_id="t2"),
        *codex_said("user", "Their address?"),
        *codex_said("assistant", "Write to help@teapot.co.uk."),
    ]
    header = codex_line("session_meta", id="A")
    fork = lines(codex_line("session_meta", id="B", forked_from_id="A"), header, *past, *own)
    (tmp_path / "1.jsonl").write_text(lines(header, *past))
    (tmp_path / "2.jsonl").write_text(fork.replace("2026-06-01", "2026-06-05"))
    for name in order:
        assert ingest(tmp_path / name, "--fail-on", "any").exit_code == 0
    assert [(t.session_id, t.timestamp.day) for t in stored_traces()] == [("A", 1), ("B", 5)]


def test_a_request_that_another_session_copied_counts_once(tmp_path):
    copied = [
        line | {"sessionId": "b", "uuid": f"b{n}"} for n, line in enumerate(claude_transcript())
    ]
    (tmp_path / "a.jsonl").write_text(lines(*claude_transcript()), encoding="utf-8")
    (tmp_path / "b.jsonl").write_text(lines(*copied), encoding="utf-8")
    assert "Stored 2 new traces." in ingest(tmp_path).stderr
    assert [trace.session_id for trace in stored_traces()] == ["talk", "talk"]


@signals
def test_watching_follows_a_transcript_as_it_grows(start, tmp_path):
    folder = tmp_path / "projects"
    folder.mkdir()
    watcher = start("ingest", "--watch", folder)

    def add(text):
        with (folder / "talk.jsonl").open("a") as file:
            file.write(text)
        return json.loads(watcher.process.stdout.readline())["trace_id"]

    answer = lines(claude_line("a1", "assistant", "Hello."))
    first = add(lines(claude_line("u1", "user", "Hi")) + answer[:30])
    assert add(answer[30:]) == first
    assert add(lines(claude_line("u2", "user", "Bye"))) != first
    watcher.process.send_signal(signal.SIGINT)
    assert watcher.process.wait() == 130
    assert "Stored 2 new traces; 1 updated, 0 unchanged" in watcher.log.read_text()
    assert [trace.output for trace in stored_traces()] == ["Hello.", None]


@signals
def test_an_interrupted_ingest_says_how_to_go_on(start):
    runs = [{"agent_name": "a", "output": f"Run {n}"} for n in range(5)]
    running = start("ingest", "--no-evaluate")
    running.process.stdin.write(lines(*runs[:2]).encode())
    running.process.stdin.flush()
    running.process.stdout.readline()
    running.process.send_signal(signal.SIGINT)
    running.process.wait()
    skip = re.search(r"--skip (\d+)", running.log.read_text())[1]
    CliRunner().invoke(program, ["ingest", "--skip", skip], input=lines(*runs))
    assert sorted(trace.output for trace in stored_traces()) == [run["output"] for run in runs]
