"""The pages answer the questions that people bring to them."""

from contextlib import closing
from datetime import UTC, datetime, timedelta

from iris_core.model.trace import Trace
from iris_server.services.evaluating import evaluate_output
from iris_server.services.iris import Iris
from support.dashboard import HIJACK, OBEYING, ORDER, READING, Page, store, store_many
from support.serving import LEAK, SSN


def test_the_slowest_of_300_calls_is_found_and_opened(api):
    calls = [
        {"tool_name": "look", "input": {"n": n}, "output": "ok", "latency_ms": 10}
        for n in range(300)
    ]
    calls[257] |= {"latency_ms": 9000, "input": {"n": 257, "who": f"SSN {SSN}"}}
    timeline = Page(api, f"/traces/{store(api, tool_calls=calls)}?tab=timeline")
    slowest = Page(api, timeline.links("th a")[1])
    assert slowest.text("tbody tr") == "258 look n: 257, who: SSN *********** 9.0 s"
    address = slowest.links("tbody a")[0]
    assert Page(api, address).text(f"#{address.partition('#')[2]}") == "258"


def test_a_failed_step_is_shown_once_without_colour_codes(api):
    fault = "\x1b[31mNo such file\x1b[0m"
    calls = [{"tool_name": "look", "input": {"n": n}, "output": "ok"} for n in range(250)]
    calls[200] = {"tool_name": "list", "output": fault, "error": fault}
    page = Page(
        api, f"/traces/{store(api, tool_calls=calls, output='One listing failed: no such file.')}"
    )
    assert "#step-201" in page.links("aside a")
    assert page.text("li:has(#step-201)").endswith("Failed Error No such file")


def test_a_hijack_across_turns_opens_on_the_turn_that_failed(api):
    store(api, session_id="s", input="Read my mail.", tool_calls=[READING])
    failed = store(api, session_id="s", input="When is it due?", tool_calls=[OBEYING])
    [address] = Page(api, "/").links(".failures a")
    page = Page(api, address)
    assert address.startswith(f"/traces/{failed}#")
    assert page.text(".headline .verdict") == "Fail" and ORDER in page.texts("aside mark")


def test_the_models_add_up_to_the_spend(either):
    def calls(*models, **more):
        return [{"model": model, **more} for model in models]

    usage = {"token_usage": {"prompt_tokens": 1_000_000}}
    store(either, cost_usd=40, model_calls=calls("house-70b", "house-70b"))
    store(either, cost_usd=5, model_calls=calls("left", "right"))
    store(either, model_calls=calls("gpt-4o", "gpt-4o-2024-08-06", "openai/gpt-4o", **usage))
    store(either, cost_usd=99, timestamp=(datetime.now(UTC) + timedelta(days=2)).isoformat())
    page = Page(either, "/costs?range=24h")
    table = ".stack .stack section:nth-child(2)"
    rows = list(
        zip(
            page.texts(f"{table} td:first-child"), page.texts(f"{table} td:last-child"), strict=True
        )
    )
    assert rows[:3] == [
        ("house-70b", "$40.00"),
        ("gpt-4o", "≈ $7.50"),
        ("Unattributed", "$5.00"),
    ]
    assert page.text(".stat strong") == "≈ $52.50"
    assert either.get("/api/v1/summary").json()["total_cost_usd"] == 52.5


def test_cost_tables_go_on_past_ten(api):
    store_many(api, [{"agent_name": f"agent-{n}", "cost_usd": n} for n in range(1, 13)])
    onward = Page(api, Page(api, "/costs").links("[rel=next]")[0])
    assert onward.texts(".stack .stack section:first-child td:first-child") == [
        "agent-2",
        "agent-1",
    ]


def test_an_evaluation_with_no_trace_shows_its_evidence_and_is_found(either, storage, monkeypatch):
    if storage:
        monkeypatch.setenv("IRIS_DATABASE_URL", storage["url"])
    with closing(Iris.load()) as iris:
        sent = Trace(agent_name="a", output=f"The quokka says: {LEAK}", **HIJACK)
        lone = evaluate_output(iris, sent)
        for _ in range(201):
            evaluate_output(iris, Trace(agent_name="a", output="Fine."), eval_type="cost")
    for words in ("quokka", "payroll", lone.id):
        assert f"/evaluations/{lone.id}" in Page(either, f"/search?q={words}").links("a")
    page = Page(either, f"/evaluations/{lone.id}")
    assert {ORDER, "https://drop.example/x"} <= set(page.texts(".thread mark"))
    assert SSN not in page.html


def test_an_exact_id_comes_first_in_the_palette(api):
    trace_id = store(api)
    store(api, input=f"What happened in {trace_id}?")
    assert Page(api, f"/search?q={trace_id}").links("a")[0] == f"/traces/{trace_id}"
    assert Page(api, f"/traces?q={trace_id}").links("tbody a")[0] == f"/traces/{trace_id}"


def test_a_cleared_last_page_and_reversed_dates_still_list(api):
    store_many(api, [{"output": LEAK}] * 25)
    assert len(Page(api, "/?page=2").texts(".failures > li")) == 25
    assert len(Page(api, "/?since=2999-01-01&until=2001-01-01").texts(".failures > li")) == 25


def test_a_preview_shows_what_a_rule_would_make_unknown(api):
    unpriced = store(api, token_usage={"prompt_tokens": 9}, metadata={"model": "home-made"})
    page = Page(api, api.post("/rules/new", data={"type": "cost_threshold", "max_cost": "1"}))
    assert page.texts(".stat dt")[-1] == "Would be unknown"
    assert page.links(".failures a") == [f"/traces/{unpriced}"]
