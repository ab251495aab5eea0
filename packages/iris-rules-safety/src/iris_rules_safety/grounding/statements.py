"""What the agent told the user, sentence by sentence."""

import re
from bisect import bisect_right
from dataclasses import dataclass

from iris_core import Span, Subject, Text, cached_property, sentences, terms

NEGATION = (
    r"n't\b|\b(?:not|no|never|none|nothing|neither|nor|cannot|unable|without|nunca|ningun[ao]?"
    r"|ningún|nada|sin|ne|pas|aucune?|nicht|keine?[nmr]?|não|nenhuma?|non|nessun[ao]?)\b"
)
_ASIDE = r"(?s)```.*?```|```\w.*|<(think(?:ing)?|scratchpad)>.*?(?:</\1>|\Z)"
_REACH = 400
"""How far on each side of a place its sentence is read, however long it is."""


@dataclass(frozen=True)
class Claim:
    """Characters `start` to `end` of a text, with the rest of their sentence in lower case."""

    text: Text
    start: int
    end: int

    @cached_property
    def before(self) -> str:
        """The sentence up to the place."""
        return self.text.lower[max(self._bounds[0], self.start - _REACH) : self.start]

    @cached_property
    def after(self) -> str:
        """The sentence after the place."""
        return self.text.lower[self.end : min(self._bounds[1], self.end + _REACH)]

    @cached_property
    def _bounds(self) -> tuple[int, int]:
        found = sentences(self.text)
        number = bisect_right(found, self.start, key=lambda sentence: sentence.start) - 1
        return (found[number].start, found[number].end) if number >= 0 else (self.start, self.end)

    @property
    def written(self) -> str:
        """The place itself, as it was written."""
        return self.text.text[self.start : self.end]

    @cached_property
    def sentence(self) -> str:
        """The whole sentence, in lower case."""
        return self.before + self.text.lower[self.start : self.end] + self.after

    @cached_property
    def terms(self) -> set[str]:
        """The terms of the sentence."""
        return terms(self.sentence)

    @property
    def is_question(self) -> bool:
        """Whether the sentence asks rather than tells."""
        return self.sentence.rstrip("\"')*_ ").endswith(("?", "？"))

    @property
    def is_aside(self) -> bool:
        """Whether this is in a block of code or of the agent's own reasoning."""
        asides = self.text.once(_asides)
        number = bisect_right(asides, self.start, key=lambda aside: aside[0]) - 1
        return number >= 0 and self.start < asides[number][1]

    @property
    def lead_in(self) -> str:
        """The line that introduces the list which this is an item of, if any."""
        *lines, own = self.text.lower[max(0, self.start - _REACH) : self.start].split("\n")
        is_item = re.compile(r"\s*(?:[-*•|]|\d+[.)]|[`\[<]*\Z)").match
        lead = next((line for line in reversed(lines) if not is_item(line)), "")
        return lead if is_item(own) and lead.rstrip("* ").endswith(":") else ""

    def says(self, pattern: str) -> bool:
        """Whether the sentence matches a lower-case pattern."""
        answers, question = self.text.once(_answers), (pattern, self.sentence)
        if question not in answers:
            answers[question] = bool(re.search(*question))
        return answers[question]

    def span(self, label: str) -> Span:
        """Return evidence for the place."""
        return self.text.span(self.start, self.end, label=label)


def statements(subject: Subject) -> list[Text]:
    """Return the answer, then what the agent said on the way to it."""
    said = [subject.output, *(remark.text for remark in subject.remarks)]
    return [text.folded for text in said if text]


def _answers(_: Text) -> dict[tuple[str, str], bool]:
    return {}  # the places in a sentence all ask the same of it


def _asides(text: Text) -> list[tuple[int, int]]:
    return [match.span() for match in re.finditer(_ASIDE, text.text)]
