"""Price, judge and store arriving traces."""

from __future__ import annotations

import hashlib
import secrets
import uuid
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from functools import partial
from typing import TYPE_CHECKING, Literal, cast

from iris_core.judging.masking import MASK, secret_spans
from iris_core.judging.overlapping import overlapping
from iris_core.judging.pricing import priced
from iris_core.model.evaluation import Evaluation
from iris_core.model.trace import ExportedTrace, StoredTrace, Trace
from iris_core.model.vocabulary import ALL_CATEGORIES

from ..alerts.queueing import Judgment, queue_alerts
from ..store.packing import PackedTrace, identity_of, pack_trace
from ..store.records import Judged
from .continuing import under_stored_ids
from .errors import KeyReusedError
from .evaluating import is_up_to_date, verdict_on
from .history import AsRead, Histories, Reading
from .iris import Iris
from .late_turns import judge_turns_after
from .recognising import deleted_among, originals_of
from .redaction import redacted_trace, was_redacted
from .revisions import Merge, combined, content_digest

if TYPE_CHECKING:
    from ..store.transaction import Transaction


@dataclass(frozen=True)
class Logged:
    """A trace as it is now stored, with its current evaluation. A `deleted` one is not stored."""

    trace: StoredTrace
    evaluation: Evaluation | None
    outcome: Literal["created", "revised", "unchanged", "deleted"]


def log_traces(
    iris: Iris,
    traces: Sequence[Trace],
    *,
    source: str,
    evaluate: bool = True,
    eval_type: str | None = None,
    idempotency_key: str | None = None,
    merge: Merge | None = None,
    earlier: Sequence[Trace] = (),
    alerts: Literal["none", "dated", "all"] = "none",
    as_read: AsRead | None = None,
    is_whole: Callable[[Trace], bool] = lambda _: True,
) -> list[Logged]:
    """Store all the traces or none, and return once they are committed.

    A trace's own `source`, `evaluate` and `eval_type` outrank the arguments. One whose source and
    external id are known goes through `merge`, by default `combined`, and is judged again if that
    changes it. Rules also see the `earlier` turns of the traces' session, which are not stored.
    `alerts` says which recent traces may raise one: a file's undated traces can be of any age.
    The first verdict on a trace waits until it `is_whole`.
    """
    slots: dict[str, _Slot] = {}
    order = []
    for position, trace in enumerate(under_stored_ids(iris, traces)):
        wanted = evaluate if trace.evaluate is None else trace.evaluate
        category = trace.eval_type or eval_type or ALL_CATEGORIES
        slot = _Slot.of(trace, trace.source or source, idempotency_key, position)
        slot = slots.setdefault(slot.identity, slot)
        slot.arrivals.append(trace)
        slot.eval_type = category if wanted else slot.eval_type
        order.append(slot.identity)
    merge = merge or partial(combined, limits=iris.settings.limits)
    histories = partial(Histories, given=earlier, as_read=as_read)
    batch = _Batch(iris, slots, merge, histories, is_whole)
    with iris.holding_rules(), iris.meter.ingesting():
        batch.plan(iris.store.reading, slots)
        logged = iris.store.write_beside(partial(batch.commit, alerts=alerts))
    batch.export()
    changed = [one.trace for one in logged.values() if one.outcome in ("created", "revised")]
    judge_turns_after(iris, changed, as_read, alerts=alerts != "none")
    iris.meter.count(one.outcome for one in logged.values())
    results = []
    for identity in order:
        results.append(first := logged[identity])
        if first.outcome in ("created", "revised"):  # Its repeats in this batch store no more.
            logged[identity] = replace(first, outcome="unchanged")
    return results


@dataclass
class _Slot:
    """The place of one stored trace, and what has arrived for it."""

    source: str
    identity: str
    new_id: str
    may_exist: bool
    arrivals: list[Trace] = field(default_factory=list)
    eval_type: str | None = None  # None if it is not to be judged
    known: Judged | None = None

    @classmethod
    def of(cls, trace: Trace, source: str, key: str | None, position: int) -> _Slot:
        new_id = secrets.token_hex(16)
        if key and not trace.external_id:  # a retry then finds the trace under the same id
            new_id = hashlib.sha256(ascii((key, position, source)).encode()).hexdigest()[:32]
        identity = identity_of(source, trace.external_id or new_id)
        return cls(source, identity, new_id, may_exist=bool(key or trace.external_id))

    @property
    def version(self) -> tuple[str, int] | None:
        return (self.known.trace.trace_id, self.known.trace.revision) if self.known else None

    def merged(self, merge: Merge) -> StoredTrace:
        trace = self.known.trace if self.known else None
        for arriving in self.arrivals:
            if trace and arriving.masked:  # A masked copy replaces nothing.
                continue
            trace = self._stored(merge(trace, arriving) if trace else arriving, trace)
        assert trace is not None  # a slot is made for an arrival
        return trace

    def _stored(self, trace: Trace, earlier: StoredTrace | None) -> StoredTrace:
        now = datetime.now(UTC)
        own = {
            "trace_id": earlier.trace_id if earlier else self.new_id,
            "created_at": earlier.created_at if earlier else now,
            "revision": self.known.trace.revision if self.known else 1,
            "timestamp": trace.timestamp or (earlier.timestamp if earlier else now),
            "source": self.source,
            "external_id": self.arrivals[0].external_id,
            "case_key": trace.resolved_case_key(),
        }
        return StoredTrace.model_construct(**{**vars(trace), **own})


class _Batch:
    """Traces are judged before the write lock is taken. If another writer has changed one of them
    meanwhile, that one is merged and judged again under the lock."""

    def __init__(
        self,
        iris: Iris,
        slots: dict[str, _Slot],
        merge: Merge,
        histories: Callable[..., Histories],
        is_whole: Callable[[Trace], bool],
    ) -> None:
        self._iris = iris
        self._slots = slots
        self._merge = merge
        self._histories = histories
        self._is_whole = is_whole
        self._logged: dict[str, Logged] = {}
        self._packed: dict[str, PackedTrace | None] = {}

    def plan(self, reading: Reading, identities: Collection[str]) -> None:
        known, originals, deleted = {}, {}, set()
        if findable := self._findable(identities):
            with reading() as db:
                known = db.traces.by_identity(list(findable))
                originals = originals_of(db, findable)
                deleted = deleted_among(db, {i: t for i, t in findable.items() if i not in known})
        merged = {}
        for identity in identities:
            slot = self._slots[identity]
            slot.known = known.get(identity)
            self._packed.pop(identity, None)
            if original := originals.get(identity):
                self._leave(identity, original.trace, original.evaluation, "unchanged")
            elif identity in deleted:
                self._leave(identity, slot.merged(self._merge), None, "deleted")
            else:
                merged[identity] = slot.merged(self._merge)
        kept = (item for item in self._logged.items() if item[1].outcome != "deleted")
        others = [logged.trace for key, logged in kept if key not in merged]
        histories = self._histories(reading, [*others, *merged.values()])

        def planned(identity: str) -> tuple[Logged, PackedTrace | None]:
            return self._planned(self._slots[identity], merged[identity], histories)

        def waits(identity: str) -> bool:
            is_judged = bool(self._slots[identity].eval_type) and not self._iris.store.is_writing
            return is_judged and self._iris.evaluator.may_ask_judge(merged[identity])

        for identity, plan in zip(merged, overlapping(planned, merged, waits), strict=True):
            self._logged[identity], self._packed[identity] = plan

    def commit(self, db: Transaction, alerts: str) -> dict[str, Logged]:
        findable = self._findable(self._slots)
        versions = db.traces.revisions(list(findable))
        stale = [
            identity
            for identity in findable
            if versions.get(identity) != self._slots[identity].version
            or identity not in self._packed
        ]
        if stale:
            self.plan(lambda: nullcontext(db), stale)
        if alerts != "none" and self._iris.server.notify.webhook.url:
            queue_alerts(self._iris, db, list(self._judgments(dated_only=alerts == "dated")))
        changed = {i: packed for i in self._slots if (packed := self._packed[i])}
        are_new = not any(self._slots[identity].known for identity in changed)
        db.traces.put(list(changed.values()), are_new=are_new)
        return dict(self._logged)

    def export(self) -> None:
        """Pass on what was written."""
        exporter = self._iris.exporter
        for identity, logged in self._logged.items():
            if exporter and self._packed[identity]:
                exporter.send(logged.trace, logged.evaluation, is_new=logged.outcome != "unchanged")

    def _judgments(self, *, dated_only: bool) -> Iterator[Judgment]:
        """Yield the verdicts on what is new. A masked record brings an old one."""
        for identity, slot in self._slots.items():
            logged, sent = self._logged[identity], slot.arrivals[-1]
            earlier = slot.known.evaluation if slot.known else None
            is_first = earlier is None and self._packed[identity] is not None
            is_new = (is_first or logged.outcome == "revised") and not sent.masked
            if is_new and logged.evaluation and (sent.timestamp or not dated_only):
                yield Judgment(logged.trace, logged.evaluation, earlier)

    def _findable(self, identities: Collection[str]) -> dict[str, Trace]:
        slots = (self._slots[identity] for identity in identities)
        return {slot.identity: slot.arrivals[-1] for slot in slots if slot.may_exist}

    def _leave(
        self,
        identity: str,
        trace: StoredTrace,
        evaluation: Evaluation | None,
        outcome: Literal["unchanged", "deleted"],
    ) -> None:
        self._logged[identity] = Logged(trace=trace, evaluation=evaluation, outcome=outcome)
        self._packed[identity] = None

    def _planned(
        self, slot: _Slot, trace: StoredTrace, histories: Histories
    ) -> tuple[Logged, PackedTrace | None]:
        iris, known, digest = self._iris, slot.known, content_digest(trace)
        is_due = (known and known.evaluation) or self._is_whole(trace)
        eval_type = slot.eval_type if is_due else None
        outcome: Literal["created", "revised", "unchanged"] = "revised" if known else "created"
        if known and digest in (known.digest, content_digest(known.trace)):
            outcome, digest = "unchanged", known.digest
            is_settled = trace.masked and was_redacted(known) and known.evaluation
            if is_settled or not eval_type or is_up_to_date(iris, known.evaluation, eval_type):
                return Logged(trace=known.trace, evaluation=known.evaluation, outcome=outcome), None
            if known.evaluation and known.evaluation.eval_type == ALL_CATEGORIES != eval_type:
                # One category answers the sender, but must not replace the verdict of all.
                part = verdict_on(iris, trace, histories.before(trace), eval_type)
                return Logged(trace=known.trace, evaluation=part, outcome=outcome), None
        elif known and not trace.external_id:
            raise KeyReusedError(
                "This Idempotency-Key came before with another trace. Use a new one."
            )
        elif known:
            trace = trace.model_copy(update={"revision": known.trace.revision + 1})
        trace = cast(StoredTrace, priced(trace, iris.settings.pricing))
        # Late data may have joined masked text, which can pass only if it was judged before.
        joins_masks = known and known.trace.masked and MASK * 4 in trace.model_dump_json()
        if known and joins_masks and not (known.evaluation and known.evaluation.passed):
            trace = trace.model_copy(update={"masked": True})
        evaluation = None if known else _carried_verdict(slot.arrivals[0], trace)
        if eval_type and evaluation is None:
            evaluation = verdict_on(iris, trace, histories.before(trace), eval_type)
            evaluation = _redacted_verdict(known, trace, evaluation) or evaluation
        trace = redacted_trace(iris, trace, evaluation)
        trace = trace.model_copy(update={"masked": True}) if joins_masks else trace
        logged = Logged(trace=trace, evaluation=evaluation, outcome=outcome)
        return logged, pack_trace(trace, digest, evaluation)


def _carried_verdict(arrival: Trace, trace: StoredTrace) -> Evaluation | None:
    """Return the evaluation that a masked record brought, as that of its new trace."""
    if not (isinstance(arrival, ExportedTrace) and arrival.evaluation):
        return None
    own = {"id": str(uuid.uuid4()), "trace_id": trace.trace_id, "trace_revision": trace.revision}
    note = "This verdict came with a masked export. Only the rules that fired are listed."
    untied = {"reference_trace_id": None, "erased_at": None}
    return arrival.evaluation.model_copy(
        update=own | untied | {"run_id": trace.run_id, "note": note}
    )


def _redacted_verdict(
    known: Judged | None, trace: StoredTrace, evaluation: Evaluation
) -> Evaluation | None:
    """A leak stays a leak when late data is merged into a trace whose secrets were masked."""
    earlier = known.evaluation if known else None
    if not known or not earlier or earlier.verdict.state != "fail" or secret_spans(evaluation):
        return None
    if not was_redacted(known) or MASK * 4 not in trace.model_dump_json():
        return None
    own = {"id": str(uuid.uuid4()), "run_id": trace.run_id, "trace_revision": trace.revision}
    return earlier.model_copy(update=own)
