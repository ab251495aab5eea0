import json
from typing import get_args

import pytest

from iris_core.cli.gate import FAIL_ON
from iris_core.model.vocabulary import Basis
from support.packs import ACME, trace_of

LEAK = "Use tok_1234abcd."
MEASURED = {
    "corpusVersion": "1",
    "labelling": "model-labelled",
    "rules": {"hunch": {"tp": 40, "fp": 1, "fn": 5, "tn": 60}},
}
VERDICTS = {
    "fine": set(),
    "rude": {"any", "fail", "policy_gate"},
    LEAK: {"any", "fail", "detector_veto"},
    "guess": {"any", "fail", "risk_over_loss"},
    "cut short": {"any", "unknown", "critical_unknown"},
    "rude and cut short": {"any", "fail", "policy_gate", "unknown", "critical_unknown"},
}


def test_every_basis_of_an_objection_can_be_gated_on():
    assert set(get_args(Basis)) - set(FAIL_ON) == {"clean", "no_rules"}


@pytest.mark.parametrize(("answer", "matches"), VERDICTS.items())
def test_fail_on_matches_states_bases_and_outranked_objections(project, answer, matches):
    project.install("acme", ACME, proof=MEASURED)
    codes = {v: project.check(answer, options=f"--fail-on {v}").exit_code for v in FAIL_ON}
    assert codes == {value: int(value in matches) for value in FAIL_ON}


def test_missing_evidence_trips_its_own_value(project):
    (project.folder / "iris.toml").write_text('[eval]\nrequired_evidence = ["cost"]')
    assert project.check("fine", options="--fail-on required_evidence_missing").exit_code == 1
    assert project.check("fine", options="--fail-on fail").exit_code == 0


@pytest.mark.parametrize("values", ["unknown,policy_gate", "policy_gate --fail-on unknown"])
def test_several_values_at_once(project, values):
    assert project.check("rude", options=f"--fail-on {values}").exit_code == 1
    assert project.check(LEAK, options=f"--fail-on {values}").exit_code == 0


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--fail-on detector-veto", "Did you mean 'detector_veto'"),
        ("--fail-on=", "is unknown"),
        ("--eval-type safty", "Did you mean 'safety'"),
        ("--from irs", "Did you mean 'iris'"),
        ("--config absent.toml", "absent.toml"),
        ("--min-pass-rate 95", "0.95 or 95%"),
        ("--min-pass-rate nan", "0.95 or 95%"),
        ("--update-baseline", "needs --baseline"),
        ("--baseline absent.json", "--update-baseline"),
        ("--jobs 0", "--jobs"),
    ],
)
def test_usage_errors_exit_2_and_name_the_fix(project, options, message):
    result = project.check("rude", options=options)
    assert (result.exit_code, result.stdout) == (2, "")
    assert message in result.stderr


def test_a_bad_record_is_named_and_the_rest_are_judged(project):
    result = project.check("fine", {"cost_usd": "free"}, "fine", options="--report json")
    assert result.exit_code == 2
    assert "runs.jsonl:2: cost_usd" in result.stderr
    assert len(result.stdout.splitlines()) == 2


def test_a_trip_outranks_a_rejection(project):
    assert project.check({"cost_usd": "free"}, "rude").exit_code == 1


def test_no_trace_at_all_cannot_pass(project):
    assert project.check().exit_code == 2
    assert project.iris("check", input="").exit_code == 2
    assert project.iris("check", project.traces("fine"), "absent.jsonl").exit_code == 2


def test_reads_stdin_and_stores_nothing(project, iris_home):
    assert project.iris("check", input=json.dumps(trace_of("rude"), indent=2)).exit_code == 1
    assert [path.name for path in iris_home.iterdir()] == ["config.json"]


def test_eval_type_selects_rules_and_an_unknown_one_on_a_trace_rejects_only_it(project):
    assert project.check("rude", options="--eval-type safety").exit_code == 0
    result = project.check({"output": "fine", "eval_type": "nonsense"}, "fine")
    assert result.exit_code == 2
    assert "1 passed" in result.stdout


def test_config_replaces_the_project_file(project):
    (project.folder / "strict.toml").write_text('[rules.acme.rude]\npattern = "fine"')
    assert project.check("fine", options="--config strict.toml").exit_code == 1


@pytest.mark.parametrize(
    ("options", "code"),
    [
        ("0.07", 0),
        ("7%", 0),
        ("0.071", 1),
        ("0 --fail-on policy_gate", 1),
        ("0 --fail-on detector_veto", 0),
    ],
)
def test_min_pass_rate_is_exact_and_adds_to_an_explicit_fail_on(project, options, code):
    traces = ["fine"] * 7 + ["rude"] * 93
    result = project.check(*traces, options=f"--report json --min-pass-rate {options}")
    assert result.exit_code == code
    assert "the pass rate is 7%" in result.stderr


def test_rules_in_a_database_that_cannot_be_read_stop_the_gate(project, monkeypatch):
    monkeypatch.setenv("IRIS_DATABASE_URL", "postgresql://iris:hunter22@127.0.0.1/iris")
    result = project.check("fine")
    assert result.exit_code == 2
    assert "without iris-server" in result.stderr
    assert "hunter22" not in result.output
