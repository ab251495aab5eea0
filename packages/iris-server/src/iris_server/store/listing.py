"""Filter, sort and page traces in a time that does not grow with their number.

If few traces match, they are fetched by the narrowest filter's index and then sorted. If many do,
the index of the order is walked, and soon yields a page.
"""

import re
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Connection, Select, and_, func, literal, select, union_all

from .columns import unindexed
from .queries import TraceQuery
from .records import Count
from .search import matching
from .tables import findings, trace_totals, traces
from .totals import Totals
from .words import NAMES, Term, as_name

COUNT_CAP = 10_000
"""Where counting stops, for a filter that no table of totals covers."""

_FEW = 2_000
_ID_PREFIX = re.compile(r"[0-9a-f]{6,31}")
_NAMED_RELEVANCE = 1e9
_IN_EVERY_ORDER = ("agent_name", "verdict")
_Test = Callable[[ColumnElement[Any]], ColumnElement[bool]]


class _Filter(NamedTuple):
    column: str
    test: _Test
    value: str | None = None


class Listing:
    """One search of the traces."""

    def __init__(
        self, connection: Connection, totals: Totals, query: TraceQuery, terms: Sequence[Term]
    ) -> None:
        self._connection = connection
        self._totals = totals
        self._query = query
        self._terms = terms
        self._order = query.sort_by or ("relevance" if terms else "timestamp")

    def page(self) -> tuple[list[str], Count]:
        """Return the ids on the page, and how many traces match in all."""
        filters = self._narrowest_first()
        count = self._count(filters)
        if count.total <= self._query.offset:
            return [], count
        if self._order == "relevance":
            return self._by_relevance(filters), count
        return self._in_order(filters, is_few=count.total <= _FEW), count

    def _narrowest_first(self) -> list[_Filter]:
        query = self._query
        equal = {
            "trace_id": query.trace_id,
            "session_id": query.session,
            "case_key": query.case_key,
            "run_id": query.run,
            "agent_name": query.agent_name,
            "framework": query.framework,
            "verdict": query.verdict,
        }
        filters = [_equal(column, value) for column, value in equal.items() if value is not None]
        if query.min_score is not None or query.max_score is not None:
            filters.append(_between("score", query.min_score, query.max_score))
        if query.rule is not None:
            fired = select(findings.c.trace_seq).where(findings.c.rule == query.rule)
            filters.append(_Filter("seq", lambda seq: seq.in_(fired)))
        if len(filters) > 1 and not self._terms:
            filters.sort(key=lambda one: self._count([one]).total)
        if self._terms:
            found = self._matching(ranked=False)
            filters.insert(0, _Filter("seq", lambda seq: seq.in_(found)))
        return filters

    def _matching(self, *, ranked: bool) -> Select[Any]:
        """Select the traces that hold the words and, before them, those that the search names."""
        found = matching(self._connection, self._terms, ranked=ranked)
        typed = as_name(self._query.q or "")
        tests = [traces.c[name] == typed for name in NAMES]
        if _ID_PREFIX.fullmatch(typed):
            tests.append(traces.c.trace_id.between(typed, typed.ljust(32, "f")))
        named = [select(traces.c.seq).where(test) for test in tests]
        if self._connection.scalar(union_all(*named).limit(1)) is None:
            return found
        if ranked:
            named = [one.add_columns(literal(_NAMED_RELEVANCE)) for one in named]
        both = union_all(found, *named).subquery()
        best = [func.max(both.c.relevance).label("relevance")] if ranked else []
        return select(both.c.seq, *best).group_by(both.c.seq)

    def _count(self, filters: Sequence[_Filter]) -> Count:
        query = self._query
        if all(one.column in trace_totals.info["dimensions"] for one in filters):
            where = {one.column: one.value for one in filters}
            span = (query.since, query.until)
            return Count(self._totals.count("trace_totals", traces.c.timestamp, where, *span))
        # The cap moves on as pages are turned, so that the last trace can be reached.
        cap = max(COUNT_CAP, query.offset + query.limit + 1)
        found = self._filtered(select(traces.c.seq), filters, self._indexed_by(filters))
        counting = select(func.count()).select_from(found.limit(cap + 1).subquery())
        total = self._connection.execute(counting).scalar_one()
        return Count(min(total, cap), total > cap)

    def _by_relevance(self, filters: Sequence[_Filter]) -> list[str]:
        found = self._matching(ranked=True).subquery()
        joined = select(traces.c.trace_id).join_from(found, traces, traces.c.seq == found.c.seq)
        page = self._filtered(joined, filters[1:], indexed=())
        return self._slice(self._sorted(page, found.c.relevance, traces.c.seq), self._query.offset)

    def _in_order(self, filters: Sequence[_Filter], *, is_few: bool) -> list[str]:
        order: ColumnElement[Any] = traces.c[self._order]
        seq: ColumnElement[Any] = traces.c.seq
        narrowest = self._indexed_by(filters)
        if self._order == "timestamp" and not self._terms and (is_few or "score" not in narrowest):
            page = self._filtered(select(traces.c.trace_id), filters, narrowest)
            return self._slice(self._sorted(page, order, seq), self._query.offset)
        indexed = narrowest
        if is_few or self._terms:
            order, seq = unindexed(self._connection, order), unindexed(self._connection, seq)
        elif self._order == "timestamp":
            indexed = ("timestamp",)
        else:
            indexed = tuple(one.column for one in filters if one.column in _IN_EVERY_ORDER)[:1]
        return self._known_first(
            self._filtered(select(traces.c.trace_id), filters, indexed), order, seq
        )

    def _known_first(
        self, found: Select[Any], order: ColumnElement[Any], seq: ColumnElement[Any]
    ) -> list[str]:
        """An unknown cost or latency is neither high nor low, so it comes last either way."""
        known, offset = found.where(order.is_not(None)), self._query.offset
        page = self._slice(self._sorted(known, order, seq), offset)
        if len(page) == self._query.limit:
            return page
        if offset and not page:
            counting = select(func.count()).select_from(known.subquery())
            offset -= self._connection.execute(counting).scalar_one()
        unknown = self._sorted(found.where(order.is_(None)), order, seq)
        return [*page, *self._slice(unknown, 0 if page else offset)][: self._query.limit]

    def _indexed_by(self, filters: Sequence[_Filter]) -> tuple[str, ...]:
        if self._terms:
            return ("seq",)
        return (*(one.column for one in filters[:1]), "timestamp")

    def _filtered(
        self, query: Select[Any], filters: Sequence[_Filter], indexed: Sequence[str]
    ) -> Select[Any]:
        if self._query.since or self._query.until:
            filters = [*filters, _between("timestamp", self._query.since, self._query.until)]
        for name, test, _ in filters:
            column = traces.c[name]
            query = query.where(
                test(column if name in indexed else unindexed(self._connection, column))
            )
        return query

    def _sorted(self, query: Select[Any], *order: ColumnElement[Any]) -> Select[Any]:
        is_falling = self._query.sort_order == "desc"
        return query.order_by(*(column.desc() if is_falling else column for column in order))

    def _slice(self, query: Select[Any], offset: int) -> list[str]:
        return list(self._connection.scalars(query.offset(offset).limit(self._query.limit)))


def _equal(column: str, value: str) -> _Filter:
    return _Filter(column, lambda held: held == value, value)


def _between(column: str, low: Any, high: Any) -> _Filter:
    def test(held: ColumnElement[Any]) -> ColumnElement[bool]:
        above = [] if low is None else [held >= low]
        return and_(*above, *([] if high is None else [held <= high]))

    return _Filter(column, test)
