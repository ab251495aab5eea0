"""Reading and writing whole traces."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import Any

from sqlalchemy import BindParameter, Connection, bindparam, delete, func, select, true

from iris_core.model.trace import StoredTrace

from .alerts import Alerts
from .arriving import Arriving
from .bodies import unpack_evaluation, unpack_trace
from .columns import chunks, lock, new_numbers, upsert
from .evaluations import Evaluations
from .findings import Findings
from .inserts import Insert, insert_all
from .packing import PackedTrace, Row, identity_of
from .records import Judged
from .runs import Runs
from .search import index_rows, remove_from_index
from .tables import deletions, evaluation_bodies, evaluations, trace_bodies, traces
from .totals import Totals

_WANTED: BindParameter[Any] = bindparam("wanted", expanding=True)
_JUDGED = (
    select(traces.c.digest, trace_bodies.c.body, trace_bodies.c.packed, evaluation_bodies.c.body)
    .join_from(traces, trace_bodies, trace_bodies.c.seq == traces.c.seq)
    .outerjoin(evaluations, evaluations.c.evaluation_id == traces.c.evaluation_id)
    .outerjoin(evaluation_bodies, evaluation_bodies.c.seq == evaluations.c.seq)
)
_BY = {
    key: _JUDGED.add_columns(traces.c[key]).where(traces.c[key].in_(_WANTED))
    for key in ("trace_id", "identity")
}
_ROWS = (
    select(traces, trace_bodies.c.usage)
    .join(trace_bodies, trace_bodies.c.seq == traces.c.seq)
    .where(traces.c.trace_id.in_(_WANTED))
)
_REVISIONS = select(traces.c.identity, traces.c.trace_id, traces.c.revision).where(
    traces.c.identity.in_(_WANTED)
)
_DELETED = select(deletions.c.identity).where(deletions.c.identity.in_(_WANTED))
_OWN_SEQ = select(traces.c.seq).where(traces.c.trace_id == bindparam("own")).correlate(None)
_TURNS_AFTER = (
    select(traces.c.trace_id)
    .where(traces.c.session_id == bindparam("session"), traces.c.timestamp >= bindparam("at"))
    .where((traces.c.timestamp > bindparam("at")) | (traces.c.seq > _OWN_SEQ.scalar_subquery()))
    .order_by(traces.c.timestamp, traces.c.seq)
    .limit(bindparam("most"))
)
_INSERT_ROW, _INSERT_BODY = Insert(traces), Insert(trace_bodies)


class Traces:
    """The traces, as one transaction sees them."""

    def __init__(
        self,
        connection: Connection,
        totals: Totals,
        evaluations: Evaluations,
        findings: Findings,
        runs: Runs,
    ) -> None:
        self._connection = connection
        self._totals = totals
        self._evaluations = evaluations
        self._findings = findings
        self._runs = runs

    def get(self, trace_id: str) -> Judged | None:
        """Return one trace with its current evaluation."""
        return self._load("trace_id", [trace_id]).get(trace_id)

    def get_all(self, trace_ids: Sequence[str]) -> list[Judged]:
        """Return those of the traces that exist, in the order asked for."""
        found = self._load("trace_id", trace_ids)
        return [found[trace_id] for trace_id in trace_ids if trace_id in found]

    def by_identity(self, identities: Sequence[str]) -> dict[str, Judged]:
        """Return the traces that are stored under these values of `identity_of`."""
        return self._load("identity", identities)

    def revisions(self, identities: Sequence[str]) -> dict[str, tuple[str, int]]:
        """Return the id and revision of each, which no other writer can then change."""
        lock(self._connection, identities)
        return {row[0]: (row[1], row[2]) for row in self._select(_REVISIONS, identities)}

    def is_current(self, packed: PackedTrace) -> bool:
        """Whether this revision of a trace is the one that is stored."""
        version = (packed.row["trace_id"], packed.row["revision"])
        return version in self.revisions([packed.row["identity"]]).values()

    def existing(self, trace_ids: Sequence[str]) -> list[str]:
        """Return those of the ids that are stored, in the order asked for."""
        found = {row["trace_id"] for row in self._rows(trace_ids)}
        return [trace_id for trace_id in trace_ids if trace_id in found]

    def turns_before(self, trace: StoredTrace, limit: int) -> list[str]:
        """Return the last turns of a trace's session that came before it, oldest first.

        Of turns at the same time, that stored first came first. The trace need not be stored.
        """
        own = select(traces.c.seq).where(traces.c.trace_id == trace.trace_id).correlate(None)
        is_before = func.coalesce(traces.c.seq < own.scalar_subquery(), true())
        query = (
            select(traces.c.trace_id)
            .where(traces.c.session_id == trace.session_id, traces.c.timestamp <= trace.timestamp)
            .where((traces.c.timestamp < trace.timestamp) | is_before)
            .where(traces.c.trace_id != trace.trace_id)
            .order_by(traces.c.timestamp.desc(), traces.c.seq.desc())
        )
        return list(self._connection.scalars(query.limit(limit)))[::-1]

    def turns_after(self, trace: StoredTrace, limit: int) -> list[str]:
        """Return the turns of a stored trace's session that follow it, the nearest first."""
        named = {"session": trace.session_id, "at": trace.timestamp, "own": trace.trace_id}
        return list(self._connection.scalars(_TURNS_AFTER, named | {"most": limit}))

    def ids_in_run(self, run_id: str) -> list[str]:
        """Return a run's traces, oldest first."""
        query = select(traces.c.trace_id).where(traces.c.run_id == run_id)
        return list(self._connection.scalars(query.order_by(traces.c.timestamp, traces.c.seq)))

    def ids_after(self, seq: int, limit: int) -> dict[int, str]:
        """Return the ids of the traces stored next after `seq`, by their own `seq`."""
        query = select(traces.c.seq, traces.c.trace_id).where(traces.c.seq > seq)
        rows = self._connection.execute(query.order_by(traces.c.seq).limit(limit))
        return {row.seq: row.trace_id for row in rows}

    def oldest_ids(self, before: datetime | None, limit: int) -> list[str]:
        """Return some traces from before a time, or with None from any."""
        query = select(traces.c.trace_id).order_by(traces.c.timestamp).limit(limit)
        if before:
            query = query.where(traces.c.timestamp < before)
        return list(self._connection.scalars(query))

    def put(self, packed: Sequence[PackedTrace], *, are_new: bool = False) -> None:
        """Store distinct traces. Each replaces the one with its id, whose evaluations are kept."""
        if not packed:
            return
        replaced = [] if are_new else self._rows([trace.row["trace_id"] for trace in packed])
        earlier_findings = self._take_out(replaced)
        self._evaluations.supersede([r["evaluation_id"] for r in replaced if r["evaluation_id"]])
        seqs = {row["trace_id"]: row["seq"] for row in replaced}
        numbers, of_verdicts = new_numbers(self._connection, len(packed), traces, evaluations)
        placed = [
            ({**trace.row, "seq": seqs.get(trace.row["trace_id"], seq)}, trace)
            for seq, trace in zip(numbers, packed, strict=True)
        ]
        bodies = [
            {"seq": row["seq"], "usage": t.usage, "body": "", "packed": t.body} for row, t in placed
        ]
        verdicts = [trace.evaluation for trace in packed if trace.evaluation]
        new = [
            (_INSERT_ROW, [row for row, _ in placed]),
            (_INSERT_BODY, bodies),
            index_rows(self._connection, {row["seq"]: trace.words for row, trace in placed}),
            self._findings.counted_in([(row, t.findings) for row, t in placed], earlier_findings),
            *self._evaluations.counted_in(verdicts, of_verdicts),
        ]
        insert_all(self._connection, new)
        for row, trace in placed:
            self._count(row, trace.usage, +1)

    def remove(self, trace_ids: Sequence[str]) -> int:
        """Delete traces with their findings and words, and return how many there were."""
        rows = self._rows(trace_ids)
        self._take_out(rows)
        for some in chunks(trace_ids):
            Alerts(self._connection).forget(some)
            Arriving(self._connection).forget(some)
        return len(rows)

    def remember_deletion(self, trace_id: str) -> None:
        """Keep hashes of a stored trace's ids, by which `deleted` knows it again."""
        identities = [row["identity"] for row in self._rows([trace_id])]
        statement = upsert(self._connection.dialect.name, deletions).on_conflict_do_nothing()
        for identity in [*identities, identity_of(None, trace_id)] if identities else ():
            self._connection.execute(statement, {"identity": identity})

    def deleted(self, identities: Sequence[str]) -> set[str]:
        """Return those that were deleted. A trace's own id counts with None as its source."""
        return {identity for (identity,) in self._select(_DELETED, identities)}

    def _take_out(self, rows: Sequence[Row]) -> list[Row]:
        removed_findings = []
        for seqs in chunks([row["seq"] for row in rows]):
            removed_findings += self._findings.remove(seqs)
            remove_from_index(self._connection, seqs)
            for table in (traces, trace_bodies):
                self._connection.execute(delete(table).where(table.c.seq.in_(seqs)))
        for row in rows:
            self._count(row, row["usage"], -1)
        return removed_findings

    def _count(self, row: Row, usage: Sequence[Row], sign: int) -> None:
        moment = row["timestamp"]
        self._totals.add(
            "trace_totals",
            row,
            moment,
            sign,
            traces=1,
            errors=row["errored"],
            timed=row["latency_ms"] is not None,
            latency_ms=row["latency_ms"],
            tokens=row["tokens"],
            cost_usd=row["cost_usd"],
        )
        for used in usage:
            amounts = {key: value for key, value in used.items() if key not in ("kind", "name")}
            dimensions = {"agent_name": row["agent_name"], **used}
            self._totals.add("usage_totals", dimensions, moment, sign, **amounts)
        self._runs.count(row, moment, sign, traces=1)

    def _rows(self, trace_ids: Sequence[str]) -> list[Row]:
        return [row._asdict() for row in self._select(_ROWS, trace_ids)]

    def _load(self, key: str, wanted: Sequence[str]) -> dict[str, Judged]:
        return {
            found: Judged(
                unpack_trace(plain, packed), judged and unpack_evaluation(judged).evaluation, digest
            )
            for digest, plain, packed, judged, found in self._select(_BY[key], wanted)
        }

    def _select(self, query: Any, wanted: Sequence[str]) -> Iterator[Any]:
        for chunk in chunks(wanted):
            yield from self._connection.execute(query, {"wanted": chunk})
