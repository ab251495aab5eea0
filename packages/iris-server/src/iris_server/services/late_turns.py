"""Judge again the turns that were judged before an earlier one of their session arrived."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial
from operator import attrgetter
from typing import TYPE_CHECKING

from iris_core.model.evaluation import Evaluation
from iris_core.model.trace import StoredTrace, Trace
from iris_core.model.vocabulary import ALL_CATEGORIES
from iris_core.subject.subject import HISTORY_TURNS

from ..alerts.queueing import Judgment, queue_alerts
from ..store.packing import PackedTrace, pack_trace
from ..store.records import Judged
from .evaluating import verdict_on
from .history import AsRead, Histories
from .iris import Iris
from .redaction import redacted_trace, was_redacted

if TYPE_CHECKING:
    from ..store.transaction import Transaction


def judge_turns_after(
    iris: Iris, arrived: Sequence[StoredTrace], as_read: AsRead | None, *, alerts: bool
) -> None:
    """Replace those verdicts that the turns that have just been stored change."""
    if not (turns := [trace for trace in arrived if trace.session_id]):
        return
    with iris.store.reading() as db:
        later = list(dict.fromkeys(_later_turns(db, turns)))
    histories = Histories(iris.store.reading, as_read=as_read)
    for trace_id in later:
        with iris.store.reading() as db:
            known = db.traces.get(trace_id)
        if not known or not (old := known.evaluation) or old.eval_type != ALL_CATEGORIES:
            continue
        if new := _changed_verdict(iris, known, old, histories.before(known.trace), turns):
            new.provenance.supersedes = old.id
            judgment = Judgment(known.trace, new, old) if alerts else None
            trace = redacted_trace(iris, known.trace, new)
            packed = pack_trace(trace, known.digest, new)
            is_stored = iris.store.write_beside(partial(_replace, iris, packed, judgment))
            if is_stored and iris.exporter:
                iris.exporter.send(trace, new, is_new=False)


def _changed_verdict(
    iris: Iris,
    known: Judged,
    old: Evaluation,
    history: Sequence[Trace],
    arrived: Sequence[StoredTrace],
) -> Evaluation | None:
    """The LLM judge is not asked again, at a cost that nobody agreed to."""
    judge = partial(verdict_on, iris, known.trace, ask_judge=False)
    if not (known.trace.masked or was_redacted(known) or iris.evaluator.may_ask_judge(known.trace)):
        new = judge(history)
        return new if _outcome(new) != _outcome(old) else None
    # Behind masks or without the judge, all that is sure is a fail that the late turns cause.
    if old.verdict.state == "fail" or (new := judge(history)).verdict.state != "fail":
        return None
    late = {turn.trace_id for turn in arrived}
    others = [turn for turn in history if getattr(turn, "trace_id", None) not in late]
    return new if judge(others).verdict.state != "fail" else None


def _later_turns(db: Transaction, arrived: Sequence[StoredTrace]) -> Iterator[str]:
    sessions = defaultdict(list)
    for trace in sorted(arrived, key=attrgetter("timestamp")):
        sessions[trace.session_id].append(trace)
    for turns in sessions.values():
        own = {turn.trace_id for turn in turns}
        # Nearly always they are the end of their session, which one query shows.
        if not own.issuperset(db.traces.turns_after(turns[0], len(turns))):
            for turn in turns:
                yield from (i for i in db.traces.turns_after(turn, HISTORY_TURNS) if i not in own)


def _outcome(evaluation: Evaluation) -> object:
    return evaluation.verdict.state, [(r.rule_name, r.message) for r in evaluation.failures]


def _replace(iris: Iris, packed: PackedTrace, judgment: Judgment | None, db: Transaction) -> bool:
    if not db.traces.is_current(packed):
        return False
    if judgment and iris.server.notify.webhook.url:
        queue_alerts(iris, db, [judgment])
    db.traces.put([packed])
    return True
