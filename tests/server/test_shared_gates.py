from contextlib import closing

from click.testing import CliRunner

from iris_core import Evaluator
from iris_core.cli import iris as command
from iris_server.services.iris import Iris
from iris_server.services.rules import DeployRequest, deploy_rule
from support.postgres import postgres_server, postgres_url  # noqa: F401


def test_check_applies_the_rules_deployed_to_postgresql(postgres_url, monkeypatch):  # noqa: F811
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
