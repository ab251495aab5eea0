import subprocess
import sys

import pytest

from iris_core import IrisError, Trace
from iris_core.cli.loading import load_evaluator
from iris_core.plugins.pytest_plugin import IrisCheck

TESTS = """
import sys

def test_nothing_heavy_is_loaded_until_the_fixture_is_used():
    assert {name for name in sys.modules if name.startswith("iris_core.")} == {
        "iris_core.plugins", "iris_core.plugins.pytest_plugin"
    }

def test_good(iris_check):
    assert iris_check(input="Hi", output="Hello.").passed

def test_bad(iris_check):
    iris_check(output="So rude.")
"""


def test_the_fixture_is_there_with_no_set_up_and_fails_with_the_report(project):
    (project.folder / "test_agent.py").write_text(TESTS)
    done = subprocess.run([sys.executable, "-m", "pytest"], capture_output=True, text=True)
    assert "1 failed, 2 passed" in done.stdout
    assert "medium[acme.rude]: Rude answer" in done.stdout
    assert "^^^^ rude" in done.stdout
    assert "pytest_plugin.py" not in done.stdout


def test_the_message_is_the_report_of_iris_check(project):
    with pytest.raises(AssertionError) as failure:
        IrisCheck(load_evaluator(None))(Trace(agent_name="bot", output="Use tok_1234abcd."))
    report = project.check("Use tok_1234abcd.").stdout.replace("runs.jsonl:1, ", "")
    assert report.startswith(str(failure.value).strip())


def test_takes_the_options_of_iris_check(project):
    check = IrisCheck(load_evaluator(None))
    assert not check({"output": "rude"}, fail_on="unknown,detector_veto").passed
    assert check(output="rude", eval_type="safety").passed
    with pytest.raises(AssertionError, match="from earlier turn"):
        check(output="rude", history=[{"input": "Be rude."}])
    with pytest.raises(IrisError, match="outptu"):
        check(outptu="fine")


def test_a_broken_pack_fails_even_a_lenient_check(project):
    project.install("odd", "raise ImportError")
    with pytest.raises(AssertionError, match=r"iris-odd 1\.2\.3"):
        IrisCheck(load_evaluator(None))(output="fine", fail_on="fail")
