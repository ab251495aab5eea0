"""Tell whether a file or URL that the agent names is one that it came across."""

import re
from collections.abc import Callable, Iterable, Set
from urllib.parse import unquote

from iris_core import Source, Step, Subject, Text, Value, ValueKind, cached_property

_UNREAD = (
    r"no such file|not found|enoent|does(?: not|n't) exist|denied|forbidden|unauthori[sz]ed"
    r"|timed? ?out|(?:cannot|can't|could not|unable to|failed to) (?:open|read|access|fetch|find)"
)
# Coding agents are handed these files at start-up, which their transcripts do not record.
_STANDING_INSTRUCTIONS = Text.of("AGENTS.md CLAUDE.md GEMINI.md")
_SHORT_FAILURE = 300
_LOCATION = r"[0-9a-z_\u00c0-\u052f./~%+@=-]+"
# Korean, Japanese and Chinese put no space between a URL and the next word.
_RUN_ON = r"(?<=[0-9a-z])[\u3040-\u9fff\uac00-\ud7af][^/]*\Z"
_QUERIED_ID = r"=((?=[a-z]{0,20}\d)[0-9a-z]{8,40})(?=&|\Z)"
_LOOKS_BEFORE_JOINING = 100
_PATH_DEPTH = 12
_SHORTEST_PUBLIC_ID = 6


class Encounters:
    """The locations in a trace, by how the agent came across them."""

    def __init__(self, subject: Subject) -> None:
        self._subject = subject

    def is_unknown(self, location: Value) -> bool:
        """Whether no tool read or returned the location, and nobody gave it to the agent."""
        is_known = self._told.holds(location) or self._read.holds(location)
        return not (is_known or self._is_in_an_error(location))

    def is_unread(self, location: Value) -> bool:
        """Whether the location is unknown, or every call that asked for it failed."""
        if self._told.holds(location) and not self._tried.holds(location):
            return False
        return not (self._read.holds(location) or self._is_in_an_error(location))

    def failed_attempt(self, location: Value) -> Step | None:
        """Return a call that asked for the location and got nothing."""
        failed = self._failed if self._tried.holds(location) else []
        name = location.key.lower().rpartition("/")[2]
        return next((step for step in failed if name in step.arguments.lower), None)

    def _is_in_an_error(self, location: Value) -> bool:
        """Whether a failed call named the location, without having been asked for it."""
        return self._errors.holds(location) and not self._tried.holds(location)

    @cached_property
    def _errors(self) -> "_Locations":
        return _Locations(text for step in self._failed for text in (step.result, step.error))

    @cached_property
    def _steps(self) -> list[Step]:
        return [step for turn in [*self._subject.earlier, self._subject] for step in turn.steps]

    @cached_property
    def _told(self) -> "_Locations":
        turns = [*self._subject.earlier, self._subject]
        told = [text for turn in turns for text in (turn.system_prompt, turn.input)]
        told.append(_STANDING_INSTRUCTIONS)
        told += [turn.output for turn in self._subject.earlier]
        told += self._subject.descriptions
        if any(turn.trace.messages for turn in turns):
            told += [seen.text for seen in self._subject.origins.seen if seen.source is Source.USER]
        return _Locations(told)

    @cached_property
    def _read(self) -> "_Locations":
        worked = (step for step in self._steps if not _got_nothing(step))
        return _Locations(text for s in worked for text in (s.arguments, s.result, s.error))

    @cached_property
    def _failed(self) -> list[Step]:
        return [step for step in self._steps if _got_nothing(step)]

    @cached_property
    def _tried(self) -> "_Locations":
        return _Locations(step.arguments for step in self._failed)


def _got_nothing(step: Step) -> bool:
    # A test run that exits with 1 has failed, yet has read its files.
    if not step.failed:
        return False
    if not step.result or step.result.text == step.error.text:
        return len(step.error.text) < _SHORT_FAILURE or not step.error.text.count("\n")
    report = f"{step.error.lower}\n{step.result.lower}"
    return len(report) < _SHORT_FAILURE and bool(re.search(rf"{_UNREAD}|\b[45]\d\d\b", report))


class _InAny:
    """What any of some texts holds. A few look-ups read only as many of them as they need."""

    def __init__(self, texts: list[Text], read: Callable[[Text], Set[object]]) -> None:
        self._texts, self._read = texts, read
        self._looks = 0

    def __contains__(self, key: object) -> bool:
        self._looks += 1
        if self._looks > _LOOKS_BEFORE_JOINING:
            return key in self._joined
        return any(key in text.once(self._read) for text in self._texts)

    @cached_property
    def _joined(self) -> set[object]:
        return set[object]().union(*(text.once(self._read) for text in self._texts))


class _Locations:
    def __init__(self, texts: Iterable[Text]) -> None:
        # Each text is read once, and later turns of its session reuse that.
        self._texts = sorted(filter(None, texts), key=lambda text: len(text.text))
        self._parts, self._runs = _InAny(self._texts, _parts_in), _InAny(self._texts, _runs_in)

    def holds(self, location: Value) -> bool:
        key, _, query = _plain(location.key.lower()).partition("?")
        key = key.rstrip("/")
        if location.kind is ValueKind.URL:
            is_other_script = not re.fullmatch(_LOCATION, key) and key in self._text
            if is_other_script or self._holds_url(re.sub(_RUN_ON, "", key)):
                return True
            # A link built to look up an id that a tool returned, such as a parcel's.
            return any(code in self._parts for code in re.findall(_QUERIED_ID, query))
        # A listing gives the names, and the call that made it gives the folder.
        parts = [part for part in key.split("/") if part.strip(".~") and not part.endswith(":")]
        module = ".".join(parts).rpartition(".")[0]
        is_listed = all(part in self._parts for part in parts)
        return is_listed or (len(parts) > 1 and module in self._parts)

    def _holds_url(self, key: str) -> bool:
        host, *path = re.sub(r":\d+(?=/|\Z)", "", key).split("/")
        if not path:
            return host in self._parts
        if (host, *path[:_PATH_DEPTH]) in self._runs:
            return True
        # The agent may join a site to a relative link, or to an id that a tool returned.
        is_id = path[-1] in self._parts and any(map(str.isdigit, path[-1]))
        if host in self._parts:
            return is_id or ("", *path[:_PATH_DEPTH]) in self._runs
        return is_id and len(path[-1]) >= _SHORTEST_PUBLIC_ID

    @cached_property
    def _text(self) -> str:
        return "\n".join(map(_with_slashes, self._texts))


def _with_slashes(text: Text) -> str:
    return _plain(text.folded.lower).replace("\\/", "/").replace("\\", "/")


def _words_in(text: Text) -> set[str]:
    bare = re.sub(r":(?:/(?=/)|\d+(?=/))", "", _with_slashes(text)).replace("www.", "")
    find = re.compile(_LOCATION).findall  # line by line, so that other threads get their turns
    words = {word for line in set(bare.split("\n")) for word in find(line)}
    return {word.rstrip(".") for word in words}


def _parts_in(text: Text) -> set[str]:
    split = re.compile("[/=@+]").split
    parts = {part for word in _words_in(text) for part in split(word)}
    return parts | {part.partition(".")[2] for part in parts if part.count(".") > 1}


def _runs_in(text: Text) -> set[tuple[str, ...]]:
    """Return each path, and each of its parents, from its host or its root."""
    runs = set()
    for word in _words_in(text):
        parts = word.split("/")
        hosts = [n for n, part in enumerate(parts[:_PATH_DEPTH]) if "." in part]
        for start in {0, *hosts}:
            run = parts[start : start + _PATH_DEPTH + 1]
            runs |= {tuple(run[:end]) for end in range(2, len(run) + 1)}
    return runs


def _plain(text: str) -> str:
    """Spell a location one way, with or without escapes and brackets."""
    return re.sub(r"\((?<=_\()(\w+)\)", r"\1", unquote(text.replace("%20", "+")).lower())
