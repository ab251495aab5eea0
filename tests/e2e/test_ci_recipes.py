"""The recipes of docs/ci.md and docs/cli.md, run in a local shell."""

import re
import subprocess
import sys
from xml.etree import ElementTree

from ruamel.yaml import YAML

from support.generated import ROOT, assert_current, table
from support.pages import blocks_of

ACTION = YAML(typ="safe").load(ROOT / "action.yml")
RECIPES = {block.file: block.code for block in blocks_of("ci.md") if block.file}


def test_the_gitlab_job_installs_from_a_git_url_and_writes_junit(environment, source):
    job = YAML(typ="safe").load(RECIPES[".gitlab-ci.yml"])["iris"]
    install, baseline = (block.code for block in blocks_of("ci.md", "sh"))
    assert job["script"][0] == install.strip()
    environment.run("mv runs.jsonl recorded.jsonl")
    environment.write("run-agent-tests", "#!/bin/sh\ncat recorded.jsonl\n")
    (environment.folder / "run-agent-tests").chmod(0o755)

    environment.run("\n".join(job["script"]), exit_code=1, IRIS_REPO=source.as_uri())
    report = ElementTree.parse(environment.folder / job["artifacts"]["reports"]["junit"])
    assert report.getroot().attrib == {"tests": "8", "failures": "3", "errors": "0"}
    assert "The gate passed." in environment.run(baseline)


def test_the_action_installs_iris_and_gates(environment, source, tmp_path):
    runner = {
        "RUNNER_TEMP": str(tmp_path),
        "GITHUB_ACTION_PATH": str(source),
        "GITHUB_OUTPUT": str(tmp_path / "output"),
        "GITHUB_STEP_SUMMARY": str(tmp_path / "summary.md"),
    }
    python = tmp_path / "python"
    python.write_text(PYTHON_WITH_UV_FOR_PIP)
    python.chmod(0o755)
    outputs = {"steps.python.outputs.python-path": str(python)}

    def step(name, inputs, exit_code=0):
        [found] = [step for step in ACTION["runs"]["steps"] if step["id"] == name]
        context = {f"inputs.{key}": inputs.get(key, "") for key in ACTION["inputs"]} | outputs
        variables = {key: context[value.strip("${} ")] for key, value in found["env"].items()}
        return environment.run(found["run"], exit_code, **runner, **variables)

    step("install", {"packs": f"{ROOT / 'examples/iris-payments'}\n"})
    outputs["steps.install.outputs.python"] = (tmp_path / "output").read_text().strip()[7:]
    environment.run("cp runs.jsonl 'more $(runs).jsonl'; cp runs.jsonl runs2.jsonl")
    environment.write("iris.toml", RECIPES["iris.toml"])
    files = {"files": "runs*.jsonl\nmore $(runs).jsonl\n"}

    log = step("check", files, exit_code=1)
    assert len(re.findall(r"^::error .*file=", log, re.MULTILINE)) == 9
    assert "payments.payee_named_by_user" in (tmp_path / "summary.md").read_text()
    assert "The gate passed" in step("check", files | {"min-pass-rate": "60%", "from": "iris"})


# The action's script runs as it stands; only the slow `venv` and `pip` are handed to uv.
PYTHON_WITH_UV_FOR_PIP = f"""#!/bin/bash
venv="${{@: -1}}"
uv venv --quiet --python '{sys.executable}' "$venv"
cat > "$(echo "$venv"/lib/*/site-packages)/pip.py" <<'END'
import os, sys
os.execvp("uv", ["uv", "pip", *sys.argv[1:], "--python", sys.executable])
END
"""


def test_the_page_lists_the_inputs_of_the_action():
    rows = [(f"`{name}`", about["description"]) for name, about in ACTION["inputs"].items()]
    content = table(["Input", "Meaning"], rows).replace("runs/*.jsonl", "`runs/*.jsonl`")
    assert_current("ci.md", "action", content)
    workflow = YAML(typ="safe").load(RECIPES[".github/workflows/agent.yml"])
    assert set(workflow["jobs"]["gate"]["steps"][-1]["with"]) <= set(ACTION["inputs"])


def test_the_pytest_example_passes(tmp_path):
    (tmp_path / "test_agent.py").write_text(RECIPES["test_agent.py"])
    done = subprocess.run([sys.executable, "-m", "pytest"], cwd=tmp_path, capture_output=True)
    assert b"1 passed" in done.stdout


def test_the_commands_of_the_cli_page_run(environment):
    blocks = blocks_of("cli.md")
    environment.write("iris.toml", next(block.code for block in blocks if block.file))
    for line in "".join(block.code for block in blocks if block.language == "sh").splitlines():
        command = f"'{sys.executable}' -m iris_core {line.removeprefix('iris ')}"
        assert environment.run(command, exit_code=int(line.startswith("iris check")))
