"""The custom type that allows or denies tool calls by name and arguments."""

import posixpath
import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Annotated, Any, Literal, Self
from urllib.parse import unquote

import re2
from pydantic import Field, model_validator

from ...model.base import Options
from ...model.evaluation import Finding
from ...model.evidence import pointer_keys
from ...model.vocabulary import CUSTOM_CATEGORY, Kind, Need
from ...subject.steps import Step
from ...subject.subject import Subject
from ...text.text import raw_text
from ..rule import Outcome, Rule, Skip

_MAX_VALUE_LENGTH = 4096
_WILDCARDS = {"**/": "(?:.*/)?", "/**": "(?:/.*)?", "**": ".*", "*": "[^/]*", "?": "[^/]"}
_GLOB_PART = re.compile(r"(?:^|(?<=/))\*\*/|/\*\*$|\*\*|.", re.DOTALL)

Glob = Annotated[str, Field(min_length=1, max_length=512)]


class Entry(Options):
    """A tool, and what its arguments must look like for the entry to apply."""

    tool: Glob
    args: dict[Annotated[str, Field(pattern="^(/|$)")], Glob] = Field(default={}, max_length=32)

    def denies(self, step: Step) -> bool:
        """Whether any spelling of the call matches, in any case."""
        names = {step.name, step.name.split("__", 2)[-1] if step.name[:5] == "mcp__" else step.name}
        return any(_glob(self.tool, any_case=True).fullmatch(name) for name in names) and all(
            any(_glob(glob, any_case=True).fullmatch(form) for form in _forms(step, pointer))
            for pointer, glob in self.args.items()
        )

    def allows(self, step: Step) -> bool:
        """Whether every spelling of the call matches, case included."""
        return bool(_glob(self.tool, any_case=False).fullmatch(step.name)) and all(
            (forms := _forms(step, pointer))
            and all(_glob(glob, any_case=False).fullmatch(form) for form in forms)
            for pointer, glob in self.args.items()
        )


class ActionPolicy(
    Rule,
    category=CUSTOM_CATEGORY,
    kind=Kind.POLICY,
    needs={Need.TOOL_CALLS},
    question="tool_use_correct",
):
    """No tool call may match `deny`; with `allow`, every call must match it. Deny wins."""

    allow: tuple[Entry, ...] | None = Field(default=None, max_length=100)
    deny: tuple[Entry, ...] = Field(default=(), max_length=100)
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
        for step in subject.steps:
            try:
                why = self._objection(step)
            except _TooLongError:
                reason = f"an argument of step {step.index} is over {_MAX_VALUE_LENGTH} characters"
                yield Skip(reason, defeated=True)
                continue
            if why:
                message = f"The call of {step.name[:80]} {why}"
                yield Finding(message=message, evidence=[step.span("denied")])

    def _objection(self, step: Step) -> str | None:
        for position, entry in enumerate(self.deny):
            if entry.denies(step):
                return f"is denied by deny[{position}]"
        if self.allow is not None and not any(entry.allows(step) for entry in self.allow):
            return "is not on the allow list"
        return None


class _TooLongError(Exception):
    pass


@lru_cache(maxsize=1024)
def _glob(glob: str, *, any_case: bool) -> Any:
    body = "".join(_WILDCARDS.get(part) or re2.escape(part) for part in _GLOB_PART.findall(glob))
    return re2.compile(("(?is)" if any_case else "(?s)") + body)


def _forms(step: Step, pointer: str) -> set[str]:
    forms = set()
    for value in _values_at(step.input, pointer_keys(pointer)):
        written = raw_text(value)
        if len(written) > _MAX_VALUE_LENGTH:
            raise _TooLongError
        for form in (written, unquote(written), unquote(unquote(written))):
            forms |= {form, _resolved(form)}
    return forms


def _resolved(value: str) -> str:
    scheme, marker, path = value.replace("\\", "/").rpartition("://")
    if not re.search(r"(?:^|/)\.\.?(?:/|$)|//", path):
        return value
    if marker:  # in a URL, ".." never climbs above the host
        host, _, path = path.partition("/")
        return f"{scheme}://{host}{posixpath.normpath('/' + path.lstrip('/'))}"
    return posixpath.normpath(re.sub("^/+", "/", path))


def _values_at(value: Any, keys: list[str]) -> Iterator[Any]:
    if not keys:
        yield value
    elif isinstance(value, dict) and keys[0] in value:
        yield from _values_at(value[keys[0]], keys[1:])
    elif isinstance(value, list):
        for index, item in enumerate(value):
            if keys[0] in ("-", str(index)):
                yield from _values_at(item, keys[1:])
