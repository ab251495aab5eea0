"""The class that rules extend, and what they can yield."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Literal

from pydantic import BaseModel, ConfigDict, model_validator

from ..model.evaluation import Finding, Notice
from ..model.letter_case import in_their_own_case
from ..model.vocabulary import Kind, Need, Severity
from ..subject.subject import Subject

DEFAULT_PRIOR = 0.2


@dataclass(frozen=True)
class Measurement:
    """A value that a rule measured. `score`, from 0 to 1, replaces the default of 1 or 0."""

    stat: str
    unit: str
    value: float
    threshold: float | None = None
    score: float | None = None


@dataclass(frozen=True)
class Skip:
    """The rule has no answer. If it should have had one it is `defeated`: no gate passes."""

    reason: str
    defeated: bool = False


Outcome = Finding | Notice | Measurement | Skip


@dataclass(frozen=True)
class RuleMeta:
    """What a rule declares in its class statement."""

    name: str
    category: str
    kind: Kind
    needs: frozenset[Need]
    severity: Severity
    question: str | None
    classes: tuple[str, ...]
    weight: float
    version: int
    threshold: str | None
    advisory: bool
    prior: float
    guard: Literal["ask", "deny"] | None = None
    instead: str | None = None


class Rule(BaseModel):
    """A check on a trace. Its fields are its settings, and its docstring is its documentation.

    The class statement declares:

    - `category`: the bundle that `eval_type` selects. Any word will do.
    - `kind`: the kind of claim, which decides how a finding can affect the verdict.
    - `needs`: what the trace must hold; otherwise the rule is skipped.
    - `severity`: orders failures. A critical rule vetoes.
    - `question`, `classes`: the question that it answers and the failure classes that it finds.
    - `weight`, `version`: its weight in the score, and a number to raise when it changes.
    - `threshold`: the setting that holds its limit. Such a policy gates once the user sets it.
    - `advisory`: it reports, and decides nothing unless the user promotes it.
    - `prior`: how common its failure class is among runs.
    - `guard`: the rule can judge a call before it runs, and this is what the guard does by default
      when a finding points into that call.
    - `instead`: what the guard tells the agent to do in place of such a call.
    - `name`: defaults to the class name in snake_case.
    """

    model_config = ConfigDict(extra="forbid", frozen=True, validate_by_name=True, defer_build=True)

    meta: ClassVar[RuleMeta]

    def __init_subclass__(
        cls,
        *,
        category: str | None = None,
        kind: Kind = Kind.DETECTION,
        needs: Iterable[Need] = (),
        severity: Severity = Severity.MEDIUM,
        question: str | None = None,
        classes: Sequence[str] = (),
        weight: float = 1.0,
        version: int = 1,
        threshold: str | None = None,
        advisory: bool = False,
        prior: float = DEFAULT_PRIOR,
        guard: Literal["ask", "deny"] | None = None,
        instead: str | None = None,
        name: str | None = None,
        **config: Any,
    ) -> None:
        super().__init_subclass__(**config)
        if category is None:  # a base that several rules share
            return
        if not 0 < prior < 1 or weight <= 0:
            raise ValueError(f"{cls.__name__}: prior must be between 0 and 1, and weight above 0")
        if guard not in (None, "ask", "deny"):
            raise ValueError(f'{cls.__name__}: guard must be "ask" or "deny"')
        cls.meta = RuleMeta(
            name=name or re.sub(r"(?<=[a-z0-9])(?=[A-Z])", "_", cls.__name__).lower(),
            category=category,
            kind=Kind(kind),
            needs=frozenset(map(Need, needs)),
            severity=Severity(severity),
            question=question,
            classes=tuple(classes),
            weight=weight,
            version=version,
            threshold=threshold,
            advisory=advisory,
            prior=prior,
            guard=guard,
            instead=instead,
        )

    @model_validator(mode="before")
    @classmethod
    def _in_any_case(cls, written: Any) -> Any:
        return in_their_own_case(cls, written)

    def check(self, subject: Subject) -> Iterable[Outcome]:
        """Yield a `Finding` for each fault. Yielding none is a pass."""
        raise NotImplementedError(f"{type(self).__name__} has no check method")
