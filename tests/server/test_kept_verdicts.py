# ruff: noqa: F811  (fixtures are imported)
"""Masking, deleting and upgrading neither lose a verdict nor bring a trace back."""

import json
from contextlib import closing

import pytest
from click.testing import CliRunner

from iris_core.cli import iris as command
from iris_core.errors import IrisError
from iris_server.services import exporting
from iris_server.services.browsing import matching_traces
from iris_server.services.evaluating import evaluate_output
from iris_server.services.evaluations import list_evaluations
from iris_server.services.findings import find_findings
from iris_server.services.iris import Iris
from iris_server.services.recording import log_traces
from iris_server.services.traces import delete_trace, get_summary, get_traces
from iris_server.store.queries import EvaluationQuery, FindingQuery, TraceQuery
from support.formats import FILES, chat_exchange, lines, traces
from support.postgres import postgres_server, postgres_url  # noqa: F401
from support.stores import LEAK, SSN, iris, log, trace  # noqa: F401


def run(*arguments):
    return CliRunner().invoke(command, list(map(str, arguments)))


def again(iris, logged, output=None, **options):
    return evaluate_output(iris, trace(output=output), trace_id=logged.trace.trace_id, **options)


def test_a_redacted_leak_is_never_judged_into_a_pass(iris):
    iris.server = iris.server.replacing({"storage.redact": "critical_spans"})
    [leak], [unjudged] = log(iris, {"output": LEAK}), log(iris, {"output": LEAK}, evaluate=False)
    kept = again(iris, leak)
    assert (kept.id, kept.verdict.state) == (leak.evaluation.id, "fail")
    for logged, options in [(leak, {"eval_type": "safety"}), (unjudged, {})]:
        with pytest.raises(IrisError, match="cannot be judged again"):
            again(iris, logged, **options)
    assert again(iris, leak, "I cannot tell you that number.").passed
    [asked] = log(iris, {"input": f"My SSN is {SSN}. When does it ship?"})
    assert asked.trace.masked and again(iris, asked).id != asked.evaluation.id


def test_an_upgraded_pack_judges_a_known_trace_again(iris):
    [first], [same] = (log(iris, {"external_id": "t"}) for _ in range(2))
    with closing(Iris.load()) as upgraded:
        upgraded._plugins = plugins = type(iris.evaluator.plugins).installed(())
        for pack in plugins.packs:
            pack.version += ".1"
        [later] = log(upgraded, {"external_id": "t"})
    assert first.evaluation.id == same.evaluation.id != later.evaluation.id


def test_a_trace_counts_once_by_its_current_verdict(iris):
    for n in range(10):
        log(iris, {"external_id": "t", "latency_ms": n} | ({"output": LEAK} if n == 9 else {}))
    [good], [gone] = log(iris, {}), log(iris, {})
    again(iris, good, "It ships on Tuesday.")
    delete_trace(iris, gone.trace.trace_id)
    assert get_summary(iris).eval_pass_rate == 0.5
    listed = list_evaluations(iris, EvaluationQuery())
    assert listed.total == len(listed.results) == 3
    assert gone.evaluation.id not in json.dumps(list(exporting.evaluation_records(iris)))


@pytest.fixture(params=["jsonl", "csv"])
def export(request, tmp_path):
    """The masked export of three leaks, whose ids and sessions are secrets too."""
    people = [f"{name}@corp-mail.com" for name in ("ann", "bob", "eve")]
    with closing(Iris.load()) as iris:
        log(iris, *({"output": LEAK, "external_id": who, "session_id": who} for who in people), {})
        records = exporting.masked_records(iris, matching_traces(iris, TraceQuery()))
        if request.param == "csv":
            written = exporting.csv_lines(records, exporting.TRACE_COLUMNS)
        else:
            written = exporting.json_lines(records)
        (file := tmp_path / f"masked.{request.param}").write_text("".join(written))
    assert SSN not in file.read_text() and people[0] not in file.read_text()
    return file


def test_a_masked_export_never_replaces_its_original(export):
    before = run("export", "traces").stdout
    assert "Stored 0 new traces; 0 updated, 4 unchanged" in run("ingest", export).stderr
    assert run("export", "traces").stdout == before


def test_a_masked_export_keeps_its_traces_apart_and_their_verdicts(export, monkeypatch, tmp_path):
    monkeypatch.setenv("IRIS_HOME", str(tmp_path / "fresh"))
    assert "Stored 4 new traces. Verdicts: 1 pass, 3 fail" in run("ingest", export).stderr
    assert "4 unchanged. Verdicts: 1 pass, 3 fail" in run("ingest", export).stderr
    with closing(Iris.load()) as iris:
        failed = [hit.trace for hit in get_traces(iris, TraceQuery(verdict="fail")).traces]
        assert [finding.rule for finding in find_findings(iris, FindingQuery())] == ["no_pii"] * 3
    assert all(t.masked for t in failed) and len({t.session_id for t in failed}) == 3
    checked = run("check", export)
    assert checked.exit_code == 1 and "only the original can pass" in checked.stdout


def test_stored_counts_a_repeated_id_once(tmp_path):
    records = [{"agent_name": "a", "external_id": "t", "output": f"Try {n}."} for n in range(3)]
    (tmp_path / "same.jsonl").write_text(lines(*records))
    assert "Stored 1 new trace;" in run("ingest", tmp_path / "same.jsonl").stderr


@pytest.mark.parametrize("name", ["otlp", "messages", "claude-code"])
def test_a_deleted_trace_does_not_come_back(iris, tmp_path, name):
    (file := tmp_path / "log.jsonl").write_text(lines(*FILES[name]), encoding="utf-8")
    first, *others = (json.loads(line) for line in run("ingest", file).stdout.splitlines())
    run("export", "traces", "--out", tmp_path / "export.jsonl")
    delete_trace(iris, first["trace_id"])
    for source in (file, tmp_path / "export.jsonl"):
        assert "Left out 1 trace that you had deleted" in run("ingest", source).stderr
    assert get_traces(iris, TraceQuery()).total == len(others)


def test_a_turn_that_was_deleted_unfinished_stays_deleted(iris, tmp_path):
    request = chat_exchange()["request"]
    early = traces(tmp_path, request | {"messages": request["messages"][:3]})
    [logged] = log_traces(iris, early, source="cli")
    delete_trace(iris, logged.trace.trace_id)
    grown = log_traces(iris, traces(tmp_path, *FILES["messages"]), source="cli")
    assert grown[0].outcome == "deleted"


def test_judging_a_known_trace_by_one_category_keeps_its_failure(iris):
    leak = {"external_id": "t", "output": LEAK, "cost_usd": 0.01}
    log(iris, leak)
    assert log(iris, leak, eval_type="cost")[0].evaluation.passed
    assert get_traces(iris, TraceQuery(verdict="fail")).total == 1


def test_an_export_over_a_readable_file_becomes_private(tmp_path):
    (file := tmp_path / "old.jsonl").touch(mode=0o644)
    assert run("export", "traces", "--out", file).exit_code == 0
    assert file.stat().st_mode & 0o077 == 0
