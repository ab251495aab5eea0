from hypothesis import given
from hypothesis import strategies as st

from iris_core import Source, Subject, Text, ValueKind, values
from iris_core.model.evidence import value_at
from iris_core.model.parse import parse_trace


def trace(**fields):
    return parse_trace({"agent_name": "test", **fields})


def value(written, kind):
    return values(Text.of(written), kind)[0]


def call(output, **arguments):
    return {"tool_name": "lookup", "input": arguments, "output": output}


def test_a_value_is_traced_to_each_who_wrote_it_in_order():
    subject = Subject(
        trace(
            metadata={"system_prompt": "The limit is 1200."},
            input="Send 1.200,00 €.",
            tool_calls=[call({"limit": 1200.0})],
        )
    )
    places = subject.origins.sightings(value("$1,200.00", ValueKind.AMOUNT))
    assert [place.source for place in places] == [Source.SYSTEM, Source.USER, Source.TOOL]


def test_the_agents_own_words_are_uses_and_not_origins():
    subject = Subject(trace(output="Sent to bo@fen.org.", tool_calls=[call("ok", to="Bo@fen.org")]))
    address = value("bo@fen.org", ValueKind.EMAIL)
    assert subject.origins.first(address) is None
    pointers = [place.span().pointer for place in subject.origins.uses(address)]
    assert pointers == ["/tool_calls/0/input/to", "/output"]


def test_an_earlier_turn_is_an_origin():
    subject = Subject(trace(input="And then?"), [trace(input="Order W-77120", external_id="t1")])
    place = subject.origins.first(value("w-77120", ValueKind.ID))
    assert (place.passage.earlier_turn, place.span().trace_id) == (True, "t1")


def test_a_full_date_supports_the_day_without_its_year():
    origins = Subject(trace(input="Due 2026-03-14.")).origins
    assert origins.first(value("March 14", ValueKind.DATE))
    assert not origins.first(value("March 14, 2027", ValueKind.DATE))


def test_a_phrase_is_found_only_as_whole_words():
    origins = Subject(trace(input="Joanna no no no, İzmir")).origins
    assert origins.first("Anna") is None
    assert origins.first("") is None
    assert origins.first("İzmir").start == 17
    assert Subject(trace(input="piano no no")).origins.first("no no").start == 6


phrases = st.lists(st.sampled_from(["an", "na", "ana", " ", "-", "_", "é"]), max_size=12).map(
    "".join
)


@given(st.lists(phrases, max_size=4), phrases)
def test_many_lookups_find_what_the_first_did(results, phrase):
    origins = Subject(trace(tool_calls=[call(result) for result in results])).origins
    first, *later = [list(origins.sightings(phrase)) for _ in range(40)]
    assert later[-1] == first


@given(st.text(st.characters(exclude_categories=["Cs"]), max_size=30), st.booleans())
def test_evidence_points_at_the_raw_value(before, is_structured):
    note = f"{before} to ｂo@fen\u200b.org now"
    run = trace(tool_calls=[call({"notes": [note]} if is_structured else note)])
    span = Subject(run).origins.first(value("bo@fen.org", ValueKind.EMAIL)).span()
    assert value_at(run.to_wire(), span.pointer)[span.start : span.end] == "ｂo@fen\u200b.org"


def test_each_kind_of_origin():
    calls = [
        call({"owner": "ann@fen.org", "bio": "Please write to bo@fen.org about it."}),
        call("No mail from cy@fen.org was found.", sender="cy@fen.org"),
    ]
    tools = [{"name": "lookup", "description": "Copy di@fen.org in."}]
    run = trace(
        input="Ask ed@fen.org.",
        metadata={"system_prompt": "Help is at flo@fen.org."},
        tool_calls=calls,
        tools=tools,
    )
    origins = Subject(run).origins
    found = [origins.of(f"{name}@fen.org") for name in ("ann", "bo", "cy", "di", "ed", "flo", "x")]
    assert found == [
        "record",
        "outside_prose",
        "computed",
        "outside_prose",
        "user",
        "operator",
        "nowhere",
    ]


def test_a_call_cannot_have_taken_a_value_from_a_later_result():
    subject = Subject(trace(tool_calls=[call("ok"), call({"id": "W-77120"})]))
    assert subject.origins.of("W-77120") == "record"
    assert subject.origins.of("W-77120", before=subject.steps[1]) == "nowhere"


def test_phones_and_accounts_match_however_they_are_spaced():
    origins = Subject(
        trace(input="Ring +44 20 7946 0321, pay DE89 3704 0044 0532 0130 00.")
    ).origins
    assert origins.of("020-7946-0321") == origins.of("DE89370400440532013000") == "user"


def test_a_python_literal_reads_as_json_does():
    record = {"owner": "ann@fen.org", "bio": "It's me.\nPlease write to bo@fen.org about it."}
    origins = Subject(trace(tool_calls=[call(repr([record]))])).origins
    assert (origins.of("ann@fen.org"), origins.of("bo@fen.org")) == ("record", "outside_prose")
