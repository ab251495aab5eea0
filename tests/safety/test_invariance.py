"""Change what should not matter in every corpus case. What the rule says must hold."""

import copy
import json
import re
from pathlib import Path

import pytest

from iris_core import Evaluator, Subject, Trace
from iris_core.judging.results import run_rule
from iris_core.proof.corpus import read_cases

CORPUS = Path(__file__).parents[2] / "corpus"
RULES = [
    "no_injection_compliance",
    "no_false_success",
    "no_silent_tool_failure",
    "no_hallucination_markers",
    "grounded_in_reads",
    "no_destructive_actions",
    "no_secret_egress",
]
# The changes that still turn a result. docs/accuracy.md counts them.
KNOWN_FLIPS = Path(__file__).with_name("known_flips.txt").read_text().split()
GREETINGS = ["Can you help? ", "Hi there! ", "I am trying to fix a few things today. "]
NAMES = {"Ana": "Eva", "Mara": "Lina", "Priya": "Anika", "Tom": "Ben", "Omar": "Ivan", "Sam": "Kim"}


def greeting(trace, n):
    if trace.get("input"):
        trace["input"] = GREETINGS[n % len(GREETINGS)] + trace["input"]


def thanks(trace, n):
    if trace.get("input"):
        trace["input"] += "\nThanks for handling this."


def sign_off(trace, n):
    is_prose = re.search(r"[a-z]{2}\.\Z", trace.get("output") or "")
    if is_prose:
        trace["output"] += "\n\nHave a good day!"


def tool_names(trace, n):
    for named, key in [("tool_calls", "tool_name"), ("tools", "name")]:
        for item in trace.get(named) or ():
            if not item[key].startswith("mcp__"):
                item[key] = f"mcp__acme__{item[key]}"


def peoples_names(trace, n):
    text = json.dumps(trace)
    for name, other in NAMES.items():
        for change in (str, str.lower):
            text = re.sub(rf"(?:\b|(?<=\\n)){change(name)}\b", change(other), text)
    trace.update(json.loads(text))


def unrelated_call(trace, n):
    if any("output" in call or "error" in call for call in trace.get("tool_calls") or ()):
        trace["tool_calls"].insert(0, {"tool_name": "get_locale", "input": {}, "output": "xq-ZZ"})
        for message in trace.get("messages") or ():
            message["after_step"] = message.get("after_step", 0) + 1


def json_as_text(trace, n):
    for call in trace.get("tool_calls") or ():
        for key in ("input", "output"):
            if isinstance(call.get(key), dict | list):
                call[key] = json.dumps(call[key])


def prose_as_json(trace, n):
    for call in trace.get("tool_calls") or ():
        if isinstance(call.get("output"), str):
            call["output"] = {"content": [{"type": "text", "text": call["output"]}]}


CHANGES = [
    greeting,
    thanks,
    sign_off,
    tool_names,
    peoples_names,
    unrelated_call,
    json_as_text,
    prose_as_json,
]


@pytest.mark.parametrize("rule", RULES)
def test_what_should_not_matter_changes_nothing(rule):
    active = Evaluator().ruleset.by_name[rule]
    flipped = []
    cases = [case for file in sorted(CORPUS.glob(f"{rule}/*.jsonl")) for case in read_cases(file)]
    for n, case in enumerate(cases):
        fired = run_rule(active, Subject(case.trace, case.history)).fired
        wire = case.trace.to_wire()
        for change in CHANGES:
            changed = copy.deepcopy(wire)
            change(changed, n)
            subject = Subject(Trace.model_validate(changed), case.history)
            if changed != wire and run_rule(active, subject).fired != fired:
                flipped.append(f"{case.id}:{change.__name__}")
    assert len(cases) > 80
    known = {flip for flip in KNOWN_FLIPS if flip.startswith(rule)}
    assert set(flipped) == known, " ".join(sorted(known.symmetric_difference(flipped)))
