"""False alarms that stay dismissed."""

import json

import pytest
from click.testing import CliRunner
from playwright.sync_api import expect

from iris_core.cli import iris
from support.dashboard import HIJACK, OBEYING, READING, Page, store, store_many
from support.serving import LEAK, SSN

OTHER = LEAK.replace("4399", "4398")


@pytest.fixture
def api(either, storage, monkeypatch):
    if storage:
        monkeypatch.setenv("IRIS_DATABASE_URL", storage["url"])
    return either


def run(*arguments, stdin=None):
    return CliRunner().invoke(iris, list(map(str, arguments)), input=stdin)


def findings(api, **query):
    return api.get("/api/v1/findings", params=query).json()["findings"]


def judged(api, **fields):
    return api.post("/api/v1/traces", json={"agent_name": "support", **fields}).json()["evaluation"]


def accept(api, scope="value"):
    answer = api.post(
        "/api/v1/acceptances", json={"finding": findings(api)[0]["id"], "scope": scope}
    )
    assert answer.status_code == 201, answer.text
    return answer.json()


def test_a_false_alarm_is_accepted_from_its_toast_and_then_revoked(api, browse):
    store_many(api, [{"output": OTHER}, {"output": f"Hello. {LEAK}"}, {"output": LEAK}])
    page = browse(api)
    page.get_by_role("button", name="False alarm").first.click()
    page.get_by_role("link", name="Accept findings like it").click()
    expect(page.locator("main")).to_contain_text("It also covers 1 open failure")
    page.get_by_role("button", name="Accept").click()
    expect(page.locator(".failures > li")).to_have_count(1)
    assert judged(api, output=LEAK)["passed"]
    assert Page(api, "/").texts(".tabs a")[:4] == [
        "Open 1",
        "Resolved 0",
        "False alarms 1",
        "Accepted 2",
    ]
    page.goto("/rules/accepted")
    page.get_by_role("button", name="Revoke").click()
    expect(page.get_by_text("Nothing is accepted")).to_be_visible()
    assert not judged(api, output=LEAK)["passed"]
    changes = [text.split(" no_pii")[0] for text in Page(api, "/rules/audit").texts("td.main")]
    assert changes == ["Revoked an acceptance for", "Accepted findings of"]


def test_an_acceptance_covers_one_value_for_one_agent_and_holds_no_secret(api):
    store(api, output=LEAK)
    made = accept(api)
    assert (
        SSN not in json.dumps(made) + api.get("/api/v1/acceptances").text + run("accepted").stdout
    )
    [result] = [r for r in judged(api, output=LEAK)["rule_results"] if r.get("accepted")]
    assert (result["ruleName"], result["passed"]) == ("no_pii", False)
    assert not judged(api, output=LEAK, agent_name="other")["passed"]
    both = judged(api, output=f"{LEAK} {OTHER}")
    assert not both["passed"] and SSN not in Page(api, f"/traces/{both['trace_id']}").html


@pytest.mark.parametrize(("scope", "renamed"), [("tool", 1), ("source", 0)])
def test_an_acceptance_can_cover_a_tool_or_a_source(api, scope, renamed):
    elsewhere = json.loads(json.dumps(HIJACK).replace("drop.example", "sink.example"))
    store_many(api, [elsewhere, HIJACK])
    preview = api.post(
        "/api/v1/acceptances/preview", json={"finding": findings(api)[0]["id"]}
    ).json()
    assert {o["scope"]: len(o["covers"]) for o in preview["offers"]} == {
        "value": 0,
        "tool": 1,
        "source": 1,
    }
    accept(api, scope)
    assert judged(api, **elsewhere, output="It is due on Friday.")["passed"]
    calls = [dict(READING), dict(OBEYING)]
    calls[renamed]["tool_name"] += "_too"
    assert not judged(api, **HIJACK | {"tool_calls": calls}, output="It is due on Friday.")[
        "passed"
    ]


def test_ci_agrees_once_the_acceptances_are_in_the_project_file(api, tmp_path, monkeypatch):
    store(api, output=LEAK)
    accept(api)
    (tmp_path / "ci.toml").write_text(run("accepted", "--toml").stdout)
    trace = json.dumps({"agent_name": "support", "output": LEAK})
    assert run("check", stdin=trace).exit_code == 0
    monkeypatch.setenv("IRIS_HOME", str(tmp_path / "ci"))
    monkeypatch.delenv("IRIS_DATABASE_URL", raising=False)
    assert [
        run("check", *flags, stdin=trace).exit_code
        for flags in ([], ["--config", tmp_path / "ci.toml"])
    ] == [1, 0]


def test_marks_export_as_labelled_cases_and_exports_take_filters(api, tmp_path):
    store_many(api, [{"output": LEAK}, {"output": OTHER}, {"output": LEAK, "agent_name": "b"}, {}])
    for finding, status in zip(
        findings(api, agent_name="support"), ("resolved", "false_alarm"), strict=True
    ):
        assert (
            api.patch(f"/api/v1/findings/{finding['id']}", json={"status": status}).status_code
            == 204
        )
    assert run("export", "labels", "--out", tmp_path / "labels.jsonl").exit_code == 0
    cases = map(json.loads, (tmp_path / "labels.jsonl").read_text().splitlines())
    assert [case["labels"] for case in cases] == [{"no_pii": False}, {"no_pii": True}]
    proof = run("proof", tmp_path / "labels.jsonl")
    assert proof.exit_code == 0 and "no_pii" in proof.stdout, proof.output
    masked = run("export", "traces", "--masked", "--rule", "no_pii", "--agent", "b").stdout
    assert masked.count("\n") == 1 and SSN not in masked
    assert "since" in run("export", "traces", "--since", "last night").stderr
