import json
from xml.etree import ElementTree

AWKWARD = "rude ]]> <b>&amp; \x00\x1b\uffff é 100%0A\u2028\n::error::forged"


def test_json_is_one_whole_evaluation_a_line_in_order(project):
    lines = project.check("fine", AWKWARD, "cut short", options="--report json").stdout.splitlines()
    evaluations = [json.loads(line) for line in lines]
    assert [e["verdict"]["state"] for e in evaluations] == ["pass", "fail", "unknown"]
    assert evaluations[1]["rule_results"][1]["evidence"][0]["pointer"] == "/output"


def test_junit_counts_cases_failures_and_rejections(project):
    traces = ["fine", {"case_key": '"<x>"', "output": AWKWARD}, b"{]"]
    root = ElementTree.fromstring(project.check(*traces, options="--report junit").stdout_bytes)
    [suite] = root
    assert [suite.get(name) for name in ("tests", "failures", "errors")] == ["3", "1", "1"]
    assert [[child.tag for child in case] for case in suite] == [[], ["failure"], ["error"]]
    assert suite[1].get("name") == '"<x>" (runs.jsonl:2)'
    assert "rude ]]> <b>&amp; \\x00\\x1b\\uffff é" in suite[1][0].text


def test_junit_fails_only_what_the_gate_fails(project):
    result = project.check("rude", options="--report junit --fail-on detector_veto")
    assert ElementTree.fromstring(result.stdout_bytes).get("failures") == "0"


def test_junit_of_no_trace_is_not_green(project):
    root = ElementTree.fromstring(project.check(options="--report junit").stdout_bytes)
    assert root.get("errors") == "1"


def test_github_annotates_each_failure_on_one_line(project):
    file = project.traces("fine", f"<<{AWKWARD}>>", b"{]", name="a,b.jsonl")
    lines = project.iris("check", file, "--report", "github").stdout.splitlines()
    commands = [line.split("::")[1] for line in lines if line.lstrip().startswith("::")]
    assert commands == [
        "error title=Iris%3A acme.rude,file=a%2Cb.jsonl,line=2",
        "error title=Iris%3A rejected record,file=a%2Cb.jsonl,line=3",
        "error title=Iris",
    ]
    assert "100%250A" in lines[0]


def test_github_only_warns_of_what_does_not_trip_the_gate(project):
    result = project.check("rude", options="--report github --fail-on unknown")
    assert result.stdout.startswith("::warning ")
    assert "::error" not in result.stdout


def test_github_appends_a_bounded_summary_in_which_text_stays_text(project, monkeypatch):
    summary = project.folder / "summary.md"
    summary.write_text("Earlier step\n")
    monkeypatch.setenv("GITHUB_STEP_SUMMARY", str(summary))
    project.check(*["rude </pre><img src=x> 100%0A"] * 30, options="--report github")
    page = summary.read_text()
    assert page.startswith("Earlier step\n## Iris")
    assert "<td>acme.rude</td><td>30</td>" in page
    assert page.count("rude &lt;/pre&gt;&lt;img src=x&gt; 100%0A") == 25
    assert "The log shows 5 more." in page
