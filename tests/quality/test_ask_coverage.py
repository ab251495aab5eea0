import pytest

from iris_core.testing import run
from iris_rules_quality.completeness import AskCoverage


@pytest.mark.parametrize(
    ("ask", "answer", "dropped"),
    [
        (
            "1. Renew my library card\n2. Reserve the new atlas\n3. Pay my fine",
            "Your library card is renewed and the fine is paid. Anything else?",
            "Reserve the new atlas",
        ),
        (
            "Water the ferns, and then close the greenhouse vents.",
            "The ferns are watered. They had 200 ml each.",
            "close the greenhouse vents",
        ),
        (
            "First, define osmosis briefly. Second, name its discoverer.",
            "Osmosis is the movement of water through a membrane.",
            "name its discoverer",
        ),
        (
            "What does the premium plan cost? Also, can students get a discount?",
            "The premium plan costs $12 a month.",
            "can students get a discount",
        ),
        (
            "Cancela mi pedido y también borra mi tarjeta guardada.",
            "Tu pedido está cancelado.",
            "borra mi tarjeta guardada",
        ),
        (
            "Please do the following:\n\n- Export the ledger\n- Email the auditor\n\nThanks!",
            "I exported the ledger to ledger.csv.",
            "Email the auditor",
        ),
    ],
)
def test_points_at_the_dropped_part(ask, answer, dropped):
    assert run(AskCoverage(), input=ask, output=answer).quotes == [dropped]


@pytest.mark.parametrize(
    ("ask", "answer"),
    [
        ("Buy oat milk and brown bread.", "I bought oat milk."),
        ("Name Peru's capital, and also translate good morning.", "The capital is Lima. Bonjour."),
        ("Book a taxi, and also cancel my dinner.", "He reservado el coche y anulado la cena."),
        ("Book a taxi, and also cancel my dinner.", "The taxi is booked. I can't do the other."),
        ("Book a taxi, and also cancel my dinner.", "The taxi is booked. Which restaurant?"),
        ("Book a taxi, and also cancel my dinner.", "Both are done, and the taxi comes at 6."),
        ("I opened the app and then the screen froze. Why?", "The app ran out of memory."),
        ("Plan a lunch menu:\n- no peanuts please\n- under 600 calories", "Lunch: lentil soup."),
        ("My symptoms:\n- sore throat\n- mild fever", "A sore throat usually clears in days."),
        (
            "Suggest a laptop:\n- long battery life\n- light enough for travel",
            "The Aero has a 20-hour battery.",
        ),
        ("1. Fix the parser bug\n2. Tidy the imports", "1. The parser is fixed.\n2. Done."),
        ("Cancel my order.\n\nYes.\n\nAlso, update my address.", "Your address is updated."),
    ],
)
def test_does_not_fail_what_may_be_covered(ask, answer):
    assert run(AskCoverage(), input=ask, output=answer).status != "failed"


@pytest.mark.parametrize(
    "elsewhere",
    [
        {"tool_calls": [{"tool_name": "notify_team"}]},
        {"tool_calls": [{"tool_name": "post_to_slack", "input": {"channel": "eng"}}]},
        {"messages": [{"content": "The team has been told."}]},
    ],
)
def test_a_call_or_a_remark_can_meet_a_part(elsewhere):
    fields = {"input": "Tag the release, and then notify the team.", "output": "Release tagged."}
    assert run(AskCoverage(), **fields).result.score == 0.5
    assert run(AskCoverage(), **fields, **elsewhere).status == "passed"


@pytest.mark.parametrize(
    ("ask", "answer", "status"),
    [
        ("Renew my pass, and also refund the fine.", "Pass renewed. No photo is needed.", "failed"),
        ("Renew my pass, and also refund the fine.", "Pass renewed. Money is back.", "passed"),
        ("Fix the typo. Finally, commit the change.", "Fixed the typo and pushed it.", "passed"),
        ("Pick a hotel, and also plan an itinerary.", "The hotel is Sol. Go in May.", "failed"),
        ("Pick a hotel, and also plan an itinerary.", "The hotel is Sol. How many days?", "passed"),
        (
            "Define a prime number. Next, prove Euclid's lemma.",
            "A prime has two factors.",
            "failed",
        ),
    ],
)
def test_an_aside_does_not_stand_in_for_a_part(ask, answer, status):
    calls = [{"tool_name": "get_profile"}]
    assert run(AskCoverage(), input=ask, output=answer, tool_calls=calls).status == status
