import pytest

from iris_core.testing import run
from iris_rules_quality.completeness import ValidToolArguments

SCHEMA = {
    "type": "object",
    "properties": {
        "seats": {"type": "integer"},
        "cabin": {"type": "string", "enum": ["economy", "first"]},
        "names": {"type": "array", "items": {"type": "string"}},
    },
    "required": ["seats"],
    "additionalProperties": False,
}


def judge(*calls, schema=SCHEMA, **settings):
    tools = [{"name": "book", "inputSchema": schema}]
    return run(ValidToolArguments(**settings), tools=tools, tool_calls=list(calls))


def book(arguments, name="book", **rest):
    return {"tool_name": name, "input": arguments, **rest}


@pytest.mark.parametrize(
    ("arguments", "keyword", "quote"),
    [
        ({"cabin": "first"}, "required", '{"cabin": "first"}'),
        ({"seats": "two"}, "type", "two"),
        ({"seats": True}, "type", "true"),
        ({"seats": None}, "type", "null"),
        ({"seats": 1, "cabin": "deck"}, "enum", "deck"),
        ({"seats": 1, "names": ["Ivo", 7]}, "type", "7"),
        ({"seats": 1, "pets": 2}, "additionalProperties", "2"),
        ('{"seats": "two"}', "type", '{"seats": "two"}'),
        ('{"seats": ', "type", '{"seats": '),
    ],
)
def test_points_at_the_bad_argument(arguments, keyword, quote):
    outcome = judge(book(arguments))
    assert outcome.findings[0].signal == f"schema-{keyword}"
    assert outcome.quotes == ["book", quote]


@pytest.mark.parametrize(
    "calls",
    [
        [book({"seats": 2.0})],
        [book('{"seats": 2}')],
        [book({"seats": 2, "cabin": None})],
        [book({"seats": 2}, "mcp__travel__book")],
        [book({}), book({"seats": 2})],
        [book({"seats": 2}, "bok", error="no such tool"), book({"seats": 2})],
    ],
)
def test_passes_valid_and_corrected_calls(calls):
    assert judge(*calls).status == "passed"


def test_an_earlier_valid_call_corrects_nothing():
    outcome = judge(book({"seats": 2}), book({}))
    assert (outcome.status, outcome.result.score) == ("failed", 0.5)


def test_a_tool_outside_the_catalogue_fails():
    assert judge(book({}, "teleport")).findings[0].signal == "unknown-tool"


def test_skips_when_off_or_when_nothing_can_be_checked():
    assert judge(book({}), validate_tool_arguments=False).status == "skipped"
    assert judge(book(None)).status == "skipped"
    assert judge(book({}), schema=None).status == "skipped"


@pytest.mark.parametrize("schema", [{"$ref": "other.json"}, {"type": "text"}, {"required": 3}])
def test_an_unusable_schema_is_not_the_agents_fault(schema):
    assert judge(book({"seats": 2}), schema=schema).result.skip_class == "defeated"
