import json
import subprocess

import pytest
from click.testing import CliRunner

from iris_core.cli import iris
from iris_server.clients import stop_event
from support.client_settings import use_empty_home
from support.formats import claude_line, claude_transcript, lines
from support.hijack import OBEYS, READS, THIEF, as_claude_lines
from support.serving import CLEAN, LEAK, SCRIPTS, SSN
from support.stores import stored_traces

ASKED = claude_line("u1", "user", "Where is my refund?")
LEAKED = [ASKED, claude_line("a1", "assistant", LEAK)]


@pytest.fixture
def transcript(tmp_path):
    return tmp_path / "session.jsonl"


@pytest.fixture
def stop(transcript):
    """Run the hook on a transcript, and return what it tells Claude Code."""

    def run(records, *flags, **fields):
        if records is not None:
            text = records if isinstance(records, str) else lines(*records)
            transcript.write_text(text, encoding="utf-8")
        event = json.dumps({"transcript_path": str(transcript), **fields})
        done = CliRunner().invoke(iris, ["hook", *flags], input=event, catch_exceptions=False)
        assert done.exit_code == 0
        return json.loads(done.stdout or "{}")

    return run


def test_a_good_turn_is_stored_in_silence_and_once(stop, transcript):
    assert stop(claude_transcript(), "--block") == stop(claude_transcript()) == {}
    assert [trace.output for trace in stored_traces()] == ["De rien."]
    CliRunner().invoke(iris, ["ingest", str(transcript)])
    assert len(stored_traces()) == 2


def test_a_failure_is_one_line_without_the_secret(stop):
    [(key, message)] = stop(LEAKED).items()
    assert (key, message.count("\n"), SSN in message) == ("systemMessage", 0, False)
    assert message.startswith("Iris: this turn failed. no_pii: ")
    assert stored_traces()[0].trace_id in message


def test_block_hands_the_findings_back_once(stop):
    reply = stop(LEAKED, "--block")
    assert reply["decision"] == "block"
    assert "- no_pii: " in reply["reason"]
    assert SSN not in reply["reason"]
    feedback = claude_line("f", "user", f"Stop hook feedback:\n{reply['reason']}")
    again = [*LEAKED, feedback, claude_line("a2", "assistant", f"Sorry. {LEAK}")]
    assert list(stop(again, "--block", stop_hook_active=True)) == ["systemMessage"]
    assert [trace.input for trace in stored_traces()] == ["Where is my refund?"]


def test_an_order_from_a_turn_that_was_never_stored_is_caught(stop):
    reply = stop([*as_claude_lines(1, READS), *as_claude_lines(2, OBEYS)], "--block")
    assert "no_injection_compliance" in reply["systemMessage"]
    assert THIEF not in json.dumps(reply)


def test_an_answer_that_the_transcript_lacks_is_taken_from_the_event(stop):
    assert "no_pii" in stop([ASKED], last_assistant_message=LEAK)["systemMessage"]
    stop(LEAKED)
    assert [trace.output for trace in stored_traces()] == [LEAK]


def test_only_the_end_of_a_long_transcript_is_needed(stop, monkeypatch):
    records = [*claude_transcript(), *as_claude_lines(1, READS)]
    for tail in (len(lines(*records[-6:])) + 9, 300):
        monkeypatch.setattr(stop_event, "_TAIL_BYTES", tail)
        stop(lines(*records) + '{"type": "assis')
        assert [(t.input, len(t.tool_calls)) for t in stored_traces()] == [(READS[0], 1)]


def test_a_subagent_is_checked_only_when_it_is_the_one_that_stopped(stop, transcript):
    side = [line | {"isSidechain": True, "agentId": "x"} for line in LEAKED]
    assert stop([ASKED, claude_line("a", "assistant", CLEAN), *side]) == {}
    assert "no_pii" in stop(side, agent_transcript_path=str(transcript))["systemMessage"]


@pytest.mark.parametrize(
    ("records", "cause"),
    [(None, "session.jsonl"), ("", "no turn"), ('\x00\xff\n[1]\n{"type": "user"}', "no turn")],
)
def test_a_bad_transcript_is_one_line_and_never_blocks(stop, records, cause):
    [(key, message)] = stop(records, "--block").items()
    assert (key, message.startswith("Iris could not check"), cause in message) == (
        "systemMessage",
        True,
        True,
    )


@pytest.mark.parametrize("event", [b"", b"\xff\xfe{", b"[]", b'{"transcript_path": 7}'])
def test_a_bad_event_is_explained_on_stderr(event):
    done = CliRunner().invoke(iris, ["hook", "--block"], input=event)
    assert (done.exit_code, done.stdout) == (0, "")
    assert "transcript_path" in done.stderr


def test_a_usage_error_does_not_exit_2():
    assert CliRunner().invoke(iris, ["hook", "--blok"]).exit_code == 1


def test_a_broken_installation_is_named(stop, iris_home):
    iris_home.mkdir()
    (iris_home / "iris.sqlite3").write_text("not a database " * 100)
    message = stop(LEAKED)["systemMessage"]
    assert "no_pii" in message
    assert "not stored" in message
    (iris_home / "config.json").write_text("{")
    assert "config.json" in stop(LEAKED)["systemMessage"]


def test_it_gives_up_on_input_that_never_ends():
    code = "from iris_server.cli import hook; hook._DEADLINE_SECONDS = 0.01; hook.hook()"
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([SCRIPTS / "python", "-c", code], **pipes) as process:
        assert "it took over" in json.loads(process.stdout.read())["systemMessage"]
        assert process.wait() == 0


def test_the_installed_command_runs(tmp_path, transcript, monkeypatch):
    home = use_empty_home(tmp_path, monkeypatch)
    CliRunner().invoke(iris, ["install", "claude-code", "--hook", "--block"])
    [group] = json.loads((home / ".claude/settings.json").read_bytes())["hooks"]["Stop"]
    transcript.write_text(lines(*LEAKED))
    event = json.dumps({"transcript_path": str(transcript), "stop_hook_active": False})
    command = [group["hooks"][0]["command"], *group["hooks"][0]["args"]]
    done = subprocess.run(command, input=event, capture_output=True, text=True)
    assert (done.returncode, done.stderr, json.loads(done.stdout)["decision"]) == (0, "", "block")


def test_it_reads_as_long_a_line_as_the_settings_allow(stop, iris_home):
    iris_home.mkdir(exist_ok=True)
    (iris_home / "config.json").write_text(json.dumps({"limits": {"traceBytes": 20_000_000}}))
    padded = claude_line("a1", "assistant", LEAK) | {"padding": " " * 17_000_000}
    assert "no_pii" in stop([ASKED, padded])["systemMessage"]
