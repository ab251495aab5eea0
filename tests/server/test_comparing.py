# ruff: noqa: F811  (fixtures are imported)
"""Runs that share only some of their cases, and critical failures."""

import pytest
from click.testing import CliRunner

from iris_core.cli import iris as command
from iris_server.services.comparing import compare_runs
from support.postgres import postgres_server, postgres_url  # noqa: F401
from support.stores import LEAK, iris, log  # noqa: F401

UNKNOWN = {"output": None}  # No pass, and no critical failure either.


def cases(run, names, **fields):
    return [{"run": run, "case_key": f"case{name}", **fields} for name in names]


def gate(before="old", after="new"):
    return CliRunner().invoke(command, ["compare", before, after, "--fail-on", "worse"])


@pytest.mark.parametrize("fault", [{"output": LEAK}, UNKNOWN])
def test_new_failing_cases_make_a_run_worse_and_are_named(iris, fault):
    for run in ("old", "new"):
        log(iris, *cases(run, range(36)), *cases(run, range(36, 40), **UNKNOWN))
    log(iris, *cases("new", range(40, 60), **fault))
    result = gate()
    assert result.exit_code == 1
    assert result.stdout.startswith("Worse: 36 of 40 passed before, and 36 of 60 after.")
    assert "-30.0 points" in result.stdout and "+0.0" not in result.stdout
    assert "Only after: 0 of 20 passed" in result.stdout and "  case59  " in result.stdout


def test_shared_cases_that_recover_do_not_hide_the_fall_of_the_whole_run(iris):
    log(iris, *cases("old", range(8), **UNKNOWN), *cases("old", range(8, 40)))
    log(iris, *cases("new", range(12)), *cases("new", range(100, 128), **UNKNOWN))
    log(iris, *cases("mixed", range(12)), *cases("mixed", range(100, 104), **UNKNOWN))
    fallen = compare_runs(iris, "old", "new")
    assert (fallen.call, fallen.paired.c, len(fallen.new_failures)) == ("worse", 8, 28)
    assert fallen.unshared.whole_run.delta == pytest.approx(-0.5)
    assert compare_runs(iris, "old", "mixed").call == "undetermined"


def test_one_more_critical_failure_fails_the_gate_and_a_known_one_does_not(iris):
    log(iris, *cases("old", "a"), *cases("old", "b", output=LEAK))
    log(iris, *cases("new", "ab", output=LEAK), *cases("part", "a", output=LEAK))
    log(iris, *cases("same", "a"), *cases("same", "bbb", output=LEAK))
    log(iris, *cases("mild", "a", **UNKNOWN), *cases("mild", "b", output=LEAK))
    assert [gate(after=run).exit_code for run in ("new", "part", "same", "mild")] == [1, 1, 0, 0]
    assert "critical failure: 1 before and 2 after" in gate().stdout
