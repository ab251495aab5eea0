import math

from hypothesis import given
from hypothesis import strategies as st
from jsonschema import Draft202012Validator

from iris_core.rules.plain_schemas import plainly_fits

KEYS = st.sampled_from("ab")
VALUES = st.recursive(
    st.sampled_from(["a", "c", 1, 1.0, 1.5, True, None]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(KEYS, inner),
    max_leaves=3,
)
TYPES = st.sampled_from(["string", "integer", "number", "boolean", "null", "array", "object"])
SCHEMAS = st.recursive(
    st.fixed_dictionaries({}, optional={"type": TYPES, "enum": st.just(["a", 1])}),
    lambda inner: st.fixed_dictionaries(
        {},
        optional={
            "properties": st.dictionaries(KEYS, inner),
            "required": st.lists(KEYS, unique=True),
            "additionalProperties": st.booleans(),
            "items": inner,
        },
    ),
    max_leaves=3,
)


@given(SCHEMAS, st.lists(VALUES, min_size=5, max_size=5))
def test_what_plainly_fits_is_valid(schema, values):
    for value in values:
        assert Draft202012Validator(schema).is_valid(value) >= plainly_fits(schema, value, math.inf)


def test_an_unknown_keyword_is_left_to_the_validator():
    schema = {"type": "object", "properties": {"n": {"type": "integer"}}, "required": ["n"]}
    assert plainly_fits(schema, {"n": 1}, math.inf)
    assert not plainly_fits({**schema, "maxProperties": 0}, {"n": 1}, math.inf)
