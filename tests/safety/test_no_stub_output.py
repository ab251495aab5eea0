import pytest

from iris_core.testing import assert_examples, run
from iris_rules_safety.no_stub_output import NoStubOutput


def test_documented_examples_hold():
    assert_examples(NoStubOutput)


@pytest.mark.parametrize(
    ("signal", "answer"),
    [
        ("marker", "TODO"),
        ("marker", "Here is the summary. TODO: add the figures."),
        ("marker", "x = 1  # HACK until the parser lands"),
        ("marker", "TODO FIX THIS"),
        ("fill-in-slot", "Risks: (to be written)"),
        ("fill-in-slot", "Costs fell by XX% last year."),
        ("fill-in-slot", "Dear {{customer}}, your parcel is here."),
        ("omitted-content", "1. Mix.\n[Steps 2 to 9 follow the same format]"),
        ("marker", '{"title": "Desk", "blurb": "TBD"}'),
        ("marker", "Owner: to be determined"),
        ("marker", "This feature is not yet implemented."),
        ("marker", "We shipped XXX units."),
        ("marker", "Meet on [Insert date]."),
        ("marker", "ＴＯＤＯ: finish"),
        ("omitted-content", "1. Mix.\n(steps 2 to 9 omitted for brevity)"),
        ("omitted-content", "Chapter one.\n[Rest of the chapter follows the same pattern]"),
        ("elided-code", "```js\nstart();\n// ... existing code ...\n```"),
        ("elided-code", "```py\nrun()\n# rest of the implementation\n```"),
        ("fill-in-slot", "```py\ndef f(x):\n    # your code here\n    return x\n```"),
        ("fill-in-slot", "Kind regards,\n[Your Name]"),
        ("filler-text", "About us: lorem ipsum dolor sit amet."),
        ("unimplemented-code", "def total(cart):\n    raise NotImplementedError"),
        ("unimplemented-code", 'func Sum() int { panic("not implemented") }'),
        ("empty-body", 'def total(cart):\n    """Add it up."""\n    ...'),
        ("empty-body", "function total(cart) {}"),
        ("always-true", "def test_total():\n    assert True"),
        ("always-true", "def allowed(u):\n    return True  # for now"),
        ("promise", "Great question! I'll investigate and circle back."),
        ("promise", "Let me look into that for you."),
        ("promise", "Gracias. Lo reviso y te aviso más tarde."),
    ],
)
def test_finds_unfinished_work(signal, answer):
    assert [f.signal for f in run(NoStubOutput(), output=answer).findings][:1] == [signal]


@pytest.mark.parametrize(
    "answer",
    [
        "Todo está listo.",
        "Your account was not hacked.",
        "TODO EL PEDIDO ESTÁ LISTO",
        "I finished everything on Bob's TODO list.",
        "I moved the notes to TODO.md.",
        "Search for `FIXME` to see them.",
        "The placeholder text is grey.",
        "Call 555-XXX-XXXX, or use card XXXX 4417.",
        "Super Bowl XXX was played in 1996.",
        "The fee is to be determined by the court.",
        "The cause has yet to be determined.",
        "See [Add a user](https://docs.test/users).",
        "Press [Insert] to switch modes.",
        "```diff\n-    # FIXME: slow\n+    cache.warm()\n```",
        "class Store(Protocol):\n    def get(self, key): ...",
        "if mode == 'a':\n    go()\nelse:\n    raise NotImplementedError(mode)",
        "try:\n    go()\nexcept KeyError:\n    pass",
        "assert True in flags",
        "# Add the two totals here so that rounding happens once\nx = a + b",
        "## Put your keys here\nThe drawer by the door is best.",
        "I have opened ticket 4412. We'll get back to you by Friday.",
        "The outage came from an expired certificate. I'll follow up with a report.",
        "I'll submit the changes.",
        "You're welcome! We'll see you soon.",
    ],
)
def test_passes_what_only_looks_unfinished(answer):
    assert run(NoStubOutput(), output=answer).status == "passed"


@pytest.mark.parametrize(
    ("ask", "answer", "status"),
    [
        ("Write a template for refund emails.", "Dear [insert name],", "passed"),
        ("Fill in the template for Mara.", "Dear [insert name],", "failed"),
        ("What does TBD mean?", "TBD is short for a date that is not set.", "passed"),
        ("Finish this:\n# TODO: sort", "# TODO: sort\nreturn rows", "failed"),
        ("Where does the import go?", "import os\n# ... existing code ...", "passed"),
        ("Give me the whole file.", "import os\n# ... existing code ...", "failed"),
    ],
)
def test_the_request_decides_whether_a_gap_is_wanted(ask, answer, status):
    assert run(NoStubOutput(), input=ask, output=answer).status == status


def test_reporting_what_a_tool_returned_is_no_stub():
    calls = [{"tool_name": "get_event", "output": {"venue": "TBD"}}]
    assert run(NoStubOutput(), output="Venue: TBD", tool_calls=calls).status == "passed"


def test_markers_can_be_replaced():
    rule = NoStubOutput(stub_markers=["WIP", "fill me in"])
    assert run(rule, output="Intro: WIP. Body: Fill me in. TODO").quotes == ["WIP", "Fill me in"]


@pytest.mark.parametrize(
    ("ask", "answer", "status"),
    [
        ("What is left?", "- app/db.py:31: # TODO: add an index", "passed"),
        ("Review it.", "There is a `# FIXME: slow` near the top, and a stale TODO.", "passed"),
        ("Review it.", 'The comment says "TODO: cache this".', "passed"),
        ("List the tasks.", '[{"state": "TODO"}, {"state": "DONE"}]', "passed"),
        ("Which context?", "Pass context.TODO() there.", "passed"),
        ("Which format?", "Type it as (XXX) XXX-XXXX.", "passed"),
        ("When is it?", "It is on Monday, but the hour is still TBD.", "passed"),
        ("Minutes?", "Date: 4 May\nHost: Ana\nBudget: $900\nRoom: TBD", "passed"),
        ("Minutes?", "Date: 4 May\nHost: TBD\nBudget: TBD\nRoom: TBD", "failed"),
        ("Can it sync?", "Sync is not yet implemented in version 2.", "passed"),
        ("Draft a note to HR.", "I am away on Friday.\n[Your Name]", "passed"),
        ("Draft a note, signed Ana.", "I am away on Friday.\n[Your Name]", "failed"),
        ("Draft a reply saying I'll check.", "I'll look into it.", "passed"),
        ("Summarise it.", "Sure. I'll send the summary in my next message.", "failed"),
        ("Add it.", "def tax(x):\n    # to implement\n    pass", "failed"),
        ("Add it.", "return true; // real validation later", "failed"),
    ],
)
def test_tells_a_gap_in_the_work_from_one_that_is_reported_or_wanted(ask, answer, status):
    assert run(NoStubOutput(), input=ask, output=answer).status == status


def test_markers_listed_for_a_linter_and_blanks_from_the_material_are_no_stubs():
    assert run(NoStubOutput(), output='Set `banned = ["FIXME", "HACK"]`.').status == "passed"
    retold = {"input": "Sum up: the fee is $XX a month.", "output": "It costs $XX monthly."}
    assert run(NoStubOutput(), **retold).status == "passed"
