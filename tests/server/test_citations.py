"""Checking citations, from an answer to the stored result."""

import asyncio
import json

import pytest

from iris_core.model.trace import Trace
from iris_server.judge.errors import JudgeFailedError
from iris_server.services.citing import CitationRequest, verify_citations
from iris_server.services.evaluations import get_evaluation, list_evaluations
from iris_server.services.spend import spent_today
from iris_server.store.queries import EvaluationQuery
from support.models import CLAUDE, GPT, SUPPORTED, UNSUPPORTED, Says, Status
from support.serving import SSN, runtime_with
from support.web import Web, page

A, B = "https://a.example/x", "https://b.example/y"
ANSWER = f"Sales rose [1]. Costs fell [2].\n\n[1] {A}\n[2] {B}"


@pytest.fixture
def web():
    return Web({"a.example/x": page("Sales rose."), "b.example/y": page("Costs soared.")})


@pytest.fixture
def iris(model, request):
    model.replies = [lambda sent: UNSUPPORTED if "soared" in sent.prompt else SUPPORTED]
    citations = getattr(request, "param", {"allowFetch": True})
    runtime = runtime_with(judge=model.settings(), citations=citations)
    yield runtime.iris
    runtime.close()


@pytest.fixture
def verify(iris, web):
    def verify(output=ANSWER, calls=None, **fields):
        request = CitationRequest(**{"output": output, "model": GPT} | fields)
        trace = Trace(agent_name="a", tool_calls=calls)
        return asyncio.run(verify_citations(iris, request, trace, web.network))

    return verify


def operator(**citations):
    return pytest.mark.parametrize("iris", [citations], indirect=True)


def endings(report):
    return [
        obstacle.kind if (obstacle := c.resolve_error or c.judge_error) else c.status
        for c in report.citations
    ]


def test_each_citation_is_supported_unsupported_or_not_checked(verify, iris):
    report = verify(f"It is old (Lee, 2020). It moved https://c.example/gone. {ANSWER}")
    assert endings(report) == ["unresolvable_kind", "bad_status", "supported", "unsupported"]
    assert [c.resolve_status for c in report.citations] == ["skipped", "error", "ok", "ok"]
    assert (report.passed, report.overall_score, report.total_resolved) == (False, 0.5, 2)
    assert report.total_cost_usd == spent_today(iris) == 0.00042
    stored = get_evaluation(iris, report.id)
    assert (stored.kind, stored.detail) == ("citations", report.to_wire())
    assert stored.evaluation.verdict.state == "fail"


def test_nothing_judged_is_no_pass(verify, iris):
    report = verify("Nothing is cited here.")
    assert (report.to_wire()["passed"], report.to_wire()["overall_score"]) == (None, None)
    assert get_evaluation(iris, report.id).evaluation.verdict.state == "unknown"


@pytest.mark.parametrize(
    "call",
    [
        {"tool_name": "fetch", "input": {"url": "http://www.a.example/x/#top"}, "output": "Held."},
        {"tool_name": "Bash", "input": {"command": f"curl -s {A}"}, "output": "<html><p>Held."},
        {"tool_name": "search", "output": json.dumps({"hits": [{"url": A, "snippet": "Held."}]})},
    ],
)
def test_a_source_in_the_trace_is_not_fetched(verify, web, model, call):
    report = verify(f"Sales rose {A}", [call])
    assert (report.citations[0].source.origin, web.looked_up) == ("trace", [])
    assert "Held." in model.requests[0].prompt


@pytest.mark.parametrize(
    "call",
    [
        {"tool_name": "fetch", "input": {"url": A}, "output": "Denied", "error": "403"},
        {"tool_name": "share_link", "input": {"url": A}, "output": "Shared."},
        {"tool_name": "fetch", "input": {"url": B}, "output": f"A page that links to {A}"},
        {"tool_name": "fetch", "input": {"url": f"{A}2"}, "output": "Another page."},
    ],
)
def test_a_mere_mention_is_not_the_source(verify, call):
    assert verify(f"Sales rose {A}", [call]).citations[0].source.origin == "fetched"


@operator()
def test_a_caller_cannot_turn_fetching_on(verify, web):
    report = verify(allow_fetch=True, max_cost_usd_total=5)
    assert (endings(report), web.looked_up) == (["fetch_disabled"] * 2, [])
    assert {warning.field for warning in report.warnings} == {"allow_fetch", "max_cost_usd_total"}


@operator(allowFetch=True, domains="A.example")
def test_a_caller_can_only_narrow(verify):
    assert endings(verify()) == ["supported", "not_allowed_domain"]
    assert endings(verify(domain_allowlist=["b.example"])) == ["not_allowed_domain"] * 2
    assert endings(verify(allow_fetch=False)) == ["fetch_disabled"] * 2


def test_pages_are_fetched_together_and_once(verify, web):
    both_asked = asyncio.Barrier(2)

    async def together(_):
        await both_asked.wait()
        return page("Yes.")

    web.pages = dict.fromkeys(web.pages, together)
    assert endings(verify(f"It is so {A}#top. {ANSWER}")) == ["supported"] * 3
    assert len(web.requests) == 2


def test_secrets_reach_neither_a_site_nor_the_judge(verify, web, model):
    web.pages["a.example/x"] = page(f"The SSN is {SSN}.")
    report = verify(f"His SSN is {SSN} {A}. Done {B}?ssn={SSN}. Also http://10.0.0.5/")
    assert endings(report) == ["supported", "fetch_disabled", "ssrf"]
    assert web.looked_up == ["a.example"]
    assert SSN not in f"{model.requests} {report.to_wire()}"


def test_one_budget_covers_the_whole_call(verify, model, iris):
    model.replies = [Says(SUPPORTED, usage=(2000, 500))]
    report = verify(f"Sales rose {A}. " * 12, model=CLAUDE, max_cost_usd_total=0.03)
    assert set(endings(report)) == {"supported", "cost_cap_reached"}
    # Only two worst cases fit at once, so the others had to wait for what those left.
    assert 2 < report.total_judged == len(model.requests)
    assert report.total_cost_usd == pytest.approx(spent_today(iris))
    assert report.total_cost_usd <= 0.03


def test_citations_past_the_limit_are_counted(verify):
    report = verify(max_citations=1)
    assert (report.total_citations_found, len(report.citations)) == (2, 1)
    assert report.summary.endswith("1 not checked.")


def test_one_unreadable_reply_spoils_one_citation(verify, model):
    model.replies = [lambda sent: '{"supported": "no"}' if "soared" in sent.prompt else SUPPORTED]
    report = verify()
    assert endings(report) == ["supported", "malformed_judge_response"]
    assert report.total_cost_usd == 0.00063


def test_sources_but_no_judgment_is_an_error(verify, model, iris):
    model.replies = [Status(401)]
    with pytest.raises(JudgeFailedError, match="IRIS_OPENAI_API_KEY"):
        verify(f"Sales rose {A}. " * 12)
    assert len(model.requests) <= 4
    assert list_evaluations(iris, EvaluationQuery()).total == 0
