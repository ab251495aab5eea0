"""A mark applies only to the finding that the reader saw."""

import re

from playwright.sync_api import expect

from support.dashboard import HIJACK, Page, store, store_many
from support.serving import LEAK


def mark(api, path, status="resolved"):
    finding = Page(api, path).values("[name=finding]")[0]
    return api.post("/triage", data={"finding": finding, "status": status}, follow_redirects=True)


def rules_under(api, status):
    return [rule.split()[0] for rule in Page(api, f"/?status={status}").texts(".failures .rule")]


def test_marking_one_rule_leaves_the_other_findings_of_the_trace_open(either):
    store(either, **HIJACK, output=LEAK)
    mark(either, "/?rule=no_pii", "false_alarm")
    assert rules_under(either, "false_alarm") == ["no_pii"]
    assert rules_under(either, "open") == ["no_injection_compliance"]
    assert Page(either, "/").text("#open-count") == "1"


def test_a_mark_outlasts_late_data_but_not_a_new_secret(either):
    store(either, external_id="t", output=LEAK)
    seen = Page(either, "/").values("[name=finding]")
    mark(either, "/")
    store(either, external_id="t", output=f"Hello. {LEAK}")
    assert rules_under(either, "open") == []
    store(either, external_id="t", output=LEAK.replace("4399", "4398"))
    late = either.post(
        "/triage", data={"finding": seen, "status": "resolved"}, follow_redirects=True
    )
    assert "changed after you saw it" in Page(either, late).text(".toast")
    assert rules_under(either, "open") == ["no_pii"]


def test_traces_with_nothing_to_read_make_one_notice_for_each_agent(either):
    counts = {"output": None, "token_usage": {"prompt_tokens": 9}}
    store_many(either, [counts] * 30 + [counts | {"agent_name": "other"}])
    page = Page(either, "/")
    assert [text.split(" with")[0] for text in page.texts(".banner")] == [
        "support sent 30 traces",
        "other sent 1 trace",
    ]
    assert (page.texts(".failures > li"), page.text("#open-count")) == ([], "")


def test_a_double_click_marks_one_row(either, browse):
    store_many(either, [{"output": LEAK}] * 3)
    page = browse(either)
    page.get_by_role("button", name="Resolve").first.hover()
    for clicks in (1, 2):
        page.mouse.down(click_count=clicks)
        page.mouse.up(click_count=clicks)
        expect(page.locator(".failures > li")).to_have_count(2)
    page.get_by_role("link", name="Resolved").click()
    expect(page.locator(".failures > li")).to_have_count(1)


def test_no_row_moves_under_the_pointer(api, browse):
    store(api, output=LEAK)
    page = browse(api)
    page.get_by_role("button", name="Resolve").hover()
    store(api, **HIJACK)
    expect(page.locator("#pulse")).to_contain_text("Paused")
    expect(page.locator(".failures > li")).to_have_count(1)
    page.mouse.move(0, 0)
    expect(page.locator(".failures > li")).to_have_count(2)
    expect(page.locator("#pulse")).to_have_text("Live")


def test_the_keyboard_keeps_its_place_after_back_and_undo(either, browse):
    store_many(either, [{"output": LEAK}] * 4)
    page = browse(either)
    rows = page.locator(".failures a")
    expect(page.locator(".card .keys")).to_contain_text("undo")
    for key in "jjj":
        page.keyboard.press(key)
    with page.expect_navigation():
        page.keyboard.press("Enter")
    page.go_back()
    expect(rows.nth(2)).to_be_focused()
    page.keyboard.press("e")
    expect(rows).to_have_count(3)
    page.keyboard.press("u")
    expect(rows).to_have_count(4)
    expect(rows.nth(2)).to_be_focused()


def test_resolve_and_next_goes_on_in_the_filtered_list(either, browse):
    ids = [store(either, output=LEAK, agent_name=name) for name in "aaba"]
    page = browse(either, "/?agent=a")
    page.locator(".failures a").first.click()
    for following in (ids[1], ids[0], "agent=a"):
        page.wait_for_load_state()
        page.keyboard.press("e")
        expect(page).to_have_url(re.compile(following))
    assert Page(either, "/").text("#open-count") == "1"


def test_a_mark_that_cannot_be_sent_says_so_and_stays_on_the_page(api, browse):
    trace_id = store(api, output=LEAK)
    for path in ("/", f"/traces/{trace_id}"):
        page = browse(api, path)
        page.context.set_offline(True)
        page.get_by_role("button", name="False alarm").click()
        expect(page.get_by_role("status")).to_contain_text("Not saved")


def test_a_page_whose_sign_in_has_ended_asks_again(serve, storage, browse):
    api = serve(storage=storage, security={"apiKey": "k"})
    api.headers["authorization"] = "Bearer k"
    trace_id = store(api, output=LEAK)
    page = browse(api, f"/traces/{trace_id}?key=k")
    other = page.context.new_page()
    other.goto("/costs")
    other.get_by_role("button", name="Sign out").click()
    expect(other.get_by_label("API key")).to_be_visible()
    page.get_by_role("button", name="False alarm").click()
    page.get_by_label("API key").fill("k")
    page.keyboard.press("Enter")
    expect(page).to_have_url(re.compile(trace_id))
    page.get_by_role("button", name="Delete", exact=True).click()
    page.get_by_role("button", name="Delete for good").click()
    expect(page.get_by_role("status")).to_contain_text("deleted")
    assert api.get("/api/v1/traces").json()["total"] == 0


def test_back_shows_the_filter_that_is_applied(api, browse):
    store(api, output=LEAK)
    page = browse(api, "/traces")
    with page.expect_navigation():
        page.get_by_label("Verdict").select_option("pass")
    page.go_back()
    expect(page.get_by_label("Verdict")).to_have_value("")
