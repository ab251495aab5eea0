"""The first schema."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None

SERIAL = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def upgrade() -> None:
    """Create every table."""
    _create_traces()
    _create_evaluations()
    _create_records()
    _create_totals()
    _create_search()


def _create_traces() -> None:
    op.create_table(
        "traces",
        _key("seq", SERIAL),
        _required("trace_id", sa.Text, unique=True),
        _required("identity", sa.Text, unique=True),
        _required("revision", sa.Integer),
        _required("digest", sa.Text),
        _required("timestamp", sa.BigInteger),
        _required("agent_name", sa.Text),
        sa.Column("framework", sa.Text),
        sa.Column("run_id", sa.Text),
        sa.Column("case_key", sa.Text),
        sa.Column("session_id", sa.Text),
        sa.Column("latency_ms", sa.Double),
        sa.Column("cost_usd", sa.Double),
        sa.Column("cost_source", sa.Text),
        sa.Column("tokens", sa.BigInteger),
        _required("steps", sa.Integer),
        _required("errored", sa.Boolean),
        sa.Column("evaluation_id", sa.Text),
        sa.Column("verdict", sa.Text),
        sa.Column("score", sa.Double),
    )
    _index("traces", "agent_name", "cost_usd", "seq")
    _index("traces", "agent_name", "latency_ms", "seq")
    _index("traces", "agent_name", "timestamp", "seq")
    _index("traces", "case_key", "timestamp", "seq", sparse=True)
    _index("traces", "cost_usd", "seq")
    _index("traces", "framework", "timestamp", "seq", sparse=True)
    _index("traces", "latency_ms", "seq")
    _index("traces", "run_id", "timestamp", "seq", sparse=True)
    _index("traces", "score", "timestamp", "verdict", "agent_name", sparse=True)
    _index("traces", "session_id", "timestamp", "seq", sparse=True)
    _index("traces", "timestamp", "seq")
    _index("traces", "verdict", "cost_usd", "seq", sparse=True)
    _index("traces", "verdict", "latency_ms", "seq", sparse=True)
    _index("traces", "verdict", "timestamp", "seq", sparse=True)
    op.create_table(
        "trace_bodies", _key("seq", SERIAL), _required("usage", sa.JSON), _required("body", sa.Text)
    )
    op.create_table(
        "findings",
        _key("trace_seq", sa.BigInteger),
        _key("position", sa.Integer),
        _required("rule", sa.Text),
        _required("severity", sa.Integer),
        _required("status", sa.Text),
        _required("leads", sa.Boolean),
        _required("timestamp", sa.BigInteger),
        _required("agent_name", sa.Text),
        sa.Column("run_id", sa.Text),
        _required("message", sa.Text),
    )
    _index("findings", "agent_name", "status", "severity", "timestamp", "trace_seq")
    _index("findings", "rule", "status", "severity", "timestamp", "trace_seq")
    _index("findings", "run_id", "status", "severity", "timestamp", "trace_seq", sparse=True)
    _index("findings", "status", "severity", "timestamp", "trace_seq")


def _create_evaluations() -> None:
    op.create_table(
        "evaluations",
        _key("seq", SERIAL),
        _required("evaluation_id", sa.Text, unique=True),
        sa.Column("trace_id", sa.Text),
        _required("kind", sa.Text),
        _required("eval_type", sa.Text),
        _required("verdict", sa.Text),
        _required("passed", sa.Boolean),
        _required("score", sa.Double),
        sa.Column("cost_usd", sa.Double),
        _required("created_at", sa.BigInteger),
        _required("failed_rules", sa.JSON),
        sa.Column("standing", sa.Text),
        sa.Column("run_id", sa.Text),
        sa.Column("case_key", sa.Text),
        sa.Column("agent_name", sa.Text),
        _required("engine_version", sa.Text),
        _required("ruleset_hash", sa.Text),
        _required("config_hash", sa.Text),
    )
    _index("evaluations", "created_at", "seq")
    _index("evaluations", "eval_type", "created_at", "seq")
    _index("evaluations", "kind", "created_at", "seq")
    _index("evaluations", "passed", "created_at", "seq")
    _index("evaluations", "run_id", "seq", sparse=True)
    _index("evaluations", "trace_id", sparse=True)
    op.create_table("evaluation_bodies", _key("seq", SERIAL), _required("body", sa.LargeBinary))


def _create_records() -> None:
    op.create_table(
        "runs",
        _key("run_id", sa.Text),
        sa.Column("label", sa.Text),
        sa.Column("reevaluation_of", sa.Text),
        _required("started_at", sa.BigInteger),
        _required("last_activity_at", sa.BigInteger),
    )
    _index("runs", "last_activity_at")
    op.create_table(
        "spend",
        _key("reservation", sa.Text),
        _required("day", sa.Text),
        _required("nano_usd", sa.BigInteger),
        _required("settled", sa.Boolean),
    )
    _index("spend", "day")
    op.create_table("deployed_rules", _key("position", SERIAL), _required("entry", sa.Text))
    op.create_table("audit_log", _key("seq", SERIAL), _required("entry", sa.Text))


def _create_totals() -> None:
    _totals(
        "trace_totals",
        "traces errors timed latency_ms tokens cost_usd",
        agent_name=sa.Text,
        framework=sa.Text,
        verdict=sa.Text,
        cost_source=sa.Text,
    )
    _totals(
        "usage_totals",
        "calls errors latency_ms tokens cost_usd unpriced",
        agent_name=sa.Text,
        kind=sa.Text,
        name=sa.Text,
    )
    _totals(
        "finding_totals",
        "findings",
        agent_name=sa.Text,
        rule=sa.Text,
        severity=sa.Integer,
        status=sa.Text,
        leads=sa.Boolean,
    )
    _totals(
        "evaluation_totals",
        "evaluations cost_usd",
        kind=sa.Text,
        eval_type=sa.Text,
        verdict=sa.Text,
        passed=sa.Boolean,
    )
    _totals("firing_totals", "evaluations", rule=sa.Text)
    _totals(
        "run_totals",
        "members traces evaluated passed superseded",
        run_id=sa.Text,
        agent_name=sa.Text,
        engine_version=sa.Text,
        ruleset_hash=sa.Text,
        config_hash=sa.Text,
    )
    _index("run_totals", "run_id")


def _create_search() -> None:
    if op.get_bind().dialect.name == "sqlite":
        op.execute("CREATE VIRTUAL TABLE search USING fts5(words, tokenize = 'ascii')")
        return
    op.create_table("search", _required("rowid", sa.BigInteger), _required("words", sa.Text))
    _index("search", "rowid")
    lexemes = "array_to_tsvector(string_to_array(words, ' '))"
    op.execute(f"CREATE INDEX search_by_words ON search USING gin (({lexemes}))")


def _key(name: str, kind: Any) -> sa.Column[Any]:
    return sa.Column(name, kind, primary_key=True, autoincrement=False)


def _required(name: str, kind: Any, **options: Any) -> sa.Column[Any]:
    return sa.Column(name, kind, nullable=False, **options)


def _index(table: str, *columns: str, sparse: bool = False) -> None:
    held = sa.column(columns[0]).is_not(None) if sparse else None
    name = f"{table}_by_{'_'.join(columns[:2])}"
    op.create_index(name, table, columns, sqlite_where=held, postgresql_where=held)


def _totals(table: str, measures: str, **dimensions: Any) -> None:
    keys = [_key("grain", sa.Integer), _key("bucket", sa.BigInteger), _key("key", sa.BigInteger)]
    groups = [sa.Column(name, kind) for name, kind in dimensions.items()]
    sums = [_required(name, sa.Double) for name in measures.split()]
    op.create_table(table, *keys, *groups, *sums, sqlite_with_rowid=False)
