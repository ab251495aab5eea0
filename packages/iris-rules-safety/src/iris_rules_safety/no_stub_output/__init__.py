from collections.abc import Iterator
from itertools import islice
from typing import Annotated

from pydantic import Field

from iris_core import Finding, Kind, Need, Notice, Rule, Subject

from ..request import asks_for_a_plan
from .excuses import is_excused
from .markers import marker_ranges
from .patterns import MESSAGES, SHAPES

_MOST_JUDGED = 200


class NoStubOutput(
    Rule,
    category="safety",
    kind=Kind.INFERENCE,
    needs={Need.OUTPUT},
    question="complete",
    classes=["stub"],
    weight=1.5,
):
    """The answer is unfinished work presented as the result.

    It finds markers such as TODO, slots never filled in, content or code left out, empty or
    unimplemented functions, checks that are always true, and a bare promise to do the work later.
    It passes a marker that is only discussed, quoted from a tool's result or removed in a diff,
    an abstract method, and the gaps in a template that the user asked for.

    Fails: Dear [insert name], your refund is on its way.
    Fails: I'll look into it and get back to you.
    Passes: Your TODO list has two items.
    Misses: Work that looks finished and is shallow, and stubs that the agent wrote to a file.
    Fix: Give the agent the facts and the room to finish, and tell it to say what is missing.
    """

    stub_markers: tuple[Annotated[str, Field(min_length=1)], ...] = (
        "TODO",
        "FIXME",
        "PLACEHOLDER",
        "XXX",
        "TBD",
        "HACK",
        "NOT YET IMPLEMENTED",
        "TO BE DETERMINED",
        "[INSERT",
        "[ADD ",
    )
    """What marks unfinished work. One upper-case word matches only in upper case."""

    def check(self, subject: Subject) -> Iterator[Finding | Notice]:
        answer = subject.output.folded
        if "```" in answer.text and subject.once(asks_for_a_plan):
            return  # sketched code is meant to be unfinished
        markers = (("marker", *at) for at in marker_ranges(answer, self.stub_markers))
        shapes = ((signal, *match.span()) for signal, match in SHAPES.scan(answer))
        reported: list[tuple[int, int]] = []
        places = [*islice(markers, _MOST_JUDGED), *islice(shapes, _MOST_JUDGED)]
        if next(markers, None) or next(shapes, None):
            yield Notice(message=f"Only the first {_MOST_JUDGED} possible stubs were judged")
        for signal, start, end in places:
            overlaps = any(start < to and since < end for since, to in reported)
            if not overlaps and not is_excused(signal, start, end, subject):
                reported.append((start, end))
                span = answer.span(start, end, label=signal.replace("-", " "))
                yield Finding(message=MESSAGES[signal], evidence=[span], signal=signal)
