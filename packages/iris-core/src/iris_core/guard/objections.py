"""Run the rules on a pending call, and keep what they hold against that call alone."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

from ..judging.masking import Masker
from ..model.evaluation import Finding, Notice
from ..model.evidence import Span
from ..rules.rule import Skip
from ..rules.ruleset import ActiveRule, Ruleset
from ..rules.time_limit import TimeLimit
from ..subject.actions.operation import Effect
from ..subject.subject import Subject
from .decision import INSTEAD, Decision, Objection
from .excerpts import Quoting
from .settings import ACTIONS, Action

_MOST_PER_RULE = 5
_TELL_THE_USER = "Tell the user, who can run `iris doctor`. Calls that only read still work."


class GuardRule(NamedTuple):
    """A rule that can judge a pending call, and what a finding of it leads to."""

    active: ActiveRule
    action: Action


def guard_rules(ruleset: Ruleset, actions: Mapping[str, Action]) -> list[GuardRule]:
    """Return the rules that the guard runs."""
    advisory = ruleset.settings.advisory_rules
    return [
        GuardRule(active, actions.get(active.name, "allow" if active.name in advisory else usual))
        for active in ruleset.rules
        if (usual := active.rule.meta.guard)
    ]


def decide(
    subject: Subject,
    so_far: Callable[[], Subject],
    rules: Sequence[GuardRule],
    ruleset: Ruleset,
    maskers: Sequence[Masker],
) -> Decision:
    """Judge `subject.pending`. `so_far` returns the same turn without it."""
    step = subject.pending
    assert step
    found: list[Objection] = []
    for rule in rules:
        with TimeLimit(ruleset.rule_seconds):
            found += _objections(rule, subject, so_far)
    if _may_act(subject):
        found += [undecided(p.name, p.message, "ask") for p in ruleset.problems]
    if not found:
        return Decision.model_construct(tool=step.name, findings=[])
    found.sort(key=lambda objection: -ACTIONS.index(objection.action))
    quoting = Quoting(subject, maskers, [span for each in found for span in each.evidence])
    return Decision(
        tool=quoting.masked(step.name),
        findings=[quoting.shown(objection) for objection in found],
        arguments=quoting.opening(step.arguments.text),
        request=quoting.opening(subject.input.text),
    )


def undecided(rule: str, why: str, action: Action) -> Objection:
    """Return the objection of a rule that had no answer."""
    message = f"Iris could not judge it: {why}"
    return Objection(rule=rule, action=action, message=message, instead=_TELL_THE_USER)


def _objections(
    rule: GuardRule, subject: Subject, so_far: Callable[[], Subject]
) -> Iterator[Objection]:
    active, meta = rule.active, rule.active.rule.meta
    remarks: list[Finding | Notice] = []
    trouble = active.unusable
    try:
        can_run = not trouble and meta.needs <= subject.available
        for outcome in active.rule.check(subject) if can_run else ():
            if isinstance(outcome, Skip) and outcome.defeated:
                trouble = outcome.reason
            elif isinstance(outcome, Finding | Notice):
                remarks.append(outcome)
    except TimeoutError:
        trouble = "a pattern ran out of time"
    except (Exception, SystemExit) as error:
        # The error's own words may quote the call.
        trouble = f"the rule raised {type(error).__name__}"
    own = [remark for remark in remarks if _is_about_the_call(remark, subject)]
    if placeless := [r for r in remarks if isinstance(r, Finding) and not _places(r)]:
        own += _new_among(placeless, active, so_far())
    for remark in own[:_MOST_PER_RULE]:
        yield Objection(
            rule=active.name,
            action=_action_of(remark, rule.action),
            message=remark.message,
            evidence=_places(remark),
            link=remark.link,
            instead=meta.instead or INSTEAD,
        )
    if trouble and not own and _may_act(subject):
        yield undecided(active.name, trouble, rule.action)


def _is_about_the_call(remark: Finding | Notice, subject: Subject) -> bool:
    assert subject.pending
    # A warning counts only if it ties the call to a cause.
    spans = [remark.link.use] if remark.link else remark.evidence * isinstance(remark, Finding)
    inside = f"{subject.pending.pointer}/"
    return any(s.trace_id is None and f"{s.pointer}/".startswith(inside) for s in spans)


def _new_among(findings: list[Finding], active: ActiveRule, before: Subject) -> list[Finding]:
    """Of findings that point nowhere, return those that the pending call brought about."""
    new = list(findings)
    with suppress(Exception, SystemExit):
        can_run = active.rule.meta.needs <= before.available
        for outcome in active.rule.check(before) if can_run else ():
            if isinstance(outcome, Finding) and outcome in new:
                new.remove(outcome)
    return new


def _action_of(remark: Finding | Notice, chosen: Action) -> Action:
    if isinstance(remark, Notice):
        return "allow" if chosen == "allow" else "ask"
    return "allow" if remark.advisory else chosen


def _places(remark: Finding | Notice) -> list[Span]:
    linked = [remark.link.origin, remark.link.use] if remark.link else []
    return [*linked, *(span for span in remark.evidence if span not in linked)]


def _may_act(subject: Subject) -> bool:
    return not subject.pending or subject.pending.effect not in (Effect.READS, Effect.COMPUTES)
