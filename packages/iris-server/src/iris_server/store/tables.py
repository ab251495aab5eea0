"""The schema. A change here needs a migration, and a test fails until it has one.

Rows that are filtered and sorted are narrow, and bodies lie apart. Counts and sums come from the
`*_totals` tables, which change in the same transaction as the rows that they describe. The search
index differs between the databases, and is in `search.py`.
"""

from typing import Any

from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    Double,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
)

from .columns import AnyText, Moment, Serial

metadata = MetaData()


def _required(name: str, kind: Any, *, unique: bool = False) -> Column[Any]:
    return Column(name, kind, nullable=False, unique=unique)


def _key(name: str, kind: Any = Serial) -> Column[Any]:
    return Column(name, kind, primary_key=True, autoincrement=False)


def _index(table: Table, *columns: str, sparse: bool = False) -> None:
    """Index columns. A sparse index leaves out the rows in which the first is null."""
    held = table.c[columns[0]].is_not(None) if sparse else None
    name = f"{table.name}_by_{'_'.join(columns[:2])}"
    Index(name, *(table.c[c] for c in columns), sqlite_where=held, postgresql_where=held)


def _totals(name: str, dimensions: dict[str, Any], measures: str) -> Table:
    """Define sums for each `bucket` of `grain` seconds. `key` is a hash of the dimensions."""
    return Table(
        name,
        metadata,
        _key("grain", Integer),
        _key("bucket", Moment),
        _key("key", BigInteger),
        *(Column(dimension, kind) for dimension, kind in dimensions.items()),
        *(_required(measure, Double) for measure in measures.split()),
        sqlite_with_rowid=False,
        info={"dimensions": tuple(dimensions), "measures": tuple(measures.split())},
    )


traces = Table(
    "traces",
    metadata,
    _key("seq"),
    _required("trace_id", AnyText, unique=True),
    _required("identity", Text, unique=True),  # a hash of (source, external_id)
    _required("revision", Integer),
    _required("digest", Text),
    _required("timestamp", Moment),
    _required("agent_name", AnyText),
    Column("framework", AnyText),
    Column("run_id", AnyText),
    Column("case_key", AnyText),
    Column("session_id", AnyText),
    Column("latency_ms", Double),
    Column("cost_usd", Double),
    Column("cost_source", Text),
    Column("tokens", BigInteger),
    _required("steps", Integer),
    _required("errored", Boolean),
    Column("evaluation_id", AnyText),  # the current one, whose verdict and score follow
    Column("verdict", Text),
    Column("score", Double),
)
for _order in ("timestamp", "latency_ms", "cost_usd"):
    _index(traces, _order, "seq")
    _index(traces, "agent_name", _order, "seq")
    _index(traces, "verdict", _order, "seq", sparse=True)
for _filter in ("framework", "run_id", "case_key", "session_id"):
    _index(traces, _filter, "timestamp", "seq", sparse=True)
# No totals are kept by score, so this index holds what a count most often filters by too.
_index(traces, "score", "timestamp", "verdict", "agent_name", sparse=True)

trace_bodies = Table(
    "trace_bodies",
    metadata,
    _key("seq"),
    _required("usage", JSON),  # what it added to usage_totals, so that it can be taken out again
    _required("body", Text),  # plain JSON in rows from before `packed`, and otherwise empty
    Column("packed", LargeBinary),
)

evaluations = Table(
    "evaluations",
    metadata,
    _key("seq"),
    _required("evaluation_id", AnyText, unique=True),
    Column("trace_id", AnyText),
    _required("kind", Text),
    _required("eval_type", AnyText),
    _required("verdict", Text),
    _required("passed", Boolean),
    _required("score", Double),
    Column("cost_usd", Double),
    _required("created_at", Moment),
    _required("failed_rules", JSON),
    # A verdict on a stored trace is "newest" or "superseded" within its run. Any evaluation is
    # "erased" once its trace is deleted. Lists and totals leave out the last two.
    Column("standing", Text),
    Column("run_id", AnyText),
    Column("case_key", AnyText),
    Column("agent_name", AnyText),
    _required("engine_version", AnyText),
    _required("ruleset_hash", AnyText),
    _required("config_hash", AnyText),
)
_index(evaluations, "created_at", "seq")
_index(evaluations, "trace_id", sparse=True)
_index(evaluations, "run_id", "seq", sparse=True)
for _filter in ("eval_type", "passed", "kind"):
    _index(evaluations, _filter, "created_at", "seq")

evaluation_bodies = Table(
    "evaluation_bodies", metadata, _key("seq"), _required("body", LargeBinary)
)

# One row for each rule that fired in a trace's current evaluation. If no rule is to blame for a
# verdict, `rule` is its basis. Of a trace's deciding findings with one status, the worst `leads`.
findings = Table(
    "findings",
    metadata,
    _key("trace_seq", BigInteger),
    _key("position", Integer),
    _required("rule", AnyText),
    _required("severity", Integer),  # Severity.rank
    _required("status", Text),
    _required("leads", Boolean),
    _required("timestamp", Moment),
    _required("agent_name", AnyText),
    Column("run_id", AnyText),
    _required("message", AnyText),
    Column("fingerprints", Text),  # of all that the rule found, in order, between spaces
)
_WORST_FIRST = ("status", "severity", "timestamp", "trace_seq")
_index(findings, *_WORST_FIRST)
_index(findings, "rule", *_WORST_FIRST)
_index(findings, "agent_name", *_WORST_FIRST)
_index(findings, "run_id", *_WORST_FIRST, sparse=True)

runs = Table(
    "runs",
    metadata,
    _key("run_id", AnyText),
    Column("label", AnyText),
    Column("reevaluation_of", AnyText),
    _required("started_at", Moment),
    _required("last_activity_at", Moment),
)
_index(runs, "last_activity_at")

trace_totals = _totals(
    "trace_totals",
    {"agent_name": AnyText, "framework": AnyText, "verdict": Text, "cost_source": Text},
    "traces errors timed latency_ms tokens cost_usd",
)
usage_totals = _totals(
    "usage_totals",
    {"agent_name": AnyText, "kind": Text, "name": AnyText},  # the kind is "model" or "tool"
    "calls errors latency_ms tokens cost_usd unpriced estimated",
)
finding_totals = _totals(
    "finding_totals",
    {"agent_name": AnyText, "rule": AnyText, "severity": Integer, "status": Text, "leads": Boolean},
    "findings",
)
evaluation_totals = _totals(
    "evaluation_totals",
    {"kind": Text, "eval_type": AnyText, "verdict": Text, "passed": Boolean},
    "evaluations cost_usd",
)
firing_totals = _totals("firing_totals", {"rule": AnyText}, "evaluations")
run_totals = _totals(
    "run_totals",
    dict.fromkeys(
        ("run_id", "agent_name", "engine_version", "ruleset_hash", "config_hash"), AnyText
    ),
    "members traces evaluated passed superseded",
)
_index(run_totals, "run_id")

spend = Table(
    "spend",
    metadata,
    _key("reservation", Text),
    _required("day", Text),
    _required("nano_usd", BigInteger),  # the worst case, until it is settled
    _required("settled", Boolean),
)
_index(spend, "day")

# The `identity` of each deleted trace, so that reading its file again does not bring it back.
deletions = Table("deletions", metadata, _key("identity", Text))

sessions = Table("sessions", metadata, _key("digest", Text), _required("expires_at", Moment))

span_links = Table(
    "span_links",
    metadata,
    _key("digest", Text),
    _required("external_id", Text),
    _required("made_at", Moment),
    Index("span_links_by_age", "made_at"),
)
# The requests of OTLP traces that are not whole yet. A row with no body stands for the spans that
# have been merged into the stored trace.
arriving = Table(
    "arriving",
    metadata,
    _key("piece_id", Text),
    _required("external_id", AnyText),
    _required("trace_id", AnyText),
    _required("received_at", Moment),
    _required("spans", Integer),
    _required("size", BigInteger),
    Column("body", Text),
)
_index(arriving, "external_id", "received_at", "spans", "size", "trace_id")

alerts = Table(
    "alerts",
    metadata,
    _key("alert_id", Text),
    _required("kind", Text),  # a hash that like alerts share
    Column("trace_id", AnyText),
    _required("body", Text),
    _required("count", Integer),
    _required("attempts", Integer),
    _required("first_due_at", Moment),
    Column("due_at", Moment),  # Null once it is done with. The row then only times the next.
)
_index(alerts, "kind")
_index(alerts, "due_at")

stops = Table(
    "stops",
    metadata,
    _key("stop_id", AnyText),
    _required("created_at", Moment),
    _required("outcome", Text),
    _required("agent_name", AnyText),
    _required("body", Text),
)
_index(stops, "created_at")

watches = Table("watches", metadata, _key("agent", Text), _required("state", Text))

# These three are used under PostgreSQL. Beside SQLite they are files in the Iris home.
deployed_rules = Table("deployed_rules", metadata, _key("position"), _required("entry", Text))
acceptances = Table("acceptances", metadata, _key("position"), _required("entry", Text))
audit_log = Table("audit_log", metadata, _key("seq"), _required("entry", Text))
