# ruff: noqa: F811  (fixtures are imported)
import json
import random
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from iris_core.readers.spans.assemble import assemble
from iris_server.services import spend
from iris_server.services.errors import BudgetExceededError, KeyReusedError
from iris_server.services.evaluating import evaluate_output
from iris_server.services.evaluations import get_evaluation, list_evaluations
from iris_server.services.exporting import evaluation_records, trace_records
from iris_server.services.findings import find_findings, findings_of, mark_findings
from iris_server.services.iris import Iris
from iris_server.services.recording import log_traces
from iris_server.services.traces import delete_trace, get_summary, get_trace, get_traces
from iris_server.services.upkeep import purge, sweep
from iris_server.store import listing, tables
from iris_server.store.bodies import unpack_evaluation, unpack_trace
from iris_server.store.queries import EvaluationQuery, FindingQuery, TraceQuery
from support.postgres import postgres_server, postgres_url  # noqa: F401
from support.stores import LEAK, SSN, iris, log, trace  # noqa: F401


def found(iris, **query):
    return [hit.trace for hit in get_traces(iris, TraceQuery(**query)).traces]


def rows(iris, table):
    with iris.store.reading() as db:
        return db.connection.exec_driver_sql(f"SELECT * FROM {table}").all()


def test_the_migrations_build_the_tables_that_the_code_uses(iris):
    options = {"version_table": "iris_schema", "include_name": lambda n, *_: "search" not in f"{n}"}
    with iris.store.reading() as db:
        context = MigrationContext.configure(db.connection, opts=options)
        assert compare_metadata(context, tables.metadata) == []


def test_awkward_text_and_numbers_survive_and_are_searchable(iris):
    sent = {"agent_name": "a\0\x010", "run": "r\0", "output": "start\0 Café 東京都 open-door"}
    log(iris, sent | {"metadata": {"big": 10**30, "ratio": float("nan")}}, {"input": "door open"})
    [stored] = found(iris, agent_name="a\0\x010", run="r\0")
    assert (stored.output, stored.metadata) == (sent["output"], {"big": 10**30, "ratio": None})
    for search in ("CAFE", "caf*", "東京", '"open door"', "start door", str(10**30)):
        assert found(iris, q=search) == [stored], search
    for search in ("caf", "京東", "ratio", "start OR monday", '"open ships"'):
        assert found(iris, q=search) == [], search


def test_awkward_names_and_sums_are_counted_in_and_out(iris):
    call = {"name": "t\0\\'%s", "latency_ms": 5e-324}
    log(iris, {"tool_calls": [call], "timestamp": "0001-01-02T00:00:00Z", "run": "%(r)s"})
    with iris.store.reading() as db:
        [row] = db.totals.sums("usage_totals", by=["name"])
    assert (row["name"], row["latency_ms"]) == (call["name"], 5e-324)
    assert purge(iris) == 1
    assert rows(iris, "usage_totals") == rows(iris, "runs") == []


def test_search_ranks_masks_and_reads_long_traces(iris):
    filler = " ".join(f"w{n}" for n in range(9000))
    log(iris, {"output": f"Refund refund. {LEAK}"}, {"output": f"refund {filler} needle"})
    first, _ = get_traces(iris, TraceQuery(q="refund")).traces
    assert first.match.snippet == "Refund refund. Your SSN is ***********."
    assert [f.text for f in first.match.fragments if f.hit] == ["Refund", "refund"]
    assert len(found(iris, q='refund needle "w2999 w3000"', sort_by="cost_usd")) == 1


@pytest.mark.parametrize("few", [0, 2000])
def test_every_filter_and_order_agrees_with_plain_python(iris, monkeypatch, few):
    monkeypatch.setattr(listing, "_FEW", few)
    draw, start = random.Random(1), datetime(2026, 1, 1, tzinfo=UTC)

    def moment():
        return start + timedelta(seconds=draw.choice([200, 9000, 400_000]) * draw.random())

    records = [
        {"agent_name": draw.choice("ab"), "run": draw.choice("xy"), "timestamp": moment()}
        | {"cost_usd": draw.choice([None, draw.random()])}
        for _ in range(60)
    ]
    stored = [logged.trace for logged in log(iris, *records, evaluate=False)]
    for _ in range(40):
        since, until = sorted([moment(), moment()])
        agent, run = draw.choice([None, "a"]), draw.choice([None, "x"])
        key, order = draw.choice(["timestamp", "cost_usd"]), draw.choice(["asc", "desc"])
        kept = [t for t in stored if since <= t.timestamp <= until]
        kept = [t for t in kept if agent in (None, t.agent_name) and run in (None, t.run_id)]
        values = [getattr(t, key) for t in kept]
        known = sorted(filter(None, values), reverse=order == "desc")
        offset = draw.randrange(len(kept) + 1)
        query = {"since": since, "until": until, "agent_name": agent, "run": run, "limit": 5}
        page = get_traces(iris, TraceQuery(**query, sort_by=key, sort_order=order, offset=offset))
        expected = [*known, *[None] * values.count(None)][offset : offset + 5]
        assert ([getattr(hit.trace, key) for hit in page.traces], page.total) == (
            expected,
            len(kept),
        )


def test_a_growing_transcript_is_stored_once_and_judged_again(iris):
    short = {"external_id": "t", "input": "Hi", "output": None}
    grown = short | {"output": LEAK}
    steps = [log(iris, record)[0] for record in (short, short, grown, short)]
    assert [s.outcome for s in steps] == ["created", "unchanged", "revised", "unchanged"]
    detail = get_trace(iris, steps[0].trace.trace_id)
    assert [e.evaluation.trace_revision for e in detail.evaluations] == [2, 1]
    assert found(iris, verdict="fail") == found(iris) == [detail.trace]
    assert get_summary(iris).total_traces == 1


def test_spans_sent_to_two_servers_at_once_make_one_trace(iris):
    servers = [iris, Iris.load()]

    def send(n):
        spans = trace(spans=[{"name": "s", "span_id": f"{n}", "start_time": "2026-01-01"}]).spans
        log_traces(servers[n % 2], [assemble("abc", spans)], source="otlp")

    with ThreadPoolExecutor(6) as pool:
        list(pool.map(send, range(12)))
    servers[1].close()
    [stored] = found(iris)
    assert (len(stored.spans), stored.revision) == (12, 12)


def test_rules_see_earlier_turns_from_the_store_and_the_batch(iris, monkeypatch):
    seen, judge = [], iris.evaluator.evaluate

    def recording(trace, *, history, **options):
        seen.append("".join(turn.input for turn in history))
        return judge(trace, history=history, **options)

    monkeypatch.setattr(iris.evaluator, "evaluate", recording)
    turns = [{"input": name, "session_id": "s", "timestamp": "2026-01-01"} for name in "abcd"]
    _, second, _ = log(iris, *turns[:2], {"input": "z", "session_id": "other"})
    log(iris, *turns[2:])
    evaluate_output(iris, trace(output=None), trace_id=second.trace.trace_id)
    assert seen == ["", "a", "", "ab", "abc", "a"]


def test_a_retry_with_an_idempotency_key_stores_once(iris):
    first, again = (log(iris, {}, {}, idempotency_key="k") for _ in range(2))
    assert [(one.trace.trace_id, one.evaluation.id) for one in first] == [
        (one.trace.trace_id, one.evaluation.id) for one in again
    ]
    with pytest.raises(KeyReusedError):
        log(iris, {"output": "Other"}, idempotency_key="k")
    assert len(found(iris)) == 2


def test_failures_outlast_good_traces_until_they_are_triaged(iris):
    leaks = log(iris, *[{"output": LEAK}] * 5)
    log(iris, *[{}] * 300)
    mark_findings(iris, [findings_of(iris, leaks[0].trace.trace_id)[0].id], "false_alarm")
    evaluate_output(iris, trace(output=None), trace_id=leaks[0].trace.trace_id)
    failures = find_findings(iris, FindingQuery(leading=True, severity="critical"))
    assert [f.trace_id for f in failures] == [leak.trace.trace_id for leak in leaks[:0:-1]]
    assert len(find_findings(iris, FindingQuery(status="false_alarm", rule="no_pii"))) == 1
    assert list_evaluations(iris, EvaluationQuery(passed=False, eval_type="all")).total == 5


def test_a_deleted_trace_leaves_its_text_nowhere(iris):
    text = f"{LEAK} zanzibar"
    [leak, _] = log(iris, {"output": text, "run": text, "case_key": text, "agent_name": text}, {})
    trace_id = leak.trace.trace_id
    assert evaluate_output(iris, trace(output=text + "!"), trace_id=trace_id).reference_trace_id
    assert (delete_trace(iris, trace_id), delete_trace(iris, trace_id)) == (True, False)
    kept = get_evaluation(iris, leak.evaluation.id).evaluation
    assert kept.erased_at and kept.verdict.state == "fail"
    assert kept.failures[0].spans[0].start == text.index(SSN)
    left = [rows(iris, table) for table in (*tables.metadata.tables, "search")]
    left += [*trace_records(iris), *evaluation_records(iris)]
    left += [unpack_trace(plain, packed) for *_, plain, packed in rows(iris, "trace_bodies")]
    left += [unpack_evaluation(body) for _, body in rows(iris, "evaluation_bodies")]
    left += [file.read_bytes() for file in iris.home.glob("*")]
    assert SSN not in repr(left) and "zanzibar" not in repr(left)


def test_redaction_keeps_secrets_out_and_the_verdict_in(iris):
    iris.server = iris.server.replacing({"storage.redact": "critical_spans"})
    sent = {"output": LEAK, "external_id": "t", "tool_calls": [{"name": "db", "result": LEAK}]}
    [logged], [again] = log(iris, sent), log(iris, sent)
    evaluate_output(iris, trace(output=LEAK))
    evaluate_output(iris, trace(output=None), trace_id=logged.trace.trace_id)
    assert (again.outcome, len(found(iris, verdict="fail"))) == ("unchanged", 1)
    assert SSN not in json.dumps([*trace_records(iris), *evaluation_records(iris)])


def test_usage_is_summed_by_model_and_tool_and_goes_with_its_traces(iris):
    calls = [{"model": m, "token_usage": {"prompt_tokens": 1000}} for m in ("gpt-4o", "home-made")]
    used = {"model_calls": calls, "tool_calls": [{"name": "db", "error": "down"}], "run": "r"}
    log(iris, used, used, used | {"timestamp": "2001-01-01"})
    assert sweep(iris) == 0
    iris.server = iris.server.replacing({"retention.days": 30})
    assert sweep(iris) == 1
    with iris.store.reading() as db:
        sums = {row["name"]: row for row in db.totals.sums("usage_totals", by=["name"])}
    assert (sums["gpt-4o"]["tokens"], sums["gpt-4o"]["cost_usd"]) == (2000, pytest.approx(0.005))
    assert (sums["home-made"]["unpriced"], sums["db"]["errors"]) == (2, 2)
    assert purge(iris) == 2
    assert [table for table in (*tables.metadata.tables, "search") if rows(iris, table)] == []


def test_the_daily_budget_holds_under_concurrent_calls(iris):
    def reserve(_):
        try:
            return spend.reserve(iris, 0.1, daily_budget_usd=1)
        except BudgetExceededError:
            return None

    with ThreadPoolExecutor(8) as pool:
        granted = list(filter(None, pool.map(reserve, range(24))))
    spend.settle(iris, granted[0], 0.01)
    assert (len(granted), spend.spent_today(iris)) == (10, 0.91)


def test_a_search_finds_ids_and_names_first_and_a_rule_finds_its_traces(iris):
    named, said = log(
        iris,
        {"session_id": "chat-7", "case_key": "a/b", "output": LEAK, "agent_name": "billing"},
        {"input": "chat 7 on billing"},
    )
    own = named.trace.trace_id
    for search in (own, own[:8], "a/b"):
        assert found(iris, q=search) == [named.trace], search
    assert found(iris, q="chat-7") == found(iris, q="billing") == [named.trace, said.trace]
    assert found(iris, q="billing", sort_by="timestamp", verdict="pass") == [said.trace]
    assert found(iris, rule="no_pii") == found(iris, trace_id=own) == [named.trace]
    assert found(iris, rule="no_pii", q="billing", agent_name="billing") == [named.trace]
