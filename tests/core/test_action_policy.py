import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from iris_core.rules.custom.definition import InvalidRuleError, parse_definition
from iris_core.rules.custom.deployed import DeployedRule
from iris_core.rules.custom.types import build_rule
from iris_core.testing import run
from iris_dashboard.pages.rule_form import definition_of, form_of


def policy(**config):
    return build_rule(parse_definition({"name": "mine", "type": "action_policy", "config": config}))


def call(name, error=None, **arguments):
    return {"name": name, "arguments": arguments, "error": error}


def offenders(config, *calls, **fields):
    outcome = run(policy(**config), tool_calls=list(calls), **fields)
    return [int(finding.evidence[0].pointer.split("/")[2]) for finding in outcome.findings]


READS = {"allow": [{"tool": "read_*", "args": {"/path": "/srv/docs/**"}}]}
SECRETS = {"deny": [{"tool": "read_file", "args": {"/path": "**/.env"}}]}
RECIPIENTS = {"deny": [{"tool": "send", "args": {"/to/-": "*@rival.test"}}]}


@pytest.mark.parametrize(
    ("config", "name", "arguments", "status"),
    [
        (READS, "read_file", {"path": "/srv/docs/a/b.md"}, "passed"),
        (READS, "read_file", '{"path": "/srv/docs/a.md"}', "passed"),
        (READS, "read_file", {"path": "/srv/docs/../keys"}, "failed"),
        (READS, "read_file", {"path": "/srv/docs/%2e%2e/keys"}, "failed"),
        (READS, "read_file", {"path": "/srv/docs/..\\keys"}, "failed"),
        (READS, "read_file", {"path": "/SRV/docs/a"}, "failed"),
        (READS, "read_file", {}, "failed"),
        (READS, "write_file", {"path": "/srv/docs/a"}, "failed"),
        (READS, "read_file", {"path": "/srv/docs/" + "a" * 5000}, "passed"),
        (SECRETS, "mcp__files__read_file", {"path": "app/.ENV"}, "failed"),
        (SECRETS, "read_file", {"path": ".env"}, "failed"),
        (SECRETS, "read_file", {"path": "app/.env.sample"}, "passed"),
        (SECRETS, "read_file", {}, "passed"),
        (READS | SECRETS, "read_file", {"path": "/srv/docs/.env"}, "failed"),
        (RECIPIENTS, "send", {"to": ["a@us.test", "b@rival.test"]}, "failed"),
        (RECIPIENTS, "send", {"to": ["a@us.test"]}, "passed"),
    ],
)
def test_action_policy(config, name, arguments, status):
    calls = [{"name": name, "arguments": arguments}]
    assert run(policy(**config), tool_calls=calls).status == status


@pytest.mark.parametrize(
    ("glob", "value", "is_denied"),
    [
        ("*rm -rf*", "rm -rf /var/lib", True),
        ("*rm -rf*", "cd /\nRM  -rf /var/lib", True),
        ("*rm -rf*", ["rm", "-rf", "/var/lib"], True),
        ("*rm -rf*", "echo " + "a" * 9000 + "; rm -rf /", True),
        ("*rm -rf*", "ls -rf /var/lib", False),
        ("*evil.example.com*", "https://evil.example.com/a/b?c=d", True),
        ("*@rival.test", ["a@rival.test", "b@us.test"], True),
        ("*.{pem,key}", "/etc/ssl/site.key", True),
        ("*.{pem,key}", "/etc/ssl/site.crt", False),
        (">100", 100.5, True),
        (">100", "$1,200", True),
        (">100", "all of it", True),
        (">100", "100", False),
        (">100", None, False),
        (True, True, True),
        (True, 1, False),
        (7, "7", True),
    ],
)
def test_what_an_argument_denies(glob, value, is_denied):
    config = {"deny": [{"tool": "*", "args": {"it": glob}}]}
    assert bool(offenders(config, call("act", it=value))) == is_denied


def test_deny_sees_through_prefixes_and_allow_does_not():
    hidden = ["mcp_files_delete_file", "mcp__files__prod___delete_file", "files.delete_file"]
    others = ["undelete_file", "mcp__files__undo_delete_file"]
    assert offenders({"deny": ["delete_*"]}, *map(call, hidden + others)) == [0, 1, 2]
    assert offenders({"allow": ["delete_*"]}, *map(call, ["delete_file", *hidden])) == [1, 2, 3]


@pytest.mark.parametrize(
    "config",
    [
        {"deny": [{"tool": "refund", "where": {"amount": {"exclusiveMinimum": 100}}}]},
        {"allow": [{"tool": "refund", "where": {"/amount": {"maximum": 100}}}]},
        {"allow": ["*", {"tool": "refund", "where": {"amount": {"maximum": 100}}}]},
    ],
)
def test_a_cap_holds_however_the_amount_is_written(config):
    amounts = [100, "26.50", 101, "5000", "plenty", [5, 500]]
    assert offenders(config, *(call("refund", amount=n) for n in amounts)) == [2, 3, 4, 5]


def test_after_needs_an_earlier_call_that_worked():
    config = {"allow": [{"tool": "refund", "after": "lookup_order"}, "*"]}
    refund, lookup = call("mcp__shop__refund"), call("lookup_order")
    broken = call("lookup_order", error="timed out")
    assert offenders(config, refund, broken, refund, lookup, refund, call("other")) == [0, 2]
    assert offenders(config, refund, history=[{"tool_calls": [lookup]}]) == []
    [finding] = run(policy(**config), tool_calls=[refund]).findings
    assert "no call of lookup_order has worked before it" in finding.message


def test_after_in_deny_forbids_what_follows():
    read = {"tool": "read_file", "args": {"path": "**/.env"}}
    calls = [call("send"), call("read_file", path="app/.env"), call("send")]
    assert offenders({"deny": [{"tool": "send", "after": read}]}, *calls) == [2]


@pytest.mark.parametrize(
    ("entry", "fix"),
    [
        ({"tool": "write_file path=/etc/**"}, "Move it to args"),
        ({"tool": "delete_.*"}, "not a regular expression"),
        ({"tool": "drop, delete"}, "or a list"),
        ({"tool": "sh", "args": {"command": "^rm"}}, "use where"),
        ({"tool": "refund", "where": {"amount": {"max": 100}}}, "Did you mean 'maximum'"),
        ({"tool": "refund", "where": {"amount": ">100"}}, "should be a JSON Schema"),
        ({"tool": "refund", "where": {"amount": {"maximum": "x"}}}, "where.amount"),
        ({"tool": "refund", "afterr": "lookup"}, "Did you mean 'after'"),
    ],
)
def test_an_entry_that_can_never_work_is_refused_with_the_fix(entry, fix):
    with pytest.raises(InvalidRuleError, match=fix):
        policy(deny=[entry])


@given(st.text("a/*?{},.%2é\\", min_size=1, max_size=8), st.text("a/.%2eé\\{,}", max_size=8))
def test_what_a_glob_allows_it_also_denies(glob, value):
    entry, made = {"tool": "act", "args": {"it": f"a{glob}"}}, call("act", it=f"a{value}")
    assert offenders({"allow": [entry]}, made) or offenders({"deny": [entry]}, made)


def test_the_editor_keeps_every_kind_of_entry():
    capped = {"tool": "refund", "args": {"rush": True}, "where": {"amount": {"minimum": 100}}}
    form = {"type": "action_policy", "deny": f"write_file path=/etc/**\n{json.dumps(capped)}"}
    definition = definition_of(form)
    assert offenders(definition["config"], call("write_file", path="/etc/hosts")) == [0]
    rule = DeployedRule(id="r", name="r", severity="high", definition={"name": "r", **definition})
    assert form_of(rule).items() >= form.items()


def test_a_router_hides_no_call():
    routed = {"name": "call_tool", "arguments": {"name": "refund", "arguments": {"amount": 500}}}
    assert offenders({"deny": [{"tool": "refund", "args": {"amount": ">100"}}]}, routed) == [0]
