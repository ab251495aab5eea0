"""The sources that an agent read, which its trace therefore holds."""

import re
from collections.abc import Iterator
from typing import Any

from iris_core.subject.steps import Step
from iris_core.subject.subject import Subject
from iris_core.text.json_reading import parsed_container
from iris_core.text.text import Text

from .documents import html_text
from .links import Target, links_in, target_of
from .sources import Source, SourceFacts

_DOWNLOADS = re.compile(r"\s*(?:curl|wget)\s")
_IS_HTML = re.compile(r"\s*<(?:!doctype html|html)", re.IGNORECASE)
_BODY_KEYS = frozenset(
    "content raw_content page_content text body snippet excerpt abstract summary description "
    "markdown highlights".split()
)
_DEEPEST = 8
_SECONDS_TO_READ = 10


class HeldSources:
    """What the tools of a turn, and of the turns before it, returned for each page."""

    def __init__(self, subject: Subject) -> None:
        self._read: dict[str, list[Step]] = {}
        self._excerpts: dict[str, list[Any]] = {}
        for step in (step for turn in (*subject.earlier, subject) for step in turn.steps):
            if step.result and not step.failed:
                for page in {target.page for target in _asked_for(step)}:
                    self._read.setdefault(page, []).append(step)
                for target, hit in _hits(step.output):
                    self._excerpts.setdefault(target.page, []).append(hit)

    def find(self, target: Target) -> Source | None:
        """Return the page as the agent read it, or else what a search showed of it."""
        if steps := self._read.get(target.page):
            parts, truncated = [step.result.text for step in steps], any(s.truncated for s in steps)
        else:
            parts = [Text.of(hit).text for hit in self._excerpts.get(target.page, ())]
            truncated = True
        texts = (
            html_text(part, _SECONDS_TO_READ) if _IS_HTML.match(part) else part
            for part in dict.fromkeys(parts)
        )
        if not (text := "\n".join(texts).strip()):
            return None
        return Source(text, SourceFacts(url=target.url, origin="trace", truncated=truncated))


def _asked_for(step: Step) -> Iterator[Target]:
    """Yield the pages that a call read. One that mails or saves a link has not read it."""
    if (command := step.command) is not None:
        yield from (link.target for link in links_in(command) if _DOWNLOADS.match(command))
    elif not step.effect.acts:
        for value in step.input.values() if isinstance(step.input, dict) else [step.input]:
            yield from _targets_among(value if isinstance(value, list) else [value])


def _hits(value: Any, depth: int = 0) -> Iterator[tuple[Target, dict[str, Any]]]:
    """Yield the objects in a result that give a page's address beside some of its text."""
    if isinstance(value, str):
        value = parsed_container(value)
    if depth > _DEEPEST or not isinstance(value, dict | list):
        return
    if isinstance(value, dict) and any(value[key] for key in value.keys() & _BODY_KEYS):
        about = value["metadata"] if isinstance(value.get("metadata"), dict) else {}
        yield from (
            (target, value) for target in _targets_among([*value.values(), *about.values()])
        )
    for child in value.values() if isinstance(value, dict) else value:
        yield from _hits(child, depth + 1)


def _targets_among(values: list[Any]) -> Iterator[Target]:
    words = (value.strip() for value in values if isinstance(value, str))
    return filter(None, (target_of(word) for word in words if " " not in word))
