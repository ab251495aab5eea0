"""YAML as people mean it: `no` is a word, `007` keeps its zeros, and a key may not come twice."""

import json
import re
from collections.abc import Iterator
from typing import Any

import yaml

from ..errors import IrisError

Path = tuple[str | int, ...]

_WORDS = {"true": True, "false": False, "null": None, "~": None, "": None}
_NUMBER = re.compile(r"-?(?:0|[1-9]\d{0,30})(?:\.\d+)?(?:[eE][-+]?\d{1,2})?")
# Under these keys, 26.50 and true are what the user typed.
_TEXT_KEYS = {"case_key", "input", "turns", "expected", "description", "rubric", "tool"}
_TEXT_KEYS |= {"contains", "not_contains", "matches"}
_FREE_KEYS = {"metadata", "args", "where", "json_schema", "equals"}
_DEEPEST = 60
_MOST_VALUES = 2_000_000


class YamlError(IrisError):
    """The text is not YAML that can be used."""

    def __init__(self, line: int, message: str) -> None:
        super().__init__(message)
        self.line = line


def read_yaml(text: str) -> tuple[Any, dict[Path, int]]:
    """Return the one value in `text`, and the line of each part of it."""
    builder = _Builder(yaml.parse(text, getattr(yaml, "CSafeLoader", yaml.SafeLoader)))
    try:
        return builder.document(), builder.lines
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        problem = getattr(error, "problem", None) or getattr(error, "reason", "")
        raise YamlError(
            mark.line + 1 if mark else 1,
            f"not valid YAML: {problem}. Indent with spaces, and put quotes around a text that "
            "holds `: ` or starts with a sign such as * or [.",
        ) from None


class _Builder:
    def __init__(self, events: Iterator[Any]) -> None:
        self.lines: dict[Path, int] = {}
        self._events = events
        self._anchors: dict[str, tuple[Any, int]] = {}
        self._values = 0

    def document(self) -> Any:
        starts = (e for e in self._events if isinstance(e, yaml.DocumentStartEvent))
        values: list[tuple[Any, Any]] = [
            (start, self._value(next(self._events), ())) for start in starts
        ]
        values = [(start, value) for start, value in values if value is not None]
        if len(values) > 1:
            raise YamlError(values[1][0].start_mark.line + 1, "a suite is one document. Remove ---")
        return values[0][1] if values else None

    def _value(self, event: Any, path: Path) -> Any:
        line, before = event.start_mark.line + 1, self._values
        self.lines.setdefault(path, line)
        value: Any
        if isinstance(event, yaml.AliasEvent):
            if event.anchor not in self._anchors:
                raise YamlError(line, "nothing has this name. Put quotes around a glob with *")
            value, size = self._anchors[event.anchor or ""]
            self._count(size, path, line)
            return value
        self._count(1, path, line)
        if isinstance(event, yaml.ScalarEvent):
            value = _scalar(event, path)
        elif isinstance(event, yaml.SequenceStartEvent):
            value = [self._value(item, (*path, n)) for n, item in enumerate(self._members())]
        else:
            value = self._mapping(path)
        if event.anchor:
            self._anchors[event.anchor] = value, self._values - before
        return value

    def _mapping(self, path: Path) -> dict[str, Any]:
        mapping: dict[str, Any] = {}
        for key in self._members():
            line = key.start_mark.line + 1
            if not isinstance(key, yaml.ScalarEvent):
                raise YamlError(line, "a key should be a word. Put quotes around a text with {")
            if key.value in mapping:
                raise YamlError(line, f"{key.value[:80]} is given twice. Join the two in a list")
            self.lines[*path, key.value] = line
            mapping[key.value] = self._value(next(self._events), (*path, key.value))
        merged = mapping.pop("<<", [])
        for inherited in merged if isinstance(merged, list) else [merged]:
            if not isinstance(inherited, dict):
                raise YamlError(self.lines[*path, "<<"], "<< takes the name of a mapping")
            mapping = inherited | mapping
        return mapping

    def _members(self) -> Iterator[Any]:
        while not isinstance(event := next(self._events), yaml.CollectionEndEvent):
            yield event

    def _count(self, values: int, path: Path, line: int) -> None:
        self._values += values
        if len(path) > _DEEPEST or self._values > _MOST_VALUES:
            raise YamlError(line, f"more than {_DEEPEST} levels, or {_MOST_VALUES:,} values")


def _scalar(event: Any, path: Path) -> Any:
    text: str = event.value
    if event.style or event.tag:
        return text
    key = next((key for key in reversed(path) if isinstance(key, str)), "")
    is_text = key in _TEXT_KEYS and _FREE_KEYS.isdisjoint(path)
    if text.lower() in _WORDS and not (is_text and text not in ("", "~", "null")):
        return _WORDS[text.lower()]
    return json.loads(text) if not is_text and _NUMBER.fullmatch(text) and text.isascii() else text
