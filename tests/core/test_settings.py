import json

import pytest

from iris_core import Evaluator, Kind
from iris_core.errors import SettingsError
from iris_core.settings.settings import Settings, load_settings
from support.rules import evaluator_of, judged, plugins_of, scripted

BUDGET = scripted("budget", Kind.POLICY, threshold="limit")


@pytest.fixture
def project(tmp_path, monkeypatch, iris_home):
    iris_home.mkdir()
    (tmp_path / "src").mkdir()
    monkeypatch.chdir(tmp_path / "src")
    return tmp_path


def test_the_project_file_outranks_the_home_key_by_key(project, iris_home):
    home = {"eval": {"falsePassCost": 2, "defaultsGate": True}, "transport": {"port": 1}}
    (iris_home / "config.json").write_text(json.dumps(home))
    (project / "iris.toml").write_text("[eval]\nfalse_pass_cost = 5\n")
    chosen = load_settings().eval
    assert (chosen.false_pass_cost, chosen.defaults_gate) == (5, True)


def test_pyproject_counts_only_with_its_table(project):
    (project / "pyproject.toml").write_text("[tool.iris.eval]\nprior = 0.4\n")
    (project / "src" / "pyproject.toml").write_text("[project\n")
    assert load_settings().eval.prior == 0.4


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_config_saved_on_windows_reads_the_same(project, iris_home, encoding):
    (iris_home / "config.json").write_text('{\r\n"eval": {"prior": 0.3}}\r\n', encoding=encoding)
    assert load_settings().eval.prior == 0.3


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"[eval]\nfalsePasCost = 2", "Did you mean 'falsePassCost'"),
        (b'[storage]\npath = "/elsewhere"', "storage: unknown key"),
        (b"[limits]\nsteps = 5", "limits: unknown key"),
        (b"[eval", "not valid TOML.*"),
        (b'[eval]\ncomposer = "legacy"', "eval.composer"),
        (b"tool = 1", "tool: unknown key"),
    ],
)
def test_a_fault_in_the_project_file_is_named(project, content, message):
    (project / "iris.toml").write_bytes(content)
    with pytest.raises(SettingsError, match=f"iris.toml: .*{message}"):
        load_settings()


def test_a_mistyped_section_or_absent_file_is_named(project, iris_home):
    (iris_home / "config.json").write_text('{"storge": {}}')
    with pytest.raises(SettingsError, match="Did you mean 'storage'"):
        load_settings()
    with pytest.raises(SettingsError, match=r"other\.json: No such file"):
        load_settings(project / "other.json")


def test_the_typescript_keys_reach_their_rule():
    evaluator = evaluator_of(BUDGET, eval={"ruleThresholds": {"limit": 7}})
    assert evaluator.ruleset.by_name["budget"].rule.limit == 7
    assert judged(evaluator, "budget").verdict.basis == "policy_gate"


@pytest.mark.parametrize(
    "rules", [{"acme.budget": {"limit": 7}}, {"acme": {"budget": {"limit": 7}}}]
)
def test_a_strangers_rule_takes_settings_under_its_pack(rules):
    evaluator = Evaluator(Settings(rules=rules), plugins=plugins_of(BUDGET, distribution="acme"))
    assert evaluator.ruleset.by_name["acme.budget"].rule.limit == 7


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"rules": {"no_pi": {}}}, "Did you mean 'no_pii'"),
        ({"rules": {"max_steps": {"max_step": 1}}}, "Did you mean 'max_steps'"),
        ({"rules": {"max_steps": {"max_steps": "many"}}}, r"rules\.max_steps\.max_steps"),
        ({"eval": {"criticalRules": ["no_tool_lop"]}}, "Did you mean 'no_tool_loop'"),
        ({"eval": {"ruleThresholds": {"cost_treshold": 1}}}, "Did you mean 'cost_threshold'"),
        ({"eval": {"criticalRules": ["no_pii"], "advisoryRules": ["no_pii"]}}, "one list"),
        ({"custom_rules": [{"name": "x", "type": "max_length"}]}, "x: config: max_length"),
        (
            {"custom_rules": [{"name": "no_pii", "type": "json_schema"}]},
            "no_pii belongs to a pack",
        ),
    ],
)
def test_a_slip_stops_with_the_nearest_valid_name(settings, message):
    with pytest.raises(SettingsError, match=message):
        Evaluator(Settings.model_validate(settings))


@pytest.mark.parametrize(
    ("settings", "state"),
    [
        ({"rules": {"other.rule": {"limit": 1}}}, "pass"),
        ({"eval": {"ruleThresholds": {"min_sentences": 1}}}, "pass"),
        ({"eval": {"criticalRules": ["other.rule"]}}, "unknown"),
        ({"eval": {"ruleThresholds": {"cost_threshold": 1}}}, "unknown"),
        ({"eval": {"plugins": [{"path": "rule.js"}]}}, "unknown"),
    ],
)
def test_settings_for_an_absent_pack_warn_unless_they_asked_for_a_gate(settings, state):
    evaluation = judged(evaluator_of(BUDGET, **settings), "fine")
    assert evaluation.verdict.state == state
    assert len(evaluation.interpretations) == 1


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-be", "cp1252"])
def test_files_that_notepad_saved_load(iris_home, tmp_path, encoding):
    mark = "\ufeff" if encoding == "utf-16-be" else ""
    iris_home.mkdir(exist_ok=True)
    home = (
        '{"pricing": {"asOf": "März"},\r\n"eval": {"priorMode": "per-output", "composer": "risk"}}'
    )
    (iris_home / "config.json").write_bytes(f"{mark}{home}".encode(encoding))
    (tmp_path / "iris.toml").write_bytes(f"{mark}# Café\r\n[eval]\r\nprior = 0.1".encode(encoding))
    settings = load_settings(folder=tmp_path)
    assert (settings.pricing.as_of, settings.eval.prior) == ("März", 0.1)


def test_letter_case_in_a_choice_does_not_matter():
    written = {
        "eval": {
            "on_critical_skipped": "FAIL",
            "required_evidence": ["Input"],
            "disabled_rules": ["No_PII"],
        },
        "custom_rules": [
            {"name": "a", "type": "LLM_Judge", "severity": "High", "config": {"template": "Safety"}}
        ],
    }
    ruleset = Evaluator(Settings.model_validate(written)).ruleset
    assert (ruleset.settings.on_critical_skipped, ruleset.by_name["a"].role) == ("fail", "gate")
    assert "no_pii" not in ruleset.by_name
