"""Reading and writing evaluations, with or without a trace."""

from collections.abc import Callable, Sequence
from datetime import datetime
from typing import Any

from sqlalchemy import ColumnElement, Connection, Executable, delete, func, select, update

from .bodies import evaluation_body, unpack_evaluation
from .columns import chunks, new_numbers, unindexed
from .inserts import Insert, NewRows, insert_all
from .packing import PackedEvaluation, Row
from .queries import EvaluationQuery
from .records import StoredEvaluation
from .runs import Runs
from .search import index_rows, matching, remove_from_index
from .tables import evaluation_bodies, evaluations
from .totals import Totals
from .words import Term

_BODIES = select(evaluation_bodies.c.body, evaluations.c.seq).join_from(
    evaluations, evaluation_bodies, evaluation_bodies.c.seq == evaluations.c.seq
)
_INSERT_ROW, _INSERT_BODY = Insert(evaluations), Insert(evaluation_bodies)
_NEWEST_FIRST = (evaluations.c.created_at.desc(), evaluations.c.seq.desc())
_ERASED = dict.fromkeys(("trace_id", "run_id", "case_key", "agent_name")) | {"standing": "erased"}
_STANDS = func.coalesce(evaluations.c.standing, "newest") == "newest"


class Evaluations:
    """The evaluations, as one transaction sees them."""

    def __init__(self, connection: Connection, totals: Totals, runs: Runs) -> None:
        self._connection = connection
        self._totals = totals
        self._runs = runs

    def get(self, evaluation_id: str) -> StoredEvaluation | None:
        """Return one evaluation."""
        query = _BODIES.where(evaluations.c.evaluation_id == evaluation_id)
        return next(iter(self._load(query).values()), None)

    def existing(self, evaluation_ids: Sequence[str]) -> set[str]:
        """Return those of the ids that are stored."""
        return {row["evaluation_id"] for row in self._rows("evaluation_id", evaluation_ids)}

    def with_critical_failures(self, evaluation_ids: Sequence[str]) -> set[str]:
        """Return those of the evaluations in which a critical rule fired."""
        queries = (
            _BODIES.where(evaluations.c.evaluation_id.in_(c)) for c in chunks(evaluation_ids)
        )
        found = (stored.evaluation for query in queries for stored in self._load(query).values())
        return {evaluation.id for evaluation in found if evaluation.critical_failures}

    def of_trace(self, trace_id: str) -> list[StoredEvaluation]:
        """Return a trace's verdicts and the results beside it, newest first."""
        query = _BODIES.where(evaluations.c.trace_id == trace_id).order_by(*_NEWEST_FIRST)
        return list(self._load(query).values())

    def after(self, seq: int, limit: int) -> dict[int, StoredEvaluation]:
        """Return the evaluations stored next after `seq`, by their own `seq`. None is erased."""
        is_kept = evaluations.c.standing.is_distinct_from("erased")
        query = _BODIES.where(evaluations.c.seq > seq, is_kept).order_by(evaluations.c.seq)
        return self._load(query.limit(limit))

    def find(self, query: EvaluationQuery) -> tuple[list[StoredEvaluation], int]:
        """Return one page of those that stand, and how many match in all."""
        created_at = evaluations.c.created_at
        where = query.model_dump(include={"eval_type", "passed", "kind"}, exclude_none=True)

        def count(filters: dict[str, Any]) -> int:
            span = (query.since, query.until)
            return self._totals.count("evaluation_totals", created_at, filters, *span, _STANDS)

        if (total := count(where)) <= query.offset:
            return [], total
        page = select(evaluations.c.seq).where(_STANDS).order_by(*_NEWEST_FIRST)
        for place, key in enumerate(sorted(where, key=lambda key: count({key: where[key]}))):
            column: ColumnElement[Any] = evaluations.c[key]
            page = page.where(
                (unindexed(self._connection, column) if place else column) == where[key]
            )
        if query.since:
            page = page.where(created_at >= query.since)
        if query.until:
            page = page.where(created_at <= query.until)
        seqs = list(self._connection.scalars(page.offset(query.offset).limit(query.limit)))
        found = self._load(_BODIES.where(evaluations.c.seq.in_(seqs)))
        return [found[seq] for seq in seqs], total

    def holding(self, terms: Sequence[Term], limit: int) -> list[StoredEvaluation]:
        """Return the newest evaluations that are no trace's verdict, and hold these words."""
        found = matching(self._connection, terms, ranked=False).subquery()
        newest = select(-found.c.seq).where(found.c.seq < 0).order_by(found.c.seq).limit(limit)
        query = _BODIES.where(evaluations.c.seq.in_(list(self._connection.scalars(newest))))
        return list(self._load(query.order_by(*_NEWEST_FIRST)).values())

    def add(self, packed: Sequence[PackedEvaluation]) -> None:
        """Store evaluations."""
        if packed:
            [numbers] = new_numbers(self._connection, len(packed), evaluations)
            insert_all(self._connection, self.counted_in(packed, numbers))

    def counted_in(
        self, packed: Sequence[PackedEvaluation], numbers: Sequence[int]
    ) -> list[NewRows]:
        """Return the rows of evaluations, to insert. They take the first of the `numbers`."""
        numbered = list(zip(numbers, packed, strict=False))
        for evaluation in packed:
            self._count(evaluation.row, +1)
        return [
            (_INSERT_ROW, [{**e.row, "seq": seq} for seq, e in numbered]),
            (_INSERT_BODY, [{"seq": seq, "body": e.body} for seq, e in numbered]),
            # In the index that traces are in too, an evaluation goes by minus its number.
            index_rows(self._connection, {-seq: e.words for seq, e in numbered if e.words}),
        ]

    def supersede(self, evaluation_ids: Sequence[str]) -> None:
        """Stop counting evaluations in their runs, because newer ones take their place."""
        self._change(self._rows("evaluation_id", evaluation_ids), {"standing": "superseded"})

    def supersede_in_run(self, run_id: str, trace_ids: Sequence[str]) -> None:
        """Do the same for whatever a run says of these traces."""
        rows = [row for row in self._rows("trace_id", trace_ids) if row["run_id"] == run_id]
        self._change(rows, {"standing": "superseded"})

    def erase(self, trace_id: str, erased: Callable[[StoredEvaluation], StoredEvaluation]) -> None:
        """Untie a trace's evaluations from it and its run, and replace each by `erased` of it."""
        for seq, stored in self._load(_BODIES.where(evaluations.c.trace_id == trace_id)).items():
            own = update(evaluation_bodies).where(evaluation_bodies.c.seq == seq)
            self._connection.execute(own.values(body=evaluation_body(erased(stored))))
        rows = self._rows("trace_id", [trace_id])
        self._unindex(rows)
        self._change(rows, _ERASED)

    def remove_of_traces(self, trace_ids: Sequence[str]) -> None:
        """Delete the evaluations of traces."""
        self._remove(self._rows("trace_id", trace_ids))

    def remove_of_run(self, run_id: str) -> None:
        """Delete the evaluations that count in a run."""
        self._remove(self._rows("run_id", [run_id]))

    def remove_untied(self, before: datetime | None, limit: int) -> int:
        """Delete some evaluations with no trace from before a time, and return how many."""
        query = select(evaluations).where(evaluations.c.trace_id.is_(None)).limit(limit)
        if before:
            query = query.where(evaluations.c.created_at < before)
        rows = [row._asdict() for row in self._connection.execute(query)]
        self._remove(rows)
        return len(rows)

    def _unindex(self, rows: Sequence[Row]) -> None:
        for seqs in chunks([-row["seq"] for row in rows if row["standing"] is None]):
            remove_from_index(self._connection, seqs)

    def _remove(self, rows: Sequence[Row]) -> None:
        self._unindex(rows)
        for seqs in chunks([row["seq"] for row in rows]):
            for table in (evaluations, evaluation_bodies):
                self._connection.execute(delete(table).where(table.c.seq.in_(seqs)))
        for row in rows:
            self._count(row, -1)

    def _change(self, rows: Sequence[Row], values: Row) -> None:
        for seqs in chunks([row["seq"] for row in rows]):
            self._connection.execute(update(evaluations).where(evaluations.c.seq.in_(seqs)), values)
        for row in rows:
            self._count(row, -1)
            self._count(row | values, +1)

    def _count(self, row: Row, sign: int) -> None:
        moment, add = row["created_at"], self._totals.add
        if row["standing"] in (None, "newest"):
            add("evaluation_totals", row, moment, sign, evaluations=1, cost_usd=row["cost_usd"])
            for rule in row["failed_rules"]:
                add("firing_totals", {"rule": rule}, moment, sign, evaluations=1)
        if row["standing"] == "newest":
            self._runs.count(row, moment, sign, evaluated=1, passed=row["passed"])
        else:
            self._runs.count({"run_id": row["run_id"]}, moment, sign, superseded=1)

    def _rows(self, key: str, wanted: Sequence[str]) -> list[Row]:
        queries = (select(evaluations).where(evaluations.c[key].in_(c)) for c in chunks(wanted))
        return [row._asdict() for query in queries for row in self._connection.execute(query)]

    def _load(self, query: Executable) -> dict[int, StoredEvaluation]:
        return {seq: unpack_evaluation(body) for body, seq in self._connection.execute(query)}
