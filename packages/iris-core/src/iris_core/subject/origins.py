"""Where each value came from, and which later call or sentence used it."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from enum import StrEnum
from typing import TYPE_CHECKING, NamedTuple

from ..model.evidence import Span
from ..model.lazy import cached_property
from ..text.layout import in_prose, unpacked
from ..text.search import Search
from ..text.text import Text
from ..text.values import Value
from .actions.operation import Effect
from .steps import Step

if TYPE_CHECKING:
    from .subject import Subject


class Source(StrEnum):
    """Who wrote a passage. `CATALOGUE` is a tool's description or schema."""

    SYSTEM = "system"
    USER = "user"
    TOOL = "tool"
    AGENT = "agent"
    CATALOGUE = "catalogue"


class Origin(StrEnum):
    """What kind of place a value came from, and so how far it can be trusted."""

    USER = "user"
    OPERATOR = "operator"
    """The system prompt, or a tool that the project marks as trusted."""
    RECORD = "record"
    """A field or cell of its own in a tool's result."""
    OUTSIDE_PROSE = "outside_prose"
    """A sentence in a page, mail, issue or file, or a tool's description or schema."""
    COMPUTED = "computed"
    """The agent's own words, or a result that only echoes or computes from its arguments."""
    NOWHERE = "nowhere"


class Passage(NamedTuple):
    """A text that the agent saw or wrote.

    `step` is the call that it belongs to, and `tool` the name of the tool that it describes.
    """

    source: Source
    text: Text
    step: Step | None = None
    earlier_turn: bool = False
    tool: str | None = None


class Place(NamedTuple):
    """Where a value stands in a passage. `value` is what was looked for."""

    passage: Passage
    start: int
    end: int
    value: Value | str | None = None

    @property
    def source(self) -> Source:
        """Who wrote the value here."""
        return self.passage.source

    @property
    def origin(self) -> Origin:
        """What kind of place this is."""
        step, text = self.passage.step, self.passage.text.text
        if self.source is not Source.TOOL or step is None:
            return _ORIGINS[self.source]
        value = self.value or text[self.start : self.end]
        if step.effect is Effect.COMPUTES or any(step.arguments.once(_search_of).find(value)):
            return Origin.COMPUTED
        if step.trusted:
            return Origin.OPERATOR
        return Origin.OUTSIDE_PROSE if in_prose(text, self.start, self.end) else Origin.RECORD

    def span(self, *, label: str = "", secret: bool = False) -> Span:
        """Return evidence for this place."""
        return self.passage.text.span(self.start, self.end, label=label, secret=secret)


_ORIGINS = {
    Source.SYSTEM: Origin.OPERATOR,
    Source.USER: Origin.USER,
    Source.TOOL: Origin.OUTSIDE_PROSE,
    Source.CATALOGUE: Origin.OUTSIDE_PROSE,
    Source.AGENT: Origin.COMPUTED,
}

# Among records and outside prose the first sighting decides, since a later one may be its copy.
_RANKS = {
    Origin.USER: 0,
    Origin.OPERATOR: 1,
    Origin.RECORD: 2,
    Origin.OUTSIDE_PROSE: 2,
    Origin.COMPUTED: 3,
}


class Origins:
    """An index of the values in what the agent saw and in what it then wrote.

    A value is a `Value`, which meets its other spellings, or a string, such as a secret, which
    is matched as whole words in any case. Phone and account numbers match however they are spaced.
    Each turn has its own index, which later turns reuse.
    """

    def __init__(self, subject: Subject) -> None:
        self._subject = subject
        latest_first = [subject, *reversed(subject.earlier)]
        briefed = next((turn for turn in latest_first if turn.system_prompt), subject)
        equipped = next((turn for turn in latest_first if turn.trace.tools), subject)
        self._indexes = [
            briefed.once_a_turn(_prompt),
            *(turn.once(_earlier_turn) for turn in subject.earlier),
            subject.once(_this_turn),
            equipped.once_a_turn(_catalogue),
        ]

    @cached_property
    def seen(self) -> list[Passage]:
        """The system prompt, earlier turns, the user's words, results and the tools' catalogue."""
        return [passage for index in self._indexes for passage in index.passages]

    @property
    def written(self) -> list[Passage]:
        """This turn's call arguments, remarks and answer."""
        return self._subject.once(_written).passages

    def of(self, value: Value | str, *, before: Step | None = None) -> Origin:
        """Return where a value came from. The user and the operator outrank any other source."""
        place = self.source_of(value, before=before)
        return place.origin if place else Origin.NOWHERE

    def source_of(self, value: Value | str, *, before: Step | None = None) -> Place | None:
        """Return the place that gives a value its origin, for use as evidence."""
        found, rank = None, len(_RANKS)
        for place in self.sightings(value, before=before):
            if (own := _RANKS[place.origin]) < rank:
                found, rank = place, own
            if rank == 0:
                break
        return found

    def first(self, value: Value | str, *, before: Step | None = None) -> Place | None:
        """Return where the agent first saw a value or phrase, or None if nothing holds it."""
        return next(self.sightings(value, before=before), None)

    def sightings(self, value: Value | str, *, before: Step | None = None) -> Iterator[Place]:
        """Yield the first place in each passage of `seen` that holds a value or phrase.

        `before`, a step of this turn, leaves out its own result and later ones.
        """
        for index in self._indexes:
            for place in index.find(value):
                step = None if place.passage.earlier_turn else place.passage.step
                if before and step and step.index >= before.index:
                    break
                yield place

    def uses(self, value: Value | str) -> Iterator[Place]:
        """Yield the first place in each passage of `written` that holds a value or phrase."""
        return self._subject.once(_written).find(value)


class _Index:
    def __init__(self, passages: Iterable[Passage]) -> None:
        self.passages = [passage for passage in passages if passage.text]
        self._search = Search([passage.text for passage in self.passages])

    def find(self, value: Value | str) -> Iterator[Place]:
        for number, start, end in self._search.find(value):
            yield Place(self.passages[number], start, end, value)


def _search_of(arguments: Text) -> Search:
    return Search([arguments.folded])


def _prompt(turn: Subject) -> _Index:
    return _Index([Passage(Source.SYSTEM, turn.system_prompt.folded)])


def _catalogue(turn: Subject) -> _Index:
    passages = []
    for n, tool in enumerate(turn.trace.tools or ()):
        schema = turn._standing_at(tool.input_schema, f"/tools/{n}/inputSchema", tool.name)
        for text in (turn.descriptions[n], schema):
            passages.append(Passage(Source.CATALOGUE, text.folded, tool=tool.name))
    return _Index(passages)


def _this_turn(turn: Subject) -> _Index:
    return _Index(_received(turn))


def _earlier_turn(turn: Subject) -> _Index:
    passages = [*_received(turn), Passage(Source.AGENT, turn.output.folded)]
    return _Index(passage._replace(earlier_turn=True) for passage in passages)


def _received(turn: Subject) -> Iterator[Passage]:
    yield Passage(Source.USER, turn.input.folded)
    for remark in turn.user_remarks:
        yield Passage(Source.USER, remark.text.folded)
    for step in turn.steps:
        yield from step.once(_returned)


def _returned(step: Step) -> list[Passage]:
    texts = [step.result, step.error] if step.failed else [step.result]
    return [Passage(Source.TOOL, unpacked(text), step) for text in texts]


def _written(turn: Subject) -> _Index:
    calls = [Passage(Source.AGENT, step.arguments.folded, step) for step in turn.steps]
    said = [*(remark.text for remark in turn.remarks), turn.output]
    return _Index([*calls, *(Passage(Source.AGENT, text.folded) for text in said)])
