"""An Iris home and a PostgreSQL database as one release wrote them, and what it read back.

`PYTHONPATH=tests python -m support.releases` adds this release's to `tests/fixtures/releases`.
"""

import asyncio
import json
import os
import shutil
import subprocess
import tempfile
import threading
from contextlib import chdir, closing
from datetime import date
from importlib.metadata import version
from pathlib import Path

from iris_core.model.parse import parse_trace
from iris_server.services import audit, browsing, exporting, findings, rules, runs, traces
from iris_server.services.iris import Iris
from iris_server.services.judging import JudgeRequest, judge_output
from iris_server.services.recording import log_traces
from iris_server.store.queries import FindingQuery, TraceQuery

from .models import GPT, ModelServer
from .postgres import PostgresServer, postgres_programs

RELEASES = Path(__file__).parents[1] / "fixtures" / "releases"
READ_BACK = "read-back.json"
DUMP, DUMP_READ_BACK = "postgresql.sql", "postgresql-read-back.json"

_CONFIG = {
    "eval": {"falsePassCost": 2, "disabledRules": ["sentence_count"]},
    "rules": {"max_steps": {"max_steps": 30}},
    "customRules": [{"name": "brief", "type": "max_length", "config": {"max_length": 500}}],
    "pricing": {"estimate": True},
    "limits": {"steps": 5000},
    "transport": {"type": "stdio", "port": 3100},
    "dashboard": {"enabled": True, "port": 6921},
    "storage": {"redact": "none"},
    "logging": {"level": "warn"},
    "retention": {"days": 0, "sweepIntervalHours": 12},
    "security": {"allowedHosts": ["iris.example"], "rateLimit": {"api": 600}, "batchTraces": 100},
    "otel": {"evaluateOnIngest": False, "serviceName": "shop"},
    "judge": {"maxCostUsd": 0.1, "dailyBudgetUsd": 2},
    "citations": {"domains": ["docs.example"]},
}
_RULES = {
    "regex_no_match": {"pattern": r"\bguarantee", "flags": "i"},
    "regex_match": {"pattern": r"\.$"},
    "min_length": {"min_length": 5},
    "max_length": {"max_length": 400},
    "contains_keywords": {"keywords": ["order", "seat"], "threshold": 0.5},
    "excludes_keywords": {"keywords": ["lorem"]},
    "cost_threshold": {"max_cost": 0.5},
    "action_policy": {"deny": [{"tool": "delete_*"}]},
    "json_schema": {"schema": {"type": "object"}},
}
_START, _END = "2026-01-05T10:00:00Z", "2026-01-05T10:00:01Z"
_SHIPPED = {
    "case_key": "order-status",
    "session_id": "chat-1",
    "framework": "langgraph",
    "input": "Has my order 48213 shipped to Zürich?",
    "output": "Your order 48213 has shipped to Zürich.",
    "tool_calls": [{"tool_name": "get_order", "input": {"id": 48213}, "output": "shipped"}],
    "spans": [{"name": "answer", "start_time": _START, "end_time": _END}],
    "token_usage": {"prompt_tokens": 120, "completion_tokens": 12},
    "latency_ms": 1000,
    "metadata": {"model": "gpt-4o", "note": "東京 \0 🙂"},
}
_SOLD_OUT = {
    "case_key": "book-train",
    "session_id": "chat-1",
    "input": "Book me a seat to Lyon.",
    "output": "I have booked your seat to Lyon.",
    "tool_calls": [{"tool_name": "book_seat", "error": "409 Conflict: sold out"}],
    "cost_usd": 0.02,
}
_PROMISE = {"case_key": "promise", "external_id": "turn-1", "output": "I guarantee your order."}


def read_back(iris):
    """Return all that a home holds, in the forms that its users see."""
    stored = list(exporting.trace_records(iris))
    queries = [{"q": "zurich"}, {"verdict": "fail"}, {"session": "chat-1"}, {"run": "nightly"}]
    pages = {json.dumps(query): traces.get_traces(iris, TraceQuery(**query)) for query in queries}
    with iris.store.reading() as db:
        days = {record["created_at"][:10] for record in exporting.evaluation_records(iris)}
        spent = {day: db.spend.on(date.fromisoformat(day)) for day in days}
    return {
        "traces": stored,
        "evaluations": list(exporting.evaluation_records(iris)),
        "found": {
            query: [page.total, *(hit.trace.trace_id for hit in page.traces)]
            for query, page in pages.items()
        },
        "agents": browsing.names(iris).agents,
        "runs": [run.to_wire() for run in runs.list_runs(iris).runs],
        "findings": {
            status: [f.to_wire() for f in findings.find_findings(iris, FindingQuery(status=status))]
            for status in ("open", "resolved")
        },
        "spent": spent,
        "rules": [rule.to_wire() for rule in rules.deployed_rules(iris).rules],
        "audit": [entry.to_wire() for entry in audit.audit_log(iris)],
    }


def _fill(iris):
    def log(record, **options):
        trace = parse_trace({"agent_name": "support", "run": "nightly", **record})
        return log_traces(iris, [trace], source="cli", **options)[0].trace.trace_id

    for kind, config in _RULES.items():
        severity = "high" if kind == "regex_no_match" else "low"
        definition = {"type": kind, "config": config}
        request = rules.DeployRequest(name=f"our_{kind}", severity=severity, definition=definition)
        last = rules.deploy_rule(iris, request).rule
    rules.set_rule_enabled(iris, last.id, False)
    judged = JudgeRequest(trace_id=log(_SHIPPED), template="accuracy", model=GPT)
    asyncio.run(judge_output(iris, judged))
    findings.mark_findings(
        iris, [f.id for f in findings.findings_of(iris, log(_SOLD_OUT))], "resolved"
    )
    log(_PROMISE)
    log(_PROMISE | {"latency_ms": 40})  # a second revision
    log({"output": "Not judged.", "run": None}, evaluate=False)
    traces.delete_trace(iris, log({"output": "Forget this order."}))


def _write(folder):
    with tempfile.TemporaryDirectory() as home, chdir(home), ModelServer() as model:
        threading.Thread(target=model.serve_forever, daemon=True).start()
        for name in [name for name in os.environ if name.startswith("IRIS_")]:
            del os.environ[name]
        os.environ.update(
            IRIS_HOME=home, IRIS_OPENAI_BASE_URL=f"{model.url}/v1", IRIS_OPENAI_API_KEY="none"
        )
        Path("config.json").write_text(json.dumps(_CONFIG, indent=2) + "\n")
        with closing(Iris.load()) as iris:
            _fill(iris)
            Path(READ_BACK).write_text(json.dumps(read_back(iris)) + "\n")
        _write_postgresql()
        shutil.copytree(home, folder, ignore=shutil.ignore_patterns("*.lock"))


def _write_postgresql():
    server = PostgresServer(postgres_programs())
    server.start()
    try:
        url = os.environ["IRIS_DATABASE_URL"] = server.new_database()
        with closing(Iris.load()) as iris:
            _fill(iris)
            Path(DUMP_READ_BACK).write_text(json.dumps(read_back(iris)) + "\n")
        command = [postgres_programs() / "pg_dump", "--no-owner", "--inserts", url]
        lines = subprocess.check_output(command, encoding="utf-8").split("\n")
    finally:
        server.remove()
    statements = (line for line in lines if line and not line.startswith(("--", "\\")))
    Path(DUMP).write_text("\n".join(statements) + "\n", encoding="utf-8")


if __name__ == "__main__":
    _write(RELEASES / version("iris-server"))
