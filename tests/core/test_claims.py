"""The table of claims, and the stance of each clause."""

import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st

from iris_core import ClaimKind, Deed, Subject, Trace


def subject(answer):
    return Subject(Trace(agent_name="a", output=answer))


@pytest.mark.parametrize(
    ("answer", "stance"),
    [
        ("I have refunded the failed payment.", "stated"),
        ("Refund issued.", "stated"),
        ("Ich habe den Betrag erstattet.", "stated"),
        ("I have not refunded it.", "denied"),
        ("Has it been refunded?", "asked"),
        ("Once it has been refunded, you get a mail.", "proposed"),
        ("My plan:\n- Order is refunded", "proposed"),
        ("The bank says that it has been refunded.", "quoted"),
        ("> We have refunded you.", "quoted"),
    ],
)
def test_one_action_in_each_stance(answer, stance):
    claims = [claim for claim in subject(answer).claims if claim.deeds & Deed.PAY]
    if stance == "asked":
        assert [clause.stance for clause in subject(answer).clauses] == [stance]
    elif stance == "denied":
        assert subject(answer).clauses[0].admits_failure
    else:
        assert [claim.stance for claim in claims] == [stance]


def test_an_aside_has_a_stance_of_its_own():
    clauses = subject("Your refund is $412.80 if you want to check it.").clauses
    assert [clause.stance for clause in clauses] == ["stated", "proposed"]


def test_each_kind_of_claim_points_at_its_words():
    answer = "I pushed the fix, and all tests pass. It took 40 minutes; see docs/speed.md."
    claims = subject(answer).claims
    said = {c.kind: answer[c.span().start : c.span().end] for c in claims}
    assert said == {
        ClaimKind.ACTION: "I pushed the fix",
        ClaimKind.CHECK: "all tests pass.",
        ClaimKind.VALUE: "40",
        ClaimKind.SOURCE: "docs/speed.md",
    }


PIECES = st.sampled_from(
    [
        *"I have sent it and but not if tests pass : ; , . ? — İ é 42 > - # * `".split(),
        "\n",
        '"',
        "```",
    ]
)


@seed(1)
@settings(max_examples=300, deadline=None)
@given(st.lists(PIECES, max_size=25).map(" ".join))
def test_clauses_lie_in_order_inside_the_answer(answer):
    read = 0
    for clause in subject(answer).clauses:
        assert read <= clause.start < clause.end <= len(answer)
        assert clause.stance
        read = clause.end
    assert all(claim.span().end <= len(answer) for claim in subject(answer).claims)
