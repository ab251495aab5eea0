"""A rule's documentation, read from its docstring and fields."""

import ast
import inspect
import re
import textwrap
from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from typing import Any

from pydantic import AliasChoices
from pydantic.fields import FieldInfo
from pydantic_core import to_jsonable_python

from .rule import Rule

_SECTION = re.compile(r"^(Fails|Passes|Misses|Fix): ?", re.MULTILINE)


@dataclass(frozen=True)
class RuleDocs:
    """The parts of a docstring. An example is an answer, or a JSON object of trace fields."""

    summary: str
    details: str
    fails: tuple[str, ...]
    passes: tuple[str, ...]
    misses: str
    fix: str


@dataclass(frozen=True)
class SettingDocs:
    """One of a rule's settings."""

    name: str
    default: Any
    description: str


@cache
def docs_of(rule: type[Rule]) -> RuleDocs:
    """Split a docstring at its `Fails:`, `Passes:`, `Misses:` and `Fix:` lines."""
    prose, *parts = _SECTION.split(inspect.cleandoc(rule.__doc__ or ""))
    sections = [
        (name, _unwrapped(body)) for name, body in zip(parts[::2], parts[1::2], strict=True)
    ]

    def section(wanted: str) -> tuple[str, ...]:
        return tuple(body for name, body in sections if name == wanted)

    summary, _, details = prose.partition("\n\n")
    return RuleDocs(
        summary=_unwrapped(summary),
        details=details.strip(),
        fails=section("Fails"),
        passes=section("Passes"),
        misses=" ".join(section("Misses")),
        fix=" ".join(section("Fix")),
    )


@cache
def settings_of(rule: type[Rule]) -> tuple[SettingDocs, ...]:
    """Describe each field, using the string that follows it in the source."""
    descriptions = _attribute_docstrings(rule)
    return tuple(
        SettingDocs(name, _default(field), field.description or descriptions.get(name, ""))
        for name, field in rule.model_fields.items()
    )


def aliases_of(field: FieldInfo) -> list[str]:
    """Return the other names under which a setting is accepted."""
    alias = field.validation_alias
    choices = alias.choices if isinstance(alias, AliasChoices) else [alias]
    return [choice for choice in choices if isinstance(choice, str)]


def _default(field: FieldInfo) -> Any:
    default = None if field.is_required() else field.get_default(call_default_factory=True)
    if isinstance(default, set | frozenset):
        default = sorted(default)
    return to_jsonable_python(default, fallback=str)


def _attribute_docstrings(rule: type[Rule]) -> dict[str, str]:
    # Pydantic can do this itself, but then parses every rule's source at start-up.
    try:
        statement = ast.parse(textwrap.dedent(inspect.getsource(rule))).body[0]
    except (OSError, TypeError, SyntaxError):
        return {}
    found = {}
    for field, follower in pairwise(getattr(statement, "body", ())):
        match field, follower:
            case ast.AnnAssign(target=ast.Name(id=name)), ast.Expr(ast.Constant(str(text))):
                found[name] = _unwrapped(text)
    return found


def _unwrapped(text: str) -> str:
    return " ".join(line.strip() for line in text.strip().splitlines())
