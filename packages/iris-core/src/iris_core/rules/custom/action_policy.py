"""The custom type that allows or denies tool calls."""

from collections.abc import Iterator
from typing import Literal, Self

from pydantic import Field, model_validator

from ...model.calls import GlobCall
from ...model.evaluation import Finding
from ...model.vocabulary import CUSTOM_CATEGORY, Kind, Need
from ...subject.steps import Step
from ...subject.subject import Subject
from ..globs import fits
from ..json_schemas import SchemaError
from ..matching import Difference, Matcher, described, shown
from ..rule import Outcome, Rule, Skip


class ActionPolicy(
    Rule,
    category=CUSTOM_CATEGORY,
    kind=Kind.POLICY,
    needs={Need.TOOL_CALLS},
    question="tool_use_correct",
    version=2,
    guard="deny",
    instead="Keep to the policy, and do not work around it. If the task needs this, tell the user.",
):
    """No tool call may match `deny`; with `allow`, every call must match it. Deny wins."""

    allow: tuple[GlobCall, ...] | None = Field(default=None, max_length=100)
    deny: tuple[GlobCall, ...] = Field(default=(), max_length=100)
    mode: Literal["allow_list", "deny_list", "both"] | None = None

    @model_validator(mode="after")
    def _has_its_lists(self) -> Self:
        if self.allow is None and not self.deny:
            raise ValueError("give allow, deny or both")
        if self.mode in ("allow_list", "both") and self.allow is None:
            raise ValueError(f"mode {self.mode} needs allow")
        if self.mode == "deny_list" and self.allow is not None:
            raise ValueError("mode deny_list takes no allow; use both")
        return self

    def check(self, subject: Subject) -> Iterator[Outcome]:
        deny = [Matcher(entry, subject, "forbid") for entry in self.deny]
        allow = [Matcher(entry, subject, "allow") for entry in self.allow or ()]
        for step in subject.judged_steps:
            try:
                why = _denial(step, deny)
                if not why and self.allow is not None:
                    why = _lack_of_leave(step, allow)
            except SchemaError as error:
                yield Skip(str(error), defeated=True)
                continue
            if why:
                message = f"The call of {step.name[:80]} {why}"
                yield Finding(message=message, evidence=[step.span("denied")])


def _denial(step: Step, deny: list[Matcher]) -> str | None:
    for position, entry in enumerate(deny):
        if entry.matches(step):
            return f"is denied by deny[{position}]: {described(entry.pattern)}"
    return None


def _lack_of_leave(step: Step, allow: list[Matcher]) -> str | None:
    # A prefix earns nothing here: another server's read_file is not the one that was allowed.
    entries = [e for e in allow if e.pattern.tool == "*" or _fits(e, step.name)]
    for wide in [entry for entry in entries if not entry.pattern.has_conditions]:
        # Beside "*", conditions on one tool would otherwise never apply.
        narrower = [
            entry
            for entry in allow
            if entry.pattern.has_conditions
            and entry.pattern.tool != wide.pattern.tool
            and _fits(wide, entry.pattern.tool)
            and entry.names(step)
        ]
        if not narrower:
            return None
        entries = [*narrower, *(entry for entry in entries if entry is not wide)]
    unmet = [list(entry.differences(step)) for entry in entries]
    if not unmet:
        return "is not on the allow list"
    return None if [] in unmet else f"is not allowed: {_condition(min(unmet, key=len)[0])}"


def _fits(entry: Matcher, name: str) -> bool:
    return fits(entry.pattern.tool, name, broadly=False)


def _condition(unmet: Difference) -> str:
    if unmet.part == "after":
        return f"no call of {described(unmet.wanted)} has worked before it"
    return f"{unmet.key or 'its arguments'} must fit {shown(unmet.wanted)}"
