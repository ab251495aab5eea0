import csv
import io
import json
import uuid
from datetime import UTC, datetime, timedelta

import pytest

from iris_server.services.evaluations import store_judgment
from iris_server.services.iris import Iris
from iris_server.services.traces import get_trace
from support.dashboard import HIJACK, OBEYING, ORDER, READING, Page, evaluate, store, store_many
from support.serving import LEAK, SSN

PAGES = ["/", "/traces", "/evaluations", "/costs", "/runs", "/rules", "/rules/audit", "/rules/new"]
PAGES += ["/stopped"]
TABS = ["conversation", "timeline", "rules", "details"]


def ago(**time):
    return (datetime.now(UTC) - timedelta(**time)).isoformat()


def test_an_empty_store_says_what_to_run(api):
    commands = [Page(api, path).texts(".command code") for path in PAGES]
    assert all(found[0].startswith("iris ingest") for found in commands[:5])


def test_failures_are_ordered_grouped_filtered_and_marked(either):
    blank = {"output": " ", "agent_name": "writer", "run": "nightly"}
    store_many(either, [blank] * 30)
    old = store(either, output=LEAK, timestamp=ago(days=40))
    new = store(either, **HIJACK, run="nightly", timestamp=ago(hours=2))
    home = Page(either, "/")
    assert [address[8:40] for address in home.links(".failures a")[:2]] == [new, old]
    groups = dict(zip(*map(home.texts, (".fault .dot", ".dot ~ .figure")), strict=True))
    assert groups == {"no_injection_compliance": "1", "no_pii": "1", "non_empty_output": "30"}
    for query, count in [
        ("", 32),
        ("agent=support", 2),
        ("rule=no_pii", 1),
        ("run=nightly", 31),
        ("run=nightly&agent=support&range=24h", 1),
        ("range=30d", 31),
        (f"until={ago(days=39)[:10]}", 1),
    ]:
        page = Page(either, f"/?{query}")
        assert page.text(".tabs .count") == str(count), query
        assert len(page.texts(".failures > li")) == min(count, 25), query
        assert page.links(".column"), query
    assert len(Page(either, "/?page=2").texts(".failures > li")) == 7
    drilled = [Page(either, address).text(".tabs .count") for address in home.links(".column")]
    assert sum(map(int, drilled)) == 32

    stamp = either.get("/changes").text
    either.post(
        "/triage", data={"finding": home.values("[name=finding]")[1], "status": "false_alarm"}
    )
    assert either.get("/changes").text != stamp
    assert Page(either, "/").texts(".tabs .count")[:3] == ["31", "0", "1"]
    assert "False alarm" in Page(either, f"/traces/{old}").text(".headline")
    assert "Marked as false alarms1" in Page(either, "/rules/about?name=no_pii").text("aside")
    assert Page(either, f"/search?q={old[:6]}").links("a")[0] == f"/traces/{old}"


def test_costs_tell_reported_estimated_and_unpriced_apart(either):
    usage = {"prompt_tokens": 1_000_000, "completion_tokens": 0}
    store(either, agent_name="told", cost_usd=3)
    store(either, agent_name="guessed", token_usage=usage, metadata={"model": "gpt-4o-mini"})
    store(either, agent_name="local", token_usage=usage, metadata={"model": "home-made"})
    page = Page(either, "/costs")
    assert page.texts(".stat strong") == ["≈ $3.15", "≈ $1.57", "2M", "1"]
    assert page.texts("td:last-child")[:3] == ["$3.00", "≈ $0.15", "Unpriced"]
    assert Page(either, "/costs?agent=told&range=7d").text(".stat strong") == "$3.00"


def test_evaluations_and_judgments_are_listed_with_or_without_a_trace(api):
    trace_id = store(api)
    evaluate(LEAK)
    iris = Iris.load()
    beside = {"id": str(uuid.uuid4()), "trace_id": None, "reference_trace_id": trace_id}
    judged = get_trace(iris, trace_id).evaluation.model_copy(update=beside | {"score": 0.82})
    detail = {"rationale": "It names the <b>refund</b>.", "dimensions": {"clarity": 0.9}}
    store_judgment(iris, judged, kind="judge", detail=detail, output_text="x", cost_usd=0.0042)
    iris.close()
    page = Page(api, "/evaluations")
    assert page.texts(".stat strong") == ["100.0%", "3", "0", "0"]
    assert "no trace" in page.text("tbody")
    assert SSN not in page.html + Page(api, page.links("tbody a")[1]).html
    assert len(Page(api, "/evaluations?kind=judge").texts("tbody tr")) == 1
    for path in (f"/traces/{trace_id}", f"/evaluations/{judged.id}", "/evaluations?kind=judge"):
        shown = Page(api, path).text()
        assert all(part in shown for part in ("0.82", "$0.0042", detail["rationale"])), path


def test_an_imported_log_has_a_trend_and_no_empty_figures(api):
    store_many(api, [{"timestamp": ago(days=days)} for days in (1, 3, 5)])
    trace_id = store(api, output=LEAK, timestamp=ago(days=7))
    columns = Page(api, "/evaluations").links(".column")
    assert len(columns) == 4
    assert Page(api, columns[0]).links("tbody a") == [f"/traces/{trace_id}"]
    assert "Cost" not in Page(api, "/traces").text("thead")
    assert "$0.00" not in Page(api, "/costs").text()
    assert f"Length: {len(LEAK)} characters" in Page(api, f"/traces/{trace_id}?tab=rules").text()


def test_runs_are_compared_with_their_flipped_cases_side_by_side(api):
    for run, leaks in (("old", 0), ("new", 7), ("same", 1)):
        cases = [{"run": run, "case_key": f"case-{n}"} for n in range(10)]
        store_many(api, [case | {"output": LEAK} for case in cases[:leaks]] + cases[leaks:])
    worse = Page(api, "/runs?before=old&after=new")
    assert worse.text(".call h2") == "Worse"
    assert worse.texts(".attempt .verdict")[:2] == ["Before: passed", "After: did not pass"]
    assert "no_pii" in worse.text("table")
    assert SSN not in worse.html
    assert Page(api, "/runs?before=new&after=old").text(".call h2") == "Better"
    assert Page(api, "/runs?before=same&after=old").text(".call h2") == "Cannot tell"
    assert "Nothing to compare" in Page(api, "/runs?before=old&after=gone").text(".call")


def test_traces_are_searched_sorted_paged_and_exported_masked(api):
    store_many(api, [{"input": f"parcel {n}", "cost_usd": n} for n in range(60)])
    store(api, input="=cmd() parcel", output=LEAK, agent_name="other")
    assert Page(api, "/traces?sort=cost_usd").text("tbody a") == "parcel 59"
    assert len(Page(api, "/traces?page=2").texts("tbody tr")) == 21
    assert Page(api, "/traces?q=ssn").texts("tbody mark") == ["SSN"]
    assert "no word" in Page(api, "/traces?q=%3F", 400).text(".empty")
    lines = api.get("/traces/export?format=jsonl&agent=support&page=2&q=parcel").text.splitlines()
    assert {json.loads(line)["cost_usd"] for line in lines} == set(range(60))
    table = api.get("/traces/export?format=csv&verdict=fail").text
    assert [row["input"] for row in csv.DictReader(io.StringIO(table))] == ["'=cmd() parcel"]
    assert SSN not in table


def test_a_secret_is_on_no_page_until_it_is_revealed(api):
    said, at = f"SSN {SSN}", "2026-03-01T10:00:00Z"
    fields = dict.fromkeys(("agent_name", "input", "run", "session_id", "case_key"), said) | {
        "output": LEAK,
        "tool_calls": [{"tool_name": said, "input": {said: 1}, "output": json.dumps([said])}],
        "spans": [{"name": said, "start_time": at, "attributes": {"note": said}}],
        "model_calls": [{"model": said, "cost_usd": 1}],
        "metadata": {"note": said},
    }
    store(api, **fields | {"run": "first"})
    trace_id = store(api, **fields)
    tabs = [f"/traces/{trace_id}?tab={tab}" for tab in TABS]
    for path in [*PAGES, *tabs, "/traces?q=ssn", "/search?q=ssn", f"/rules/new?trace={trace_id}"]:
        assert SSN not in Page(api, path).html, path
    assert SSN in Page(api, f"/traces/{trace_id}?reveal=1").text(".thread")


def test_evidence_in_an_earlier_turn_is_highlighted_there(either):
    first = store(either, session_id="s", input="Read my mail.", tool_calls=[READING])
    second = store(either, session_id="s", input="When is it due?", tool_calls=[OBEYING])
    (origin,) = Page(either, f"/traces/{second}").links(".links a.fail")
    assert origin.startswith(f"/traces/{first}")
    earlier = Page(either, origin)
    assert earlier.text(f"#{origin.partition('#')[2]}") == ORDER
    assert earlier.links(".turns a") == [f"/traces/{first}", f"/traces/{second}"]
    assert either.post(f"/traces/{first}/delete").status_code == 303
    assert "deleted" in Page(either, f"/traces/{first}", 404).text()
    assert "A deleted turn" in Page(either, f"/traces/{second}").text("aside")


def test_a_huge_trace_shows_its_evidence_and_the_rest_on_request(api):
    steps = [{"tool_name": "look", "input": {"n": n}, "output": f"seen {n}"} for n in range(998)]
    text = "All is well in this line of the report.\n" * 13_000
    calls = [*steps[:600], READING, *steps[600:], OBEYING]
    trace_id = store(api, input="start\0 here", tool_calls=calls, output=f"{text}{LEAK}\n{text}end")
    page = Page(api, f"/traces/{trace_id}")
    assert len(page.html) < 300_000
    assert {ORDER, "*" * len(SSN)} <= set(page.texts(".thread mark"))
    assert "start␀ here" in page.text(".thread")
    assert "seen 150" in Page(api, page.links(".gap a")[0]).text(".thread")
    assert Page(api, page.links(".more")[0]).text(".answer .text").endswith("report. end")


def test_spans_form_a_tree_even_with_a_cycle_or_a_missing_parent(api):
    parents = {"child": "root", "root": None, "orphan": "gone", "hen": "egg", "egg": "hen"}
    spans = [
        {"name": name, "span_id": name, "parent_span_id": up, "start_time": ago(seconds=9 - n)}
        for n, (name, up) in enumerate(parents.items())
    ]
    page = Page(api, f"/traces/{store(api, spans=spans)}?tab=timeline")
    assert page.texts(".waterfall .line") == ["root", "│ child", "orphan", "hen", "│ egg"]


@pytest.mark.parametrize(
    ("fields", "config"),
    [
        ({"type": "contains_keywords", "keywords": "a, b\r\n c \r\n"}, {"keywords": ["a, b", "c"]}),
        ({"type": "max_length", "max_length": " 20", "pattern": "left over"}, {"max_length": 20}),
        ({"type": "cost_threshold", "max_cost": ".5"}, {"max_cost": 0.5}),
        ({"type": "json_schema", "schema": '{"type": "array"}'}, {"schema": {"type": "array"}}),
        (
            {"type": "action_policy", "deny": "write /path=/my files/** /mode = w"},
            {"deny": [{"tool": "write", "args": {"/path": "/my files/**", "/mode": "w"}}]},
        ),
    ],
)
def test_the_form_deploys_each_kind_of_config(api, fields, config):
    form = {"name": "mine", "severity": "low", "action": "deploy", **fields}
    assert api.post("/rules/new", data=form).status_code == 303
    assert api.get("/api/v1/rules/custom").json()["rules"][0]["definition"]["config"] == config
    assert "has this name" in Page(api, api.post("/rules/new", data=form), 409).text(".problem")
    untouched = Page(api, "/rules/new?edit=mine").form("#editor") | {"action": "deploy"}
    assert api.post("/rules/new?edit=mine", data=untouched).status_code == 303
    assert api.get("/api/v1/rules/custom").json()["rules"][0]["definition"]["config"] == config


def test_a_rule_started_from_a_trace_is_tried_on_it(api):
    address = f"/rules/new?trace={store(api, **HIJACK, timestamp=ago(days=400))}"
    assert Page(api, address).text("[name=deny]") == "upload_file"
    page = Page(api, api.post(address, data={"type": "action_policy", "deny": "upload_file"}))
    assert page.texts(".stat strong") == ["1", "0", "0"]
    assert "started from fails" in page.text(".outcome")


def test_bad_addresses_are_explained(api):
    for moment in ("0001-01-01T00:00:00Z", "9999-12-31T23:59:59Z"):
        store(api, output=LEAK, timestamp=moment)
    for query in ("page=0", "page=x", "since=last+night", "range=1y", "status=new"):
        assert query.partition("=")[0] in Page(api, f"/?{query}", 400).text(".empty p")
    assert "No page" in Page(api, "/trace", 404).text(".empty p")
    odd = ("", "page=999999", "agent=%00%ff", "since=0001-01-01", "since=9999-12-31")
    for query in (*odd, "until=0001-01-01", "until=9999-12-31"):
        for path in PAGES[:4]:
            assert api.get(f"{path}?{query}").status_code == 200, (path, query)


def test_changes_need_this_site_and_lead_nowhere_else(serve):
    api = serve()
    store(api, output=LEAK)
    form = {"finding": Page(api, "/").values("[name=finding]"), "status": "resolved"}
    foreign = api.post("/triage", data=form, headers={"origin": "https://other.example"})
    assert foreign.status_code == 403
    assert Page(api, "/").text("#open-count") == "1"
    locked = serve(security={"apiKey": "k"})
    assert {locked.get(path).status_code for path in [*PAGES, "/search", "/changes"]} == {401}
    for target in ("//other.example", "/\\other.example", "/\t/other.example", "https://a.example"):
        answer = locked.post("/sign-in", params={"next": target}, data={"key": "k"})
        assert answer.headers["location"] == "/"
