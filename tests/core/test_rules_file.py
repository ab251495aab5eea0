import json
import os
from concurrent.futures import ThreadPoolExecutor

import pytest

from iris_core import Evaluator
from iris_core.rules.custom.file import RulesFile, RulesFileError
from support.rules import judged, plugins_of, scripted


def entry(name="short", **changes):
    definition = {"name": name, "type": "max_length", "config": {"max_length": 5}}
    return {
        "id": f"rule-{name}",
        "name": name,
        "description": "",
        "evalType": "custom",
        "severity": "high",
        "enabled": True,
        "version": 1,
        "definition": definition,
        "createdAt": "2026-01-05T09:00:00.000Z",
        "updatedAt": "2026-01-05T09:00:00.000Z",
        **changes,
    }


@pytest.fixture
def file(tmp_path):
    return RulesFile.in_home(tmp_path)


@pytest.fixture
def evaluator(file):
    return Evaluator(plugins=plugins_of(scripted("builtin")), deployed=file.read)


def write(file, *entries, encoding="utf-8"):
    file.path.write_text(json.dumps({"version": 1, "rules": entries}), encoding=encoding)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_hand_edit_takes_effect_at_once(file, evaluator, encoding):
    assert judged(evaluator, "far too long").passed
    write(file, entry(), encoding=encoding)
    evaluation = judged(evaluator, "far too long")
    assert (evaluation.verdict.by, evaluation.rule_results[-1].rule_id) == (["short"], "rule-short")
    write(file, entry(enabled=False))
    assert judged(evaluator, "far too long").passed


def test_a_deployed_rule_runs_for_its_own_eval_type(file, evaluator):
    write(file, entry())
    assert judged(evaluator, "far too long", eval_type="test").passed
    assert not judged(evaluator, "far too long", eval_type="custom").passed


def test_a_typo_is_named_stops_the_gate_and_survives_the_next_write(file, evaluator):
    write(file, entry("fine"), entry("typo", severity="hgih"))
    evaluation = judged(evaluator, "ok")
    assert evaluation.verdict.state == "unknown"
    assert "rules[1] (typo) cannot run: severity" in evaluation.verdict.reason
    assert [rule.name for rule in evaluation.coverage.dormant] == ["typo"]
    with file.editing() as entries:
        entries.append(entry("next"))
    assert json.loads(file.path.read_bytes())["rules"][1] == entry("typo", severity="hgih")


def test_a_broken_rule_that_could_not_gate_only_warns(file, evaluator):
    write(file, entry(severity="low", definition={}))
    evaluation = judged(evaluator, "ok")
    assert evaluation.passed
    assert "cannot run" in evaluation.interpretations[0].text


def test_an_unreadable_file_is_placed_and_never_overwritten(file, evaluator):
    file.path.write_text('{"version": 1,\n "rules": [,]}')
    assert "line 2 column 12" in judged(evaluator, "ok").verdict.reason
    with pytest.raises(RulesFileError), file.editing():
        pass
    assert file.path.read_text() == '{"version": 1,\n "rules": [,]}'


def test_writers_take_turns_and_keep_the_file_private(file):
    def deploy(number):
        with RulesFile(file.path).editing() as entries:
            entries.append(entry(f"r{number}"))

    with ThreadPoolExecutor(6) as pool:
        list(pool.map(deploy, range(6)))
    assert len(file.read().rules) == 6
    assert os.name == "nt" or file.path.stat().st_mode & 0o077 == 0


@pytest.mark.parametrize("content", [b"", b"\n"])
def test_an_emptied_file_stops_the_gate_and_is_not_written_over(file, evaluator, content):
    file.path.write_bytes(content)
    verdict = judged(evaluator, "ok").verdict
    assert (verdict.state, "is empty" in verdict.reason) == ("unknown", True)
    with pytest.raises(RulesFileError), file.editing():
        pass
    file.path.unlink()
    assert judged(evaluator, "ok").passed
