# ruff: noqa: F811  (fixtures are imported)
import csv
import io
import json
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from iris_server.services.cases import compare_traces, get_case
from iris_server.services.comparing import compare_runs
from iris_server.services.iris import Iris
from iris_server.services.reevaluating import evaluate_runs
from iris_server.services.rules import DeployRequest, deploy_rule
from iris_server.services.runs import get_run, list_runs
from iris_server.services.traces import delete_trace, get_trace
from iris_server.typescript.importing import import_database
from support.postgres import postgres_server, postgres_url  # noqa: F401
from support.stores import LEAK, iris, log  # noqa: F401

OLD_DATABASE = """
PRAGMA journal_mode = WAL;
CREATE TABLE _iris_migrations (id, applied_at);
CREATE TABLE traces (trace_id, agent_name, output, tool_calls, timestamp, created_at, run_id);
CREATE TABLE spans (span_id, trace_id, name, kind, start_time, attributes);
CREATE TABLE eval_results (id, trace_id, eval_type, score, passed, rule_results, created_at);
INSERT INTO traces VALUES ('t1', 'a', 'Hi', '[{"tool_name": "db"}]', 'last night',
    '2026-01-05 09:00:00', 'r');
INSERT INTO spans VALUES ('s1', 't1', 'call', 'LLM', '2026-01-05T09:00:00Z', '{"k": 1}');
INSERT INTO eval_results VALUES
    ('e1', 't1', 'safety', 0, 0, '[{"rule": "no_pii", "passed": false}]', '2026-01-05 09:00:01'),
    ('e2', NULL, 'all', 1, 1, '[]', '2026-01-05 09:00:02');
"""


def run(*arguments, stdin=""):
    command = [sys.executable, "-m", "iris_core", *map(str, arguments)]
    return subprocess.run(command, input=stdin, capture_output=True, encoding="utf-8")


def cases(name, leaks, count=20, prefix="case"):
    return [
        {"run": name, "case_key": f"{prefix}{n}"} | ({"output": LEAK} if n < leaks else {})
        for n in range(count)
    ]


def test_runs_are_compared_case_by_case_where_they_share_cases(iris):
    log(iris, *cases("old", 0), *cases("new", 8), *cases("slip", 1), *cases("else", 12, 20, "x"))
    worse = compare_runs(iris, "old", "new")
    assert (worse.call, worse.paired.b, worse.paired.p_value) == ("worse", 8, pytest.approx(2**-7))
    assert ("no_pii", True) in [(change.rule, change.worse) for change in worse.regressions]
    assert compare_runs(iris, "new", "old").better
    slip = compare_runs(iris, "slip", "old")
    assert (slip.call, slip.smallest_detectable, len(slip.discordant)) == ("undetermined", 0.3, 1)
    unpaired = compare_runs(iris, "old", "else")
    assert (unpaired.method, unpaired.worse) == ("unpaired-newcombe", True)
    assert compare_runs(iris, "old", "none").to_wire()["difference"] is None
    assert len(compare_traces(iris, min_attempts=2).flaky_cases) == 8
    assert [get_case(iris, "case0", name).attempts for name in (None, "new")] == [3, 1]


def test_a_run_is_judged_again_into_another(iris):
    log(iris, *cases("old", 0, 8))
    definition = {"type": "max_length", "config": {"max_length": 3}}
    deploy_rule(iris, DeployRequest(name="short", severity="high", definition=definition))
    first, second = (evaluate_runs(iris, "old", label="Stricter") for _ in range(2))
    assert (first.evaluated, second.evaluated, second.already_current) == (8, 0, 8)
    new = get_run(iris, first.run).run
    assert (new.label, new.reevaluation_of, new.traces, new.passed) == ("Stricter", "old", 8, 0)
    assert (get_run(iris, "old").run.passed, list_runs(iris).count) == (8, 2)
    assert not compare_runs(iris, "old", first.run).comparable
    assert compare_runs(iris, "old", first.run, force=True).worse


def test_compare_gates_and_lists_the_flipped_cases():
    with closing(Iris.load()) as iris:
        log(iris, *cases("old", 0), *cases("new", 8))
    gated, mistyped = (
        run("compare", "old", name, "--fail-on", "worse") for name in ("new", "neww")
    )
    assert (gated.returncode, mistyped.returncode) == (1, 2)
    assert "case7  no_pii" in gated.stdout and "Did you mean 'new'" in mistyped.stderr


def test_ingest_stores_the_good_records_and_names_the_bad():
    records = [{"output": LEAK}, {"timestamp": "last night"}, {"eval_type": "nope"}, {}]
    lines = "".join(json.dumps({"agent_name": "a", **record}) + "\n" for record in records)
    plain, gated = run("ingest", stdin=lines), run("ingest", "--fail-on", "fail", stdin=lines)
    assert (plain.returncode, gated.returncode, len(plain.stdout.splitlines())) == (2, 1, 2)
    assert ":2: timestamp" in plain.stderr and ":3: eval_type" in plain.stderr
    assert json.loads(gated.stdout.splitlines()[0])["tripped"] == "fail"


@pytest.mark.parametrize("name", ["traces.jsonl", "traces.csv"])
def test_an_export_is_ingested_again_without_a_duplicate(tmp_path, name):
    sent = {"input": "=1+1", "output": "Café\nline two", "tool_calls": [{"name": "db"}]}
    with closing(Iris.load()) as iris:
        log(iris, sent)
    assert run("export", "traces", "--out", tmp_path / name).returncode == 0
    assert "0 updated, 1 unchanged" in run("ingest", tmp_path / name).stderr
    if name.endswith(".csv"):
        [row] = csv.DictReader(io.StringIO((tmp_path / name).read_text(encoding="utf-8")))
        assert row["input"] == "'=1+1"


def test_import_changes_nothing_and_can_be_repeated(iris, tmp_path):
    with closing(sqlite3.connect(file := tmp_path / "iris.db")) as old:
        old.executescript(OLD_DATABASE)
    content = file.read_bytes()
    first, second = import_database(iris, file), import_database(iris, file)
    assert (first.traces, first.evaluations, first.rejections) == (1, 2, [])
    assert (second.traces, second.evaluations, second.known) == (0, 0, 3)
    assert (file.read_bytes(), list(tmp_path.iterdir())) == (content, [file])
    detail = get_trace(iris, "t1")
    assert detail.trace.metadata == {"not_imported": {"timestamp": "last night"}}
    assert (detail.trace.spans[0].attributes, detail.evaluation.verdict.by) == (
        {"k": 1},
        ["no_pii"],
    )
    assert get_run(iris, "r").run.evaluated == 1
    delete_trace(iris, "t1")
    assert import_database(iris, file).traces == 0
    assert Iris.load(db_path=file).store.place == str(tmp_path / "iris.sqlite3")
