"""What a tool is, and how its arguments are read."""

import json
from collections.abc import Awaitable, Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Generic, Literal, TypeVar

from pydantic import BaseModel, ValidationError

from iris_core.errors import IrisError
from iris_core.model.base import Wire
from iris_core.model.limits import Limits
from iris_core.model.validation import field_errors

from ..services.caller import Role
from ..services.iris import Iris
from .schemas import Schema, input_schema, output_schema

Reply = dict[str, Any]
Hint = Literal["read_only", "destructive", "idempotent", "open_world"]
READS: frozenset[Hint] = frozenset({"read_only", "idempotent"})

A = TypeVar("A", bound=BaseModel)


class Paged(Wire):
    """What a reply gains when its lists are cut to fit, and its stored text is fenced."""

    next_offset: int | None = None
    untrusted: dict[str, str] | None = None


class InvalidArgumentsError(IrisError):
    """The arguments do not fit the tool's schema."""

    def __init__(self, message: str, field: str, valid: list[str]) -> None:
        super().__init__(message)
        self.field = field
        self.valid = valid


@dataclass(frozen=True)
class Tool(Generic[A]):
    """One tool. `run` is called in a worker thread, unless it is a coroutine function.

    `notes` describes arguments in place of their model, and None leaves one unlisted.
    `links` gives the addresses of what a reply says was created.
    """

    name: str
    description: str
    arguments: type[A]
    run: Callable[[Iris, A], Reply | Awaitable[Reply]]
    reply: type[BaseModel]
    hints: frozenset[Hint] = frozenset()
    notes: Mapping[str, str | None] = field(default_factory=dict)
    links: Callable[[Reply], list[str]] = lambda _: []

    takes_traces: bool = False

    @property
    def roles(self) -> list[Role]:
        """Who may call it, besides admins."""
        return ["ingest"] if self.takes_traces else ["read"] if "read_only" in self.hints else []

    @cached_property
    def input_schema(self) -> Schema:
        """The schema that clients are shown."""
        return input_schema(self.arguments, self.notes)

    @cached_property
    def output_schema(self) -> Schema:
        """The schema of its replies."""
        return output_schema(self.reply)

    def parse(self, sent: Mapping[str, Any], limits: Limits) -> A:
        """Validate arguments. A null is an absent one, as models often send."""
        given = {key: self._decoded(key, value) for key, value in sent.items() if value is not None}
        try:
            return self.arguments.model_validate(given, context=limits)
        except ValidationError as error:
            faults = field_errors(error, self.arguments)
            valid = list(self.input_schema["properties"])
            message = "; ".join(map(str, faults))
            raise InvalidArgumentsError(message, faults[0].field, valid) from None

    def _decoded(self, name: str, value: Any) -> Any:
        # Some clients send every object and array as JSON text.
        wanted = self.input_schema["properties"].get(name, {}).get("type")
        if isinstance(value, str) and wanted in ("object", "array"):
            with suppress(ValueError, RecursionError):
                return json.loads(value)
        return value
