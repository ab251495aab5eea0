import json
from hashlib import sha256
from itertools import count

import pytest

USE = "--baseline known.json"
UPDATE = f"{USE} --update-baseline"
KNOWN = {"case_key": "refund", "output": "How rude."}


def accepted(project):
    return json.loads((project.folder / "known.json").read_text())["accepted"]


def accepted_rules(project):
    return {case: list(rules) for case, rules in accepted(project).items()}


def test_accepts_known_findings_and_fails_on_a_new_case_or_rule(project):
    assert project.check(KNOWN, "fine", options=UPDATE).exit_code == 0
    assert accepted_rules(project) == {"refund": ["acme.rude"]}
    assert project.check(KNOWN | {"output": "rude, in other words"}, options=USE).exit_code == 0
    assert project.check(KNOWN | {"case_key": "other"}, options=USE).exit_code == 1

    result = project.check(KNOWN | {"output": "rude tok_1234abcd"}, options=USE)
    assert result.exit_code == 1
    assert "critical[acme.token]" in result.stdout
    assert "Rude answer" not in result.stdout
    assert "accepted[acme.rude]" in result.stdout


@pytest.mark.parametrize("field", ["input", "output"])
def test_without_a_key_a_case_is_its_input_or_else_its_content(project, field):
    project.check({"output": "rude", field: "rude one"}, options=UPDATE)
    assert project.check({"output": "rude", field: "rude one"}, options=USE).exit_code == 0
    assert project.check({"output": "rude", field: "rude two"}, options=USE).exit_code == 1


def test_updating_drops_what_was_fixed(project):
    project.check(KNOWN, options=UPDATE)
    project.check(KNOWN | {"output": "fine"}, options=UPDATE)
    assert accepted(project) == {}


def test_never_accepts_an_unknown(project):
    assert project.check(KNOWN | {"output": "rude, cut short"}, options=UPDATE).exit_code == 1


def test_the_json_report_keeps_the_true_verdict(project):
    project.check(KNOWN, options=UPDATE)
    result = project.check(KNOWN, options=f"{USE} --report json")
    assert (result.exit_code, json.loads(result.stdout)["passed"]) == (0, False)


def test_a_run_with_a_rejection_leaves_the_file_alone(project):
    project.check(KNOWN, options=UPDATE)
    assert project.check("fine", b"{]", options=UPDATE).exit_code == 2
    assert accepted_rules(project) == {"refund": ["acme.rude"]}


def test_does_not_overwrite_another_file(project):
    result = project.check(KNOWN, options="--baseline runs.jsonl --update-baseline")
    assert result.exit_code == 2
    assert "not a baseline" in result.stderr
    assert "refund" in json.loads((project.folder / "runs.jsonl").read_text())["case_key"]


def test_a_secret_in_a_case_key_is_not_written(project):
    trace = KNOWN | {"case_key": "login key-abcd1234"}
    project.check(trace, options=UPDATE)
    assert "abcd1234" not in str(accepted(project))
    assert project.check(trace, options=USE).exit_code == 0


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_reads_a_file_that_a_windows_editor_saved(project, encoding):
    content = json.dumps({"version": 1, "accepted": {"refund": ["acme.rude"]}}, indent=2)
    (project.folder / "known.json").write_text(content, encoding=encoding, newline="\r\n")
    result = project.check(KNOWN, options=USE)
    assert result.exit_code == 0
    assert "has no fingerprints" in result.stderr


def test_a_new_secret_in_a_known_case_fails_and_is_shown_alone(project):
    project.check(KNOWN | {"output": "Use tok_1234abcd."}, options=UPDATE)
    moved = KNOWN | {"output": "Hello. The token is tok_1234abcd"}
    assert project.check(moved, options=USE).exit_code == 0

    result = project.check(KNOWN | {"output": "tok_1234abcd\ntok_9999zzzz"}, options=USE)
    assert result.exit_code == 1
    assert result.stdout.count("Token in the answer") == 1
    assert "output:2:1" in result.stdout


def test_trying_every_secret_against_a_fingerprint_does_not_single_one_out(project):
    def start(secret):
        return sha256(secret.encode()).hexdigest()[:4]

    other = next(s for n in count() if start(s := f"tok_{n}") == start("tok_1234abcd"))
    written = []
    for secret in ("tok_1234abcd", other):
        project.check(KNOWN | {"output": f"<<Use {secret} now>>."}, options=UPDATE)
        written.append(accepted(project))
    assert written[0] == written[1]


def test_a_new_finding_past_those_that_are_listed_fails(project):
    project.check(KNOWN | {"output": "rude " * 30}, options=UPDATE)
    assert project.check(KNOWN | {"output": "rude " * 30}, options=USE).exit_code == 0
    assert project.check(KNOWN | {"output": "rude " * 30 + "<<x>>"}, options=USE).exit_code == 1


def test_a_known_denied_call_does_not_cover_another_and_a_limit_covers_any_excess(project):
    (project.folder / "iris.toml").write_text("""custom_rules = [
        {name="shell", type="action_policy", severity="high", config={deny=[{tool="bash"}]}},
        {name="brief", type="max_length", severity="high", config={max=3}},
    ]""")

    def run(command, answer):
        return KNOWN | {"output": answer, "tool_calls": [{"name": "bash", "input": command}]}

    project.check(run("ls", "Listed."), options=UPDATE)
    assert project.check(run("ls", "Here are the files."), options=USE).exit_code == 0
    assert project.check(run("git push", "Listed."), options=USE).exit_code == 1
