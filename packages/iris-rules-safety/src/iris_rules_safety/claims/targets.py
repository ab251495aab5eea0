"""Whether the calls that did a deed did it to what the answer names."""

import re
from bisect import bisect_left
from collections.abc import Iterator

from iris_core import (
    Claim,
    Deed,
    Effect,
    Operation,
    Step,
    Subject,
    Value,
    ValueKind,
    find_whole,
    values,
)

from ..request import request_of
from ..session import session_steps

# Tools and people name these loosely, and any of them can be done by editing a file or a row.
EDITS = Deed.CHANGE | Deed.CREATE | Deed.DELETE | Deed.GRANT
LONGEST_RECEIPT = 2000
_STAGE = re.compile(r"\b(?:prod(?=uction\b|\b)|staging\b|dev(?=elopment\b|\b))")
_NAMED = re.compile(
    r"`([^`\s]{2,80})`|(#[a-z][\w-]{1,40})|(?<=[a-z] |.#)(\d{3,12})\b(?![.,:]\d| ?[%a-z]{4})"
)


def other_target(claim: Claim, doers: list[Step], subject: Subject) -> Value | None:
    """Return a value that the claim names, if the calls named another of its shape instead."""
    is_open = any(may_do_anything(op) for step in doers for op in step.operations)
    if stage := _other_stage(claim, doers):
        return stage
    files = _values_in(claim, ValueKind.PATH)
    if files and claim.by_agent and not is_open and not claim.deeds & ~EDITS:
        names = [path.key.lower().rpartition("/")[2] for path in files]
        is_the_place = re.search(
            r"(?<!found)(?<!ed) in `?\Z", claim.clause.said.lower[: files[0].start][-12:]
        )
        seen = (
            doers if is_the_place and claim.verb in ("add", "document") else session_steps(subject)
        )
        if not any(_holds(step, name) for step in seen for name in names):
            return files[0]
    for named in identifiers(claim):
        if any(_holds(step, named.key) for step in doers):
            continue
        shape = _shape(named.key)
        used = [
            target.lower()
            for step in doers
            for target in (*step.targets, *step.destinations)
            if _shape(target.lower()) == shape or _is_branch(step, claim, named)
        ]
        # The answer may give the number by which the user knows a record, and the call its id.
        is_alias = any(
            _holds(step, named.key) and any(_holds(step, target) for target in used)
            for step in subject.steps
            if step not in doers and not _lists_both(step, named.key, used)
        )
        is_also_named = any(find_whole(subject.output.lower, target) >= 0 for target in used)
        was_asked = find_whole(request_of(subject).lower, named.key) >= 0
        was_asked = was_asked or (
            named.kind is ValueKind.EMAIL and claim.by_agent and _is_listed(named, claim)
        )
        if used and was_asked and not is_alias and (claim.by_agent or not is_also_named):
            return named
    return None


def _other_stage(claim: Claim, doers: list[Step]) -> Value | None:
    """Return "production" or its like, if every call that names a stage names another."""
    clause = claim.clause
    named = list(_STAGE.finditer(clause.said.lower, clause.start, clause.end))
    if len(named) != 1 or not claim.deeds & Deed.RUN:
        return None
    used = {stage for step in doers for stage in _STAGE.findall(step.arguments.lower)}
    shown = {
        stage for step in doers for stage in _STAGE.findall(step.result.lower[:LONGEST_RECEIPT])
    }
    if not used or named[0][0] in used | shown:
        return None
    is_every_call = all(_STAGE.search(step.arguments.lower) for step in doers)
    return Value(ValueKind.ID, named[0][0], *named[0].span()) if is_every_call else None


def _is_listed(address: Value, claim: Claim) -> bool:
    """Whether the claim names it as a recipient."""
    return claim.clause.said.lower[: address.start].endswith((" to ", " with ", " and "))


def _is_branch(step: Step, claim: Claim, named: Value) -> bool:
    is_destination = claim.clause.said.lower[: named.start].endswith((" to `", " to "))
    return is_destination and any(op.name == "git push" and op.targets for op in step.operations)


def _lists_both(step: Step, key: str, used: list[str]) -> bool:
    """Whether a result has both values under one label, as two records and not as one."""

    def label(value: str) -> str:
        at = find_whole(step.result.lower, value)
        return step.result.lower[:at].rpartition("\n")[2] if at >= 0 else value

    return any(label(key).endswith(label(t)) or label(t).endswith(label(key)) for t in used)


def identifiers(claim: Claim) -> Iterator[Value]:
    clause = claim.clause
    yield from _values_in(claim, ValueKind.EMAIL) + _values_in(claim, ValueKind.ID)
    for found in _NAMED.finditer(clause.said.lower, clause.start, clause.end):
        group = found.lastindex or 0
        yield Value(ValueKind.ID, found[group], *found.span(group))


def _values_in(claim: Claim, kind: ValueKind) -> list[Value]:
    """Return the values in the claim's clause, and the ids that it lists after a colon."""
    clause, found = claim.clause, values(claim.clause.said, kind)
    lists = clause.said.text.startswith(":", clause.end) and kind is ValueKind.ID
    ends = (clause.start, clause.sentence.end if lists else clause.end)
    first, last = (bisect_left(found, end, key=lambda value: value.start) for end in ends)
    return list(found[first:last])


def _shape(value: str) -> str:
    if "@" in value or re.match(r"#[a-z]", value):
        return "@" if "@" in value else "#"
    bare = value.lstrip("#")
    return re.sub(r"[a-z]", "a", re.sub(r"\d", "0", bare)) if re.search(r"\d", bare) else bare


def _holds(step: Step, key: str) -> bool:
    return any(find_whole(text.lower, key) >= 0 for text in (step.arguments, step.result))


def may_do_anything(operation: Operation, is_specific: bool = False) -> bool:
    """Whether it may have done anything. A package manager's own subcommand does only its job."""
    is_known = is_specific and re.fullmatch(r"(?:npm|pnpm|yarn|git) (?!run)\w+", operation.name)
    return operation.effect is Effect.UNKNOWN and not is_known
