"""Queue alerts in the transaction that stores their verdicts."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime, timedelta
from typing import TYPE_CHECKING, NamedTuple
from urllib.parse import urlencode

from iris_core.judging.masking import mask_text
from iris_core.model.evaluation import Evaluation, RuleResult
from iris_core.model.trace import StoredTrace
from iris_core.rules.ruleset import digest

from ..services.iris import Iris
from .drift import AgentWatch
from .messages import Alert
from .settings import Event

if TYPE_CHECKING:
    from ..store.records import StoredStop
    from ..store.transaction import Transaction

_FRESH = timedelta(hours=1)
# The first of a storm waits for this long, so that one message can count the rest.
_GATHERING = timedelta(seconds=1)


class Judgment(NamedTuple):
    """A verdict that is about to be stored, and the one that its trace had."""

    trace: StoredTrace
    evaluation: Evaluation
    earlier: Evaluation | None


def queue_alerts(iris: Iris, db: Transaction, judged: Sequence[Judgment]) -> None:
    """Queue what these verdicts give cause for. Call it before they are stored."""
    now, webhook = datetime.now(UTC), iris.server.notify.webhook
    fresh = [one for one in judged if _ended(one.trace) > now - _FRESH]
    if not fresh:
        return
    db.alerts.lock()
    firsts: dict[str, tuple[Alert, str]] = {}
    counts: Counter[str] = Counter()
    for trace, alert in (*_failures(iris, db, fresh, now), *_changes(iris, db, fresh, now)):
        # A new kind's message is also the first about that failure.
        event = "failure" if alert.event == "new_kind" else alert.event
        kind = digest([event, trace.agent_name, alert.rule])
        firsts.setdefault(kind, (alert, trace.trace_id))
        counts[kind] += 1
    pause = timedelta(minutes=webhook.cooldown_minutes)
    for kind, (alert, trace_id) in firsts.items():
        alert.agent = mask_text(alert.agent, iris.evaluator.maskers)
        body = alert.model_dump_json(exclude_none=True)
        db.alerts.add(kind, trace_id, body, counts[kind], now + _GATHERING, pause)


def queue_stop_alert(iris: Iris, db: Transaction, stop: StoredStop) -> None:
    """Queue the alert about a call that the guard stopped."""
    webhook, worst = iris.server.notify.webhook, stop.decision.findings[0]
    if not webhook.url or "guard_stop" not in webhook.events:
        return
    alert = Alert(
        event="guard_stop",
        at=stop.created_at,
        agent=stop.agent_name,
        reason=worst.message,
        page=f"/stopped?id={stop.stop_id}",
        rule=worst.rule,
    )
    kind, body = digest([alert.event, alert.agent, alert.rule]), alert.model_dump_json()
    pause = timedelta(minutes=webhook.cooldown_minutes)
    db.alerts.add(kind, stop.stop_id, body, 1, stop.created_at + _GATHERING, pause)


def _ended(trace: StoredTrace) -> datetime:
    # Capped, since the sum of a sender's figures can lie past the year 9999.
    began = min(trace.timestamp or trace.created_at, trace.created_at)
    return began + min(timedelta(milliseconds=trace.latency_ms or 0), timedelta(days=7))


def _failures(
    iris: Iris, db: Transaction, judged: Sequence[Judgment], now: datetime
) -> Iterator[tuple[StoredTrace, Alert]]:
    """Yield an alert about each trace's worst new finding or, failing that, one of a new kind."""
    webhook, seen = iris.server.notify.webhook, None
    for trace, evaluation, earlier in judged:
        new = [r for r in _deciding(evaluation) if r.rule_name not in _names(earlier)]
        for result in new:
            seen = _kinds_seen(db) if seen is None else seen
            is_novel = (kind := (trace.agent_name, result.rule_name)) not in seen
            seen.add(kind)
            causes: dict[Event, bool] = {
                "failure": result is new[0] and result.severity.rank >= webhook.min_severity.rank,
                "new_kind": is_novel,
            }
            query = urlencode({"rule": result.rule_name})
            if events := [event for event in causes if causes[event] and event in webhook.events]:
                yield (
                    trace,
                    Alert(
                        event=events[0],
                        at=now,
                        agent=trace.agent_name,
                        reason=result.message,
                        page=f"/traces/{trace.trace_id}/evidence?{query}",
                        rule=result.rule_name,
                        severity=result.severity,
                        trace_id=trace.trace_id,
                        first_of_kind=is_novel,
                    ),
                )
                break  # One message a trace: its page shows the rest.


def _deciding(evaluation: Evaluation | None) -> list[RuleResult]:
    if evaluation is None or evaluation.verdict.state != "fail":
        return []
    return [result for result in evaluation.failures if result.role != "advisory"]


def _names(evaluation: Evaluation | None) -> set[str]:
    return {result.rule_name for result in _deciding(evaluation)}


def _kinds_seen(db: Transaction) -> set[tuple[str, str]]:
    db.flush()  # Other writes may share this commit.
    sums = db.totals.sums("finding_totals", by=["agent_name", "rule", "status"])
    return {(row["agent_name"], row["rule"]) for row in sums if row["status"] != "advisory"}


def _changes(
    iris: Iris, db: Transaction, judged: Sequence[Judgment], now: datetime
) -> Iterator[tuple[StoredTrace, Alert]]:
    """Show each trace's first verdict to its agent's watch. Test runs are not production."""
    events, by_agent = iris.server.notify.webhook.events, defaultdict(list)
    for one in judged if {"pass_rate_fall", "cost_rise"}.intersection(events) else ():
        if one.earlier is None and not one.trace.run_id:
            by_agent[digest(one.trace.agent_name)].append(one)
    if not by_agent:
        return
    states = db.alerts.watches(by_agent)
    for key, own in by_agent.items():
        watch = AgentWatch.model_validate_json(states.get(key, "{}"))
        for trace, evaluation, _ in own:
            for event, page, reason in _seen_by(watch, trace, evaluation):
                is_plain = mask_text(trace.agent_name, iris.evaluator.maskers) == trace.agent_name
                page += f"?{urlencode({'agent': trace.agent_name})}" * is_plain
                if event in events:
                    yield (
                        trace,
                        Alert(
                            event=event, at=now, agent=trace.agent_name, reason=reason, page=page
                        ),
                    )
        states[key] = watch.model_dump_json()
    db.alerts.save_watches(states)


def _seen_by(
    watch: AgentWatch, trace: StoredTrace, evaluation: Evaluation
) -> Iterator[tuple[Event, str, str]]:
    if fall := watch.see_verdict(evaluation.passed):
        said = f"{fall.after:.0%} of the last {fall.traces:,} traces passed"
        yield "pass_rate_fall", "/", f"{said}, against {fall.before:.0%} before."
    if trace.cost_usd is not None and (rise := watch.see_cost(trace.cost_usd)):
        said = f"The last {rise.traces:,} traces cost ${rise.after:.4f} each"
        yield "cost_rise", "/costs", f"{said}, against ${rise.before:.4f} before."
