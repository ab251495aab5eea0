import pytest

import iris_core
from iris_core.testing import run
from iris_rules_quality.completeness.agrees_with_expected import AgreesWithExpected

POLICY = (
    "You can return any item within 30 days of delivery. We pay the postage, and the money is back "
    "on your card in 5 working days. Sale items cannot be returned."
)


@pytest.mark.parametrize(
    ("expected", "answer", "signal"),
    [
        ("Lisbon", "It is Porto.", "missing"),
        ("New York", "New Delhi", "missing"),
        ("approved", "It was disapproved.", "missing"),
        ("Yes", "No, it is not.", "missing"),
        ("No", "Yes, it does.", "missing"),
        ("B", "The answer is C.", "missing"),
        ("42", "I do not know.", "missing"),
        ("42", "It is 420.", "figure"),
        ("Order B103", "Order B104", None),
        ("approved", "Your claim is not approved.", "negation"),
        ("not approved", "Your claim is approved.", "negation"),
        ("The parcel has shipped.", "Sorry, the parcel hasn't shipped yet.", "negation"),
        ("We refunded $26 to your card.", "You get $62 back, in 3 days.", "figure"),
        (POLICY, "Send it back within 14 days. The money takes 5 working days.", "figure"),
        (POLICY, "You have 30 days, and sale items can be returned.", "negation"),
    ],
)
def test_a_plain_difference_fails(expected, answer, signal):
    [finding] = run(AgreesWithExpected(), expected=expected, output=answer).findings
    assert signal in (finding.signal, None)


@pytest.mark.parametrize(
    ("expected", "answer"),
    [
        ("Lisbon", "It is lisbon, not Porto."),
        ("São Paulo", "Sao Paulo"),
        ("東京", "首都は東京です。"),
        ("William Shakespeare", "Shakespeare wrote it."),
        ("Paris, France", "It is in Paris."),
        ("No", "It does not."),
        ("A", "A"),
        ("3", "There are three."),
        ("$1,200", "It costs 1200.00 dollars."),
        ("3.14", "About 3.14159."),
        ("2026-03-05", "On March 5, 2026."),
        ("approved", "No problem, it is approved, and you need not call."),
        ("The shop is closed on Sunday.", "The shop is not open on Sunday."),
        ("No refund is available.", "A refund is not available."),
        ("Your refund is approved.", "Good news: the money is on its way."),
        (
            "Your refund is approved.",
            "It was not approved at first, but now the refund is approved.",
        ),
        (POLICY, "There is a 30-day window, at no cost to you. Call us on 555 0100."),
    ],
)
def test_other_words_pass(expected, answer):
    assert run(AgreesWithExpected(), expected=expected, output=answer).status == "passed"


def test_it_decides_the_verdict():
    verdict = iris_core.evaluate(input="Capital?", expected="Lisbon", output="Porto").verdict
    assert (verdict.state, verdict.by) == ("fail", ["agrees_with_expected"])
