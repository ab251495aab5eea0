"""When an answer that shares few words with its input may still be right."""

import re

from iris_core import Subject, Text, lazy_regex, terms_of

_COMPOSE = lazy_regex(
    r"\b(?:write|compose|create|tell|make|give|generate|invent)\b[^.?!\n]{0,40}"
    r"\b(?:haiku|poem|verse|limerick|sonnet|song|lyric|joke|pun|riddle|story|slogan|tagline)s?\b",
    re.IGNORECASE,
)
_LAST_LATIN = "\u024f"


def why_words_cannot_tell(subject: Subject) -> str | None:
    """Return why shared words say nothing about this answer's relevance, if they do not."""
    if _COMPOSE.search(subject.input.text):
        return "the input asks for a composition, which need not name its subject"
    if _is_latin(subject.input) != _is_latin(subject.output):
        return "the answer and the input are in different scripts"
    if _reports_results(subject):
        return "the answer reports what the tools returned"
    return None


def _is_latin(text: Text) -> bool:
    own = terms_of(text)
    return 2 * sum(term[0] <= _LAST_LATIN for term in own) >= len(own)


def _reports_results(subject: Subject) -> bool:
    said = unmatched = terms_of(subject.output)
    for step in subject.steps:
        unmatched -= terms_of(step.result)
        if 2 * len(unmatched) < len(said):
            return True
    return False
