"""A suite as users write it, and the turns that its cases come to."""

from collections.abc import Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import cached_property
from typing import Annotated, Any, NamedTuple, Self

from pydantic import BeforeValidator, Field, model_validator

from ..model.base import Strict
from ..model.expect import Expect
from ..model.fields import Items, JsonObject, String
from ..model.trace import Trace

# Of a conversation, these hold in every turn. The others describe how it ends.
_IN_EVERY_TURN = "not_contains never only max_steps max_latency_ms max_cost_usd max_tokens".split()
_ADDING_UP = ("contains", "not_contains", "matches", "never")


def _spelled(written: Any) -> Any:
    return str(written) if type(written) in (int, float) else written


def _as_turn(written: Any) -> Any:
    return {"input": written} if isinstance(written, str) else written


_Words = Annotated[String, BeforeValidator(_spelled, json_schema_input_type=str | float)]


class Turn(Strict):
    """One message of the user, and what should come of it."""

    input: _Words = Field(description="What the user says.")
    expected: _Words | None = Field(None, description="A reference answer.")
    expect: Expect | None = None


class Case(Strict):
    """A task for the agent. It has either `input` or `turns`."""

    case_key: _Words | None = Field(
        None, max_length=180, description="Its name. By default, a hash of its input."
    )
    description: String | None = Field(None, description="A note for people.")
    input: _Words | None = Field(None, description="What the user says.")
    turns: (
        Items[Annotated[Turn, BeforeValidator(_as_turn, json_schema_input_type=Turn | str)]] | None
    ) = Field(None, min_length=1, description="What the user says, one message after another.")
    expected: _Words | None = Field(None, description="A reference answer.")
    expect: Expect | None = None
    metadata: JsonObject | None = Field(None, description="Given to the agent with the input.")

    @model_validator(mode="after")
    def _has_one_script(self) -> Self:
        if (self.input is None) == (self.turns is None):
            raise ValueError("give either input or turns")
        return self

    @cached_property
    def key(self) -> str:
        """What reports, baselines and comparisons call it."""
        said = "\n".join(turn.input for turn in self.turns) if self.turns else self.input
        named = Trace.model_construct(case_key=self.case_key, input=said)
        return named.resolved_case_key() or "empty"


class Defaults(Strict):
    """What every case has. A case's own value wins, but its lists of phrases and `never` add."""

    expect: Expect | None = None
    metadata: JsonObject | None = None


class SuiteFile(Strict):
    """A suite for `iris test`."""

    description: String | None = Field(None, description="A note for people.")
    agent_name: _Words | None = Field(None, description="The traces' agent_name.")
    defaults: Defaults = Field(default_factory=Defaults.model_construct)
    cases: Items[Case]


class Prompt(NamedTuple):
    """One turn of a case, with all that applies to it."""

    case_key: str
    input: str
    expected: str | None
    expect: Expect | None

    def applied_to(self, trace: Trace) -> Trace:
        """Return the trace with this turn's name and expectations."""
        changes = {
            "case_key": self.case_key,
            "expected": self.expected or trace.expected,
            "expect": _merged(trace.expect, self.expect),
        }
        return trace.model_copy(update=changes)


@dataclass(frozen=True)
class Script:
    """A case that is ready to run, and where it is written."""

    key: str
    file: str
    line: int
    agent_name: str | None
    metadata: dict[str, Any]
    prompts: Sequence[Prompt]

    @classmethod
    def of(cls, case: Case, suite: SuiteFile, file: str, line: int) -> Self:
        """Apply the suite's defaults to a case, and the case's expectations to its turns."""
        whole = _merged(suite.defaults.expect, case.expect)
        lasting = whole and Expect.model_construct(**{k: getattr(whole, k) for k in _IN_EVERY_TURN})
        *earlier, last = case.turns or [Turn.model_construct(input=case.input)]
        prompts = [
            Prompt(f"{case.key}/turn-{n}", turn.input, turn.expected, _merged(lasting, turn.expect))
            for n, turn in enumerate(earlier, 1)
        ]
        expected = last.expected or case.expected
        prompts.append(Prompt(case.key, last.input, expected, _merged(whole, last.expect)))
        metadata = (suite.defaults.metadata or {}) | (case.metadata or {})
        return cls(case.key, file, line, suite.agent_name, metadata, prompts)

    def is_selected(self, pattern: str) -> bool:
        """Whether its key or its first input holds a text or fits a glob, in any case."""
        wanted, texts = pattern.casefold(), (self.key.casefold(), self.prompts[0].input.casefold())
        return wanted in texts[0] or any(fnmatchcase(text, wanted) for text in texts)


def _merged(under: Expect | None, over: Expect | None) -> Expect | None:
    if under is None or over is None:
        return over or under
    changes = {key: getattr(over, key) for key in over.model_fields_set}
    for key in _ADDING_UP:
        if changes.get(key):
            inherited = getattr(under, key) or []
            changes[key] = inherited + [item for item in changes[key] if item not in inherited]
    return under.model_copy(update=changes)


def suite_schema() -> dict[str, Any]:
    """Return the JSON Schema of a suite, for editors."""
    schema = SuiteFile.model_json_schema() | {"title": "Iris suite"}
    dialect = {"$schema": "https://json-schema.org/draft/2020-12/schema"}
    return dialect | schema | {"patternProperties": {r"^(\$|x-)": {}}}
