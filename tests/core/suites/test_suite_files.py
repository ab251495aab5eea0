import json

import jsonschema
import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from iris_core import IrisError
from iris_core.model.expect import Expect
from iris_core.model.limits import DEFAULT_LIMITS
from iris_core.suites.cases import suite_schema
from iris_core.suites.files import read_suite
from iris_core.suites.saving import as_yaml
from iris_core.suites.yaml_text import read_yaml
from support.generated import ROOT, assert_current, table
from support.pages import blocks_of

WANTED = {
    "contains": ["26.50", "no"],
    "calls": [{"tool": "lookup"}, {"tool": "refund"}],
    "max_latency_ms": 5000,
}


@pytest.fixture
def read(tmp_path):
    def read(text, name="suite.yaml", warn=pytest.fail):
        (tmp_path / name).write_bytes(text.encode())
        return read_suite(tmp_path / name, DEFAULT_LIMITS, warn)

    return read


@pytest.mark.parametrize(
    ("name", "text"),
    [
        (
            "suite.yml",
            "\ufeffx-both: &both {calls: [lookup, refund]}\r\ndefaults:\r\n"
            "  expect: {max_latency_ms: 5000, contains: 26.50}\r\n"
            "cases:\r\n- case_key: 007\r\n  input: Hi\r\n  expect: {<<: *both, contains: no}\r\n",
        ),
        ("suite.jsonl", json.dumps({"case_key": "007", "input": "Hi", "expect": WANTED})),
        (
            "suite.json",
            json.dumps({"cases": [{"case_key": "007", "input": "Hi", "expect": WANTED}]}),
        ),
        (
            "suite.csv",
            "ID;Question;Contains;Calls;Max latency ms\n"
            '007;Hi;"26.50\nno";lookup, refund;5 000\n;;;;\n',
        ),
    ],
)
def test_each_format_gives_the_same_case(read, name, text):
    [script] = read(text, name)
    [prompt] = script.prompts
    assert (script.key, prompt.input, prompt.expect.to_wire()) == ("007", "Hi", WANTED)


def test_what_holds_in_every_turn_and_what_in_the_last(read):
    [script] = read("- {case_key: a, turns: [Hi, Bye], expect: {never: rm, contains: Ciao}}")
    first, last = script.prompts
    assert (first.case_key, first.expect.to_wire()) == ("a/turn-1", {"never": [{"tool": "rm"}]})
    assert (last.case_key, last.expect.contains) == ("a", ["Ciao"])


def test_another_column_is_named_and_goes_to_the_agent(read):
    warnings = []
    scripts = read("input,plan\nHi,gold\nHo,tin\n", "suite.csv", warnings.append)
    assert [script.metadata for script in scripts] == [{"plan": "gold"}, {"plan": "tin"}]
    assert len(warnings) == 1


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        (
            "s.yaml",
            "cases:\n- input: a\n  expect:\n    contain: b",
            ":4: .*Did you mean 'contains'",
        ),
        ("s.yaml", "default: {}\ncases: [{input: a}]", ":1: default: .*Did you mean 'defaults'"),
        ("s.yaml", "- input: a\n  expect:\n    never: x\n    never: y", ":4: never is given twice"),
        ("s.yaml", "- input: a\n- input: a", ":2: line 1 has the same input"),
        ("s.yaml", "- input: a: b", ":1: not valid YAML"),
        ("s.yaml", "- {input: a, expect: {never: *x}}", "quotes around a glob"),
        ("s.yaml", "- {input: a, turns: [b]}", "either input or turns"),
        ("s.yaml", "cases: []", "has no case"),
        ("s.yaml", "", "a suite holds"),
        ("s.yaml", "[" * 100_000, "60 levels|nesting"),
        (
            "s.yaml",
            "a: &a [1]\n" + "".join(f"k{n}: &a [*a, *a, *a, *a]\n" for n in range(30)),
            "values",
        ),
        ("s.jsonl", '{"input": "a"}\n{"inptu": "b"}', ":2: .*Did you mean 'input'"),
        ("s.csv", "input,contians\na,b", "Did you mean 'contains'"),
    ],
    ids=lambda value: value[:20],
)
def test_a_fault_is_named_with_its_line(read, name, text, message):
    with pytest.raises(IrisError, match=message):
        read(text, name)


@given(st.text("-:{}[],&*<#|>'\" \na1", max_size=25))
def test_any_yaml_is_read_or_refused(read, text):
    try:
        assert read(f"- input: a\n  expect: {text}")[0].prompts[0].input == "a"
    except IrisError as error:
        assert "suite.yaml" in str(error)


@given(
    st.text() | st.sampled_from(["no", "True", "1e3", "~", "007"]),
    st.integers(-99, 99) | st.booleans(),
)
def test_a_saved_case_reads_back_the_same(text, value):
    case = {"input": text, "expect": {"calls": [{"tool": "a", "args": {"k": text, "n": value}}]}}
    assert read_yaml(as_yaml(case))[0] == [case]


def test_the_published_schema_and_the_manual_are_current(read):
    schema = json.loads((ROOT / "docs" / "suite.schema.json").read_text())
    assert schema == suite_schema(), "run: iris test --schema > docs/suite.schema.json"
    example = (ROOT / "examples" / "support-agent" / "suite.yaml").read_text()
    for text in [example, *(block.code for block in blocks_of("testing.md", "yaml"))]:
        jsonschema.validate(yaml.safe_load(text), schema)
        assert read(text)
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate({"cases": [{"input": "a", "expect": {"contain": "b"}}]}, schema)
    rows = [(f"`{name}`", field.description) for name, field in Expect.model_fields.items()]
    assert_current("testing.md", "expect", table(["Key", "Meaning"], rows))
