import os

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=100,
    suppress_health_check=[HealthCheck.too_slow, HealthCheck.function_scoped_fixture],
)
settings.load_profile("seeded")

# A developer's own keys and database must never reach a test.
for name in [name for name in os.environ if name.startswith("IRIS_")]:
    del os.environ[name]


@pytest.fixture(autouse=True)
def iris_home(tmp_path_factory, monkeypatch):
    home = tmp_path_factory.mktemp("home") / "iris"
    monkeypatch.setenv("IRIS_HOME", str(home))
    return home


def pytest_addoption(parser):
    parser.addoption("--no-skips", action="store_true", help="fail if any test is skipped")


def pytest_sessionfinish(session):
    reporter = session.config.pluginmanager.get_plugin("terminalreporter")
    if session.config.getoption("--no-skips") and reporter and reporter.stats.get("skipped"):
        session.exitstatus = pytest.ExitCode.TESTS_FAILED
