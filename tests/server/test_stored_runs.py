"""Runs of `iris test` in the database, and cases made from stored traces."""

import json

import pytest
import yaml
from click.testing import CliRunner

from iris_core.cli.app import iris as program
from support.serving import SSN
from support.stores import stored_traces

AGENT = "good = lambda text: f'Here is {text}.'\nbad = lambda text: 'No idea.'"
STRICTER = '[[custom_rules]]\nname = "brief"\ntype = "max_length"\nconfig = {max = 500}\n'


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "agent.py").write_text(AGENT)
    cases = [
        {"input": word, "expect": {"contains": word}} for word in "ab cd ef gh ij kl mn".split()
    ]
    (tmp_path / "suite.json").write_text(json.dumps(cases))

    def run(line, stdin=None):
        line = line.replace("test ", "test suite.json -j 1 --agent agent:")
        return CliRunner().invoke(program, line.split(), input=stdin, catch_exceptions=False)

    return run


def test_a_run_is_compared_under_todays_rules_replaced_and_deleted(run, tmp_path):
    assert run("test good --run main").exit_code == 0
    assert "Add --replace" in run("test bad --run main").stderr
    assert "Did you mean 'main'" in run("test bad --against mian").stderr

    (tmp_path / "iris.toml").write_text(STRICTER)
    done = run("test bad --run new --against main --min-pass-rate 0")
    assert (done.exit_code, "Worse" in done.stdout, "Forced" in done.stdout) == (1, True, False)
    assert "--rejudge" in run("compare main new").stderr
    assert run("compare main new --rejudge --fail-on worse").exit_code == 1

    assert run("test good --run new --replace --against main").exit_code == 0
    assert len(stored_traces()) == 14
    assert "and 7 traces" in run("runs --delete main").stdout
    assert [line.split()[:3] for line in run("runs").stdout.splitlines()[1:]] == [["new", "7", "7"]]


def test_a_file_read_twice_is_one_run(run, tmp_path):
    def write(*answers):
        lines = (json.dumps({"agent_name": "a", "output": answer}) for answer in answers)
        (tmp_path / "runs.jsonl").write_text("\n".join(lines))

    write("Same.", "Same.", "Other.")
    for _ in range(2):
        run("ingest --run a runs.jsonl")
    assert len(stored_traces()) == 3
    write("Same.", "New.")
    run("ingest --run a --replace runs.jsonl")
    assert sorted(trace.output for trace in stored_traces()) == ["New.", "Same."]


def test_the_runs_page_judges_again_and_deletes(run, tmp_path, serve):
    run("test good --run old")
    (tmp_path / "iris.toml").write_text(STRICTER)
    run("test bad --run new")
    api = serve()
    assert "Judge both by today" in api.get("/runs?before=old&after=new").text
    page = api.post("/runs/rejudge", data={"before": "old", "after": "new"}, follow_redirects=True)
    assert "Worse</h2>" in page.text
    assert "contains" in api.get("/rules/about?name=expected_answer").raise_for_status().text
    api.post("/runs/delete", data={"run": "new"})
    assert [r["runId"] for r in api.get("/api/v1/runs").json()["runs"]] == ["old"]


def test_a_failure_becomes_a_masked_case(run, tmp_path, api):
    calls = [{"name": "find", "arguments": {"ssn": SSN, "limit": 5}}]
    turn = {"agent_name": "a", "session_id": "s", "output": "Done."}
    api.post("/api/v1/traces", json={**turn, "input": "Hello"})
    sent = {**turn, "input": f"My SSN is {SSN}\x1b[2J", "tool_calls": calls}
    trace_id = api.post("/api/v1/traces", json=sent).json()["trace_id"]

    printed = run(f"save-case {trace_id}").stdout
    assert "\x1b" not in printed
    assert yaml.safe_load(printed) == [
        {
            "case_key": f"trace-{trace_id[:8]}",
            "turns": ["Hello", "My SSN is ***********\x1b[2J"],
            "expect": {"calls": [{"tool": "find", "args": {"limit": 5}}]},
        }
    ]
    assert f"/traces/{trace_id}/case" in api.get(f"/traces/{trace_id}").text
    assert SSN not in api.get(f"/traces/{trace_id}/case").text
    assert api.get(f"/traces/{trace_id}/case?download=1").text == f"cases:\n{printed}"

    suite = tmp_path / "mine.yaml"
    suite.write_text("# Mine\ncases:\n    - input: Hello")
    assert run(f"save-case {trace_id} --to mine.yaml").exit_code == 0
    written = suite.read_text()
    assert "same case_key" in run(f"save-case {trace_id} --to mine.yaml").stderr
    assert suite.read_text() == written
    assert written.startswith("# Mine")
    assert len(yaml.safe_load(written)["cases"]) == 2
