"""What only a real process shows: pipes, signals, consoles and workers."""

import json
import os
import signal
import subprocess
import sys
from xml.etree import ElementTree

import pytest

from iris_core.cli import progress, workers
from support.packs import trace_of

NOISY = """
import atexit, os, sys
from iris_core import Rule, hookimpl

print("importing")
atexit.register(print, "leaving")

class Noisy(Rule, category="safety"):
    def check(self, subject):
        print("checking")
        sys.__stdout__.write("past the redirect")
        os.write(1, b"straight to the descriptor")
        return []

register_rules = hookimpl(lambda: [Noisy])
"""


def states(report):
    return [json.loads(line)["verdict"]["state"] for line in report.splitlines()]


def test_a_pack_that_prints_cannot_corrupt_a_report(project):
    project.install("noisy", NOISY)
    file = project.traces("fine", "rude")
    in_workers = project.run("check", file, "--report", "json", "--jobs", "2")
    assert states(in_workers.stdout) == ["pass", "fail"]
    alone = project.run("check", file, "--report", "junit")
    assert ElementTree.fromstring(alone.stdout).get("tests") == "2"
    assert b"straight to the descriptor" in alone.stderr


def test_workers_take_over_long_work_and_change_nothing(project, monkeypatch):
    turns = [{"session_id": f"s{n % 7}", "input": "rude", "output": "rude"} for n in range(150)]
    traces = [*turns, b"{]", *["fine", "tok_1234abcd"] * 150]
    alone = project.check(*traces, options="--jobs 1")
    monkeypatch.setattr(workers, "_SOLO_SECONDS", 0.01)
    monkeypatch.setattr(workers, "_cores", lambda: 2)
    batches, batched = [], workers._batches
    monkeypatch.setattr(workers, "_batches", lambda rest: batches.append(rest) or batched(rest))
    shared = project.check(*traces)
    assert batches
    assert (shared.exit_code, shared.stdout, shared.stderr) == (1, alone.stdout, alone.stderr)


def test_a_worker_that_dies_fails_the_run(project):
    dying = "import multiprocessing, os\nif multiprocessing.parent_process():\n    os._exit(1)\n"
    project.install("noisy", dying + NOISY)
    done = project.run("check", project.traces("fine"), "--jobs", "2")
    assert done.returncode == 2
    assert b"a worker process died" in done.stderr


def test_a_closed_pipe_ends_quietly_and_not_as_a_pass(project):
    with project.start("check", project.traces(*["fine"] * 500), "--report", "json") as process:
        process.stdout.readline()
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 141)


@pytest.mark.parametrize("jobs", ["1", "2"])
def test_ctrl_c_ends_without_a_traceback(project, jobs):
    arguments = ["check", project.traces(*["fine"] * 5000), "--report", "json", "--jobs", jobs]
    with project.start(*arguments, start_new_session=True, preexec_fn=heed_ctrl_c) as process:
        process.stdout.readline()
        os.killpg(process.pid, signal.SIGINT)  # as a terminal does, to the workers too
        _, stderr = process.communicate()
    assert (process.returncode, stderr.strip()) == (130, b"Interrupted.")


def heed_ctrl_c():
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # A shell's background jobs ignore it.


def test_a_console_that_is_not_utf_8_gets_a_report(project):
    done = project.run("check", project.traces("é 日本 rude"), env={"PYTHONIOENCODING": "cp1252"})
    assert done.returncode == 1
    assert "1 | é ?? rude" in done.stdout.decode("cp1252")


def test_progress_shows_on_a_terminal_only_and_is_cleared(capsys, monkeypatch):
    monkeypatch.setattr(progress, "_QUIET_SECONDS", -1)
    with progress.Progress("Checked") as bar:
        bar.advance()
    assert capsys.readouterr().err == ""
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    with progress.Progress("Checked") as bar:
        bar.advance(1200)
    *_, shown, _, blank, _ = capsys.readouterr().err.split("\r")
    assert shown.startswith("Checked 1,200 traces")
    assert blank == " " * len(shown)


def test_check_loads_no_server_library():
    done = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "iris_core", "check"],
        input=json.dumps(trace_of("Hello there. How can I help you with your order today?")),
        capture_output=True,
        text=True,
    )
    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert done.returncode == 0
    assert "pydantic" in loaded
    heavy = "mcp litestar sqlalchemy anthropic openai httpx jsonschema rich multiprocessing"
    assert loaded.isdisjoint(heavy.split())
