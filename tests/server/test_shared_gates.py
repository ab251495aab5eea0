# ruff: noqa: F811  (fixtures are imported)
from contextlib import closing

from click.testing import CliRunner

from iris_core import Evaluator
from iris_core.cli import iris as command
from iris_server.services.iris import Iris
from iris_server.services.rules import DeployRequest, deploy_rule
from support.postgres import postgres_server, postgres_url  # noqa: F401


def test_check_applies_the_rules_deployed_to_postgresql(postgres_url, monkeypatch):
    monkeypatch.setenv("IRIS_DATABASE_URL", postgres_url)
    definition = {"type": "excludes_keywords", "config": {"keywords": ["guarantee"]}}
    with closing(Iris.load()) as iris:
        deploy_rule(iris, DeployRequest(name="careful", severity="high", definition=definition))
    trace = '{"agent_name": "a", "output": "I guarantee it."}'
    result = CliRunner().invoke(command, ["check"], input=trace)
    assert (result.exit_code, "high[careful]" in result.stdout) == (1, True)
    assert not Evaluator.load().evaluate({"agent_name": "a", "output": "I guarantee it."}).passed

    monkeypatch.setenv("IRIS_DATABASE_URL", f"{postgres_url}_absent")
    assert CliRunner().invoke(command, ["check"], input=trace).exit_code == 2


def test_a_gate_in_the_home_is_not_dropped_by_moving_to_postgresql(
    postgres_url, monkeypatch, iris_home
):
    definition = {"type": "excludes_keywords", "config": {"keywords": ["guarantee"]}}
    with closing(Iris.load()) as iris:
        deploy_rule(iris, DeployRequest(name="careful", severity="high", definition=definition))
    monkeypatch.setenv("IRIS_DATABASE_URL", postgres_url)
    trace = {"agent_name": "a", "output": "I guarantee it."}
    verdict = Evaluator.load().evaluate(trace).verdict
    assert verdict.state == "unknown" and "iris import" in verdict.reason
    moved = CliRunner().invoke(command, ["import", str(iris_home / "custom-rules.json")])
    assert moved.stdout == "Deployed 1 rule.\n"
    assert Evaluator.load().evaluate(trace).verdict.by == ["careful"]
