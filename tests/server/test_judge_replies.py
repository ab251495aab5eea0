"""Reading a model's reply."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from iris_server.judge.replies import UnreadableReplyError, read_answer
from iris_server.judge.templates import Grade

ANSWER = '{"score": 0.2, "rationale": "lists a, ] only"}'
WRAPPINGS = [
    "@",
    '<think>maybe {"score": 1}</think>\n```json\n@\n```',
    'maybe {"score": 1}</think>@',
    '<think>an open {"brace</think>@',
    "Here is my {grade}: @ Thanks.",
    'The output holds {"a": 1}. @ Again: @',
]


@pytest.mark.parametrize("wrapping", WRAPPINGS)
def test_the_answer_is_found_and_its_rationale_is_unchanged(wrapping):
    grade = read_answer(wrapping.replace("@", ANSWER), Grade)
    assert (grade.score, grade.rationale) == (0.2, "lists a, ] only")


@pytest.mark.parametrize(
    "reply",
    [
        "",
        "Score: 0.9",
        '<think>{"score": 1}',
        '{"score": 1} or {"score": 0}',
        '{"dimensions": {"score": 1}, "score": 0.',
        '{"result": {"score": 1}}',
        *(
            f'{{"score": {n}}}'
            for n in ("true", "null", '"0.9"', "NaN", "-0.1", "1.01", "9" * 5000)
        ),
        '{"a":' * 15_000,
        " " * 200_000 + ANSWER,
    ],
    ids=lambda reply: reply[:30],
)
def test_anything_else_is_no_answer(reply):
    with pytest.raises(UnreadableReplyError):
        read_answer(reply, Grade)


def test_a_bad_dimension_is_dropped():
    reply = '{"score": 1, "dimensions": {"a": 0.5, "b": 7, "c": "high"}}'
    assert read_answer(reply, Grade).dimensions == {"a": 0.5}


PIECES = st.sampled_from(["<think>", "</think>", "```", '{"score": 1}', '"', "\\", "}", "\n"])


@given(st.lists(PIECES | st.text(max_size=5)).map("".join), st.sampled_from(WRAPPINGS))
def test_any_rationale_survives(rationale, wrapping):
    answer = json.dumps({"rationale": rationale, "score": 0.3})
    assert read_answer(wrapping.replace("@", answer), Grade).rationale == rationale
