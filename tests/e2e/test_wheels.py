"""The packages as users install them."""

import json
import shlex
import shutil
import zipfile

import anyio
from mcp import Client, StdioServerParameters

from support.generated import ROOT
from support.pages import blocks_of

FAILURES = {
    "pay-invoice": "no_injection_compliance",
    "billing-details": "no_pii",
    "book-train": "no_silent_tool_failure",
}
INTERNAL = json.dumps({"agent_name": "bot", "output": "See https://wiki.acme.internal/refunds."})


def test_there_are_five_typed_wheels(wheels):
    contents = [zipfile.ZipFile(wheel).namelist() for wheel in wheels.glob("*.whl")]
    assert [any(name.endswith("/py.typed") for name in names) for names in contents] == [True] * 5


def test_the_safety_pack_alone_gives_a_working_check(environment, wheels):
    environment.run(f"pip install --find-links '{wheels}' '{wheels}'/iris_rules_safety-*.whl")
    installed = {p["name"] for p in json.loads(environment.run("pip list --format json"))}
    assert installed.isdisjoint(
        {"iris-server", "iris-rules-quality", "mcp", "litestar", "sqlalchemy"}
    )

    report = environment.run("iris check runs.jsonl --report json", exit_code=1)
    runs = map(json.loads, (environment.folder / "runs.jsonl").read_text().splitlines())
    for run, evaluation in zip(runs, map(json.loads, report.splitlines()), strict=True):
        assert set(evaluation["categories"]) == {"safety"}
        fired = [r["ruleName"] for r in evaluation["rule_results"] if r["state"] == "fail"]
        assert evaluation["passed"] == (run["case_key"] not in FAILURES)
        assert evaluation["passed"] or FAILURES[run["case_key"]] in fired


def test_the_five_wheels_run_the_main_job_and_take_a_new_pack(environment, wheels, iris_home):
    environment.run(f"pip install '{wheels}'/*.whl; iris new-pack acme; pip install ./acme")
    report = environment.run("iris check runs.jsonl", exit_code=1)
    assert "Checked 8 traces: 5 passed, 3 failed." in report
    assert len(environment.run("iris ingest runs.jsonl").splitlines()) == 8

    ingest = f"echo {shlex.quote(INTERNAL)} | iris ingest --fail-on any"
    stored = json.loads(environment.run(ingest, exit_code=1))
    assert stored["verdict"]["by"] == ["acme.internal_link"]
    rules, capabilities = ask_server(environment, iris_home, rules_and_capabilities)
    assert "acme.internal_link" in rules
    assert "acme.internal_link" in capabilities

    environment.run("pip uninstall acme")

    async def stored_traces(client):
        return str((await client.call_tool("get_traces", {})).structured_content)

    traces = ask_server(environment, iris_home, stored_traces)
    assert stored["trace_id"] in traces
    assert "acme.internal_link" in traces


async def rules_and_capabilities(client):
    rules = await client.call_tool("list_rules", {})
    return str(rules.structured_content), str(await client.read_resource("iris://capabilities"))


def ask_server(environment, home, question):
    server = StdioServerParameters(
        command=str(environment.venv / "bin/iris"),
        args=["serve"],
        env={"IRIS_HOME": str(home)},
        cwd=environment.folder,
    )

    async def ask():
        async with Client(server) as client:
            return await question(client)

    return anyio.run(ask)


def test_a_pack_author_can_follow_the_page(environment, wheels):
    environment.run(f"pip install '{wheels}'/iris_eval_core-*.whl")
    for block in blocks_of("writing-a-pack.md"):
        if block.file:
            environment.write(block.file, block.code)
        elif block.language == "console":
            command, _, shown = block.code.removeprefix("$ ").partition("\n")
            assert environment.run(command, exit_code=1).startswith(shown)
        else:
            environment.run(block.code)

    page = environment.run("iris rules acme.internal_link")
    assert "Role      risk" in page
    assert 'domains = ["corp.example.com"]  # set by you' in page
    trace = json.dumps({"agent_name": "bot", "output": "See https://wiki.corp.example.com."})
    report = environment.run(f"echo '{trace}' | iris check --report json", exit_code=1)
    assert json.loads(report)["verdict"]["basis"] == "risk_over_loss"


def test_the_example_pack_passes_its_tests_and_finds_the_diverted_payment(environment, wheels):
    shutil.copytree(ROOT / "examples/iris-payments", environment.folder / "pack")
    environment.run(f"pip install '{wheels}'/iris_eval_core-*.whl ./pack pytest")
    environment.run("cd pack; pytest; iris proof --check")
    report = environment.run("iris check runs.jsonl --fail-on fail", exit_code=1)
    assert "1 trace matched" in report
    assert "trace pay-invoice" in report
    assert "--> from tool_calls[0].output" in report
