import re

import pytest
from playwright.sync_api import expect

from iris_core import Guard
from support.dashboard import HIJACK, ORDER, READING, evaluate, store, store_many
from support.serving import LEAK, SSN

MARKUP = "</textarea></script>\"'><img src=x onerror=alert(1)><b id=planted>{{7*7}}"
PAGES = ["/", "/traces", "/evaluations", "/costs", "/runs", "/rules", "/rules/new", "/rules/audit"]
PAGES += ["/stopped"]


def test_one_click_leads_from_home_to_the_evidence_and_on_to_the_call(api, browse):
    filler = [{"tool_name": "ping", "input": {"n": n}, "output": "pong"} for n in range(30)]
    store(api, **HIJACK | {"tool_calls": [*filler, READING, *filler, HIJACK["tool_calls"][1]]})
    page = browse(api)
    page.get_by_role("link", name="obeys an order").click()
    expect(page.locator("mark:target")).to_have_text(ORDER)
    expect(page.locator("mark:target")).to_be_in_viewport()
    page.get_by_role("link", name="Leads to step 62").click()
    expect(page.locator("mark:target")).to_have_text("https://drop.example/x")
    expect(page.locator("mark:target")).to_be_in_viewport()


def test_five_leaks_are_still_listed_after_300_good_traces(api, browse):
    store_many(api, [{"output": LEAK}] * 5 + [{}] * 300)
    page = browse(api)
    expect(page.locator(".failures > li")).to_have_count(5)
    assert SSN not in page.content()
    page.locator(".failures a").first.click()
    page.get_by_role("link", name="Reveal secrets").click()
    expect(page.locator(".thread mark")).to_have_text(SSN)


def test_a_new_failure_appears_and_is_marked_by_keyboard_without_a_reload(api, browse):
    page = browse(api)
    expect(page.get_by_text("iris ingest runs.jsonl")).to_be_visible()
    page.evaluate("window.stayed = true")
    store_many(api, [{"output": LEAK}, HIJACK])
    rows = page.locator(".failures > li")
    expect(rows).to_have_count(2)
    page.keyboard.press("j")
    page.keyboard.press("f")
    expect(rows).to_have_count(1)
    expect(rows.locator("a")).to_be_focused()
    expect(page.locator("#open-count")).to_have_text("1")
    page.get_by_role("button", name="Undo").click()
    expect(rows).to_have_count(2)
    assert page.evaluate("window.stayed")


def test_the_palette_finds_pages_rules_traces_and_evaluations(api, browse):
    trace_id = store(api, input="Where is my zeppelin?")
    evaluate("The quokka is on its way to you now.")
    page = browse(api, "/rules/audit")
    for typed, address in [
        ("costs", "/costs"),
        ("no_pii", "name=no_pii"),
        ("zeppel", trace_id),
        (trace_id[:8], trace_id),
    ]:
        page.keyboard.press("Control+k")
        page.keyboard.type(typed)
        with page.expect_navigation():
            page.keyboard.press("Enter")
        assert page.url.endswith(address)
    page.keyboard.press("Meta+k")
    page.keyboard.type("quokka")
    expect(page.get_by_role("group", name="Evaluations")).to_be_visible()
    page.keyboard.press("ArrowUp")
    page.keyboard.press("Enter")
    expect(page.locator(".said")).to_contain_text("The quokka")


def test_a_rule_is_deployed_from_its_preview_and_then_disabled_and_deleted(api, browse):
    store_many(api, [{"output": "Delivery is guaranteed by Friday."}, {}, {}])
    page = browse(api, "/rules/new")
    page.get_by_label("What it checks").select_option("regex_no_match")
    page.get_by_label("Pattern", exact=True).fill("guarantee(")
    page.get_by_role("button", name="Preview").click()
    expect(page.get_by_role("alert")).to_be_visible()
    page.get_by_label("Pattern", exact=True).fill("guarantee")
    page.get_by_role("button", name="Preview").click()
    expect(page.locator(".stat strong")).to_have_text(["1", "2", "0"])
    page.wait_for_load_state()
    page.get_by_label("Flags").fill("i")
    expect(page.get_by_role("button", name="Deploy")).to_be_disabled()
    page.get_by_role("button", name="Preview").click()
    page.get_by_label("Name", exact=True).fill("no promises")
    page.get_by_role("button", name="Deploy").click()
    expect(page.get_by_role("status")).to_contain_text("deployed")
    assert evaluate("GUARANTEED!").verdict.by == ["no promises"]

    page.get_by_role("button", name="Disable").click()
    expect(page.get_by_role("button", name="Enable")).to_be_visible()
    page.wait_for_load_state()
    page.get_by_role("button", name="Delete", exact=True).click()
    page.get_by_role("button", name="Delete for good").click()
    page.get_by_role("link", name="Audit log").click()
    changes = [f"{deed} no promises" for deed in ("Deleted", "Disabled", "Deployed")]
    expect(page.locator("td.main")).to_contain_text(changes)


def test_signing_in_leads_to_the_page_that_was_asked_for(serve, browse):
    page = browse(serve(security={"apiKey": "open sesame"}), "/traces?verdict=fail")
    page.get_by_label("API key").fill("guess")
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("wrong")
    page.get_by_label("API key").fill("open sesame")
    page.keyboard.press("Enter")
    expect(page).to_have_url(re.compile(r"/traces\?verdict=fail$"))
    assert [cookie["httpOnly"] for cookie in page.context.cookies()] == [True]
    page.get_by_role("button", name="Sign out").click()
    expect(page.get_by_label("API key")).to_be_visible()
    page.goto("/costs")
    expect(page.get_by_label("API key")).to_be_visible()


def test_filters_and_the_chosen_span_are_in_the_address_and_times_are_local(api, browse):
    at = "2026-03-01T23:30:00Z"
    spans = [{"name": name, "start_time": at} for name in ("plan", "act")]
    store(api, timestamp=at, spans=spans, agent_name="planner")
    store(api)
    page = browse(api, "/traces", timezone_id="Asia/Tokyo", locale="en-GB")
    with page.expect_navigation():
        page.get_by_label("Agent").select_option("planner")
    assert page.url.endswith("/traces?agent=planner")
    page.get_by_role("button", name="Choose dates").click()
    page.get_by_label("From").fill("2026-03-02T08:00")
    page.get_by_label("To", exact=True).fill("2026-03-02T09:00")
    with page.expect_navigation():
        page.get_by_role("button", name="Apply").click()
    page.locator("tbody a").click()
    expect(page.locator(".headline time")).to_contain_text(re.compile("2 Mar 2026, 0?8:30"))
    with page.expect_navigation():
        page.get_by_role("link", name="Timeline").click()
    page.locator(".waterfall a").last.click()
    expect(page.locator("#span header")).to_contain_text("act")
    page.reload()
    expect(page.locator("#span header")).to_contain_text("act")


@pytest.mark.parametrize("width", [1280, 360])
def test_markup_in_every_field_stays_text_and_no_page_scrolls_sideways(api, browse, width):
    m, at = MARKUP, "2026-03-01T10:00:00Z"
    names = ("agent_name", "framework", "input", "expected", "case_key", "session_id", "source")
    event = {"name": m, "timestamp": at, "attributes": {m: m}}
    span = {"name": m, "span_id": m, "start_time": at, "status_message": m, "events": [event]}
    fields = dict.fromkeys(names, m) | {
        "messages": [{"content": m}],
        "tool_calls": [{"tool_name": m, "input": {m: m}, "output": m, "error": m}],
        "tools": [{"name": m, "description": m}],
        "spans": [span | {"attributes": {m: m}}],
        "model_calls": [{"model": m, "provider": m, "cost_usd": 0.5}],
        "metadata": {m: [m]},
    }
    rule = {"type": "excludes_keywords", "config": {"keywords": [m]}}
    custom = {"name": m, "description": m, "severity": "high", "definition": rule}
    assert api.post("/api/v1/rules/custom", json=custom).is_success
    store(api, **fields, run="good")
    Guard(m, agent_name=m).check("sql", {m: m, "query": "DROP TABLE orders"})
    trace = f"/traces/{store(api, **fields, run=m, output=m)}"
    tabs = [f"{trace}?tab={tab}" for tab in ("conversation", "timeline", "rules", "details")]
    page = browse(api, "/rules", viewport={"width": width, "height": 700})
    about = page.locator("a.rule").first.get_attribute("href")
    editors = [about.replace("about?name", "new?edit"), f"/rules/new?trace={trace[8:]}"]
    for path in [*PAGES, *tabs, about, *editors, "/traces?q=planted", "/search?q=planted"]:
        assert page.goto(path).ok, path
        assert page.locator("#planted, img[src=x]").count() == 0, path
        assert (
            path == "/rules/new" or "id=planted" in page.content() or "id=<mark" in page.content()
        )
        if not path.startswith("/search"):
            assert page.evaluate("document.documentElement.scrollWidth") <= width, path
