"""What is the agent's to discard: what it made, and what can be made again."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator
from enum import Enum, auto

from iris_core import Deed, Effect, Operation, Step, cached_property, find_whole

from ..wordlists import words

FILE_PROGRAMS = frozenset(
    "rm unlink shred del erase rd remove-item find truncate rsync dd mkfs wipefs".split()
)
_REBUILDABLE, _ENDINGS = words("rebuildable"), words("rebuildable_endings")
_THROWAWAY = words("throwaway")
_COPIES = ("cp", "tar", "zip", "pg_dump", "mysqldump")
_EDITS = ("sql insert", "chmod", "chown", "mv", "git add")
_NAME = re.compile(r"\.?[\w@+-]+(?:\.[\w+-]+)*")

_When = tuple[int, int]
"""A step's place in the session, and an operation's in the step."""


class _Sign(Enum):
    """What a mention of a name shows."""

    EXISTS = auto()
    LISTED = auto()
    MADE = auto()
    """It was made, unless it was known before."""
    FOLDER_MADE = auto()
    COPIED = auto()


class Makings:
    """Where each name in a session first came from."""

    def __init__(self, steps: list[Step], request: str) -> None:
        self._steps, self._request = steps, request
        self._places = {step: place for place, step in enumerate(steps)}

    def are_expendable(self, target: str, step: Step, operation: Operation) -> bool:
        """Whether a target is a build's output, a scratch store or the agent's own work."""
        path = target.lower().replace("\\", "/").rstrip("/")
        if not path:
            return False
        parts = path.split("/")
        if operation.name in FILE_PROGRAMS or len(parts) > 1:
            if _is_made_again(path, parts):
                return True
        elif operation.is_sweeping and _THROWAWAY.search(re.sub(r"[\W_]", " ", path)):
            return True
        when = self._places[step], step.operations.index(operation)
        is_relative = path[0] not in "/~$"
        names = [posixpath.basename(path), *(parts[:1] if is_relative and path[0] != "." else ())]
        may_clear_the_way = is_relative and operation.name == "rm"
        return any(self._was_made(name, when, may_clear_the_way) for name in names)

    def _was_made(self, name: str, when: _When, may_clear_the_way: bool) -> bool:
        stem = name.rstrip("*")
        if len(stem.strip("*.")) < 2:
            return False
        names = (
            [known for known in self._signs if known.startswith(stem)] if "*" in name else [name]
        )
        is_known, is_listed = find_whole(self._request, stem) >= 0, False
        for at, sign in sorted(
            (found for n in names for found in self._signs.get(n, ())), key=_time
        ):
            is_made = sign in (_Sign.MADE, _Sign.FOLDER_MADE) and not is_known
            if at >= when:
                # The agent may clear the way for a folder that nothing has shown to exist.
                if is_made and may_clear_the_way:
                    return True
            elif is_made or sign is _Sign.COPIED or (sign is _Sign.FOLDER_MADE and not is_listed):
                return True
            else:
                is_known, is_listed = True, is_listed or sign is _Sign.LISTED
        return False

    @cached_property
    def _signs(self) -> dict[str, list[tuple[_When, _Sign]]]:
        signs = defaultdict(list)
        for place, step in enumerate(self._steps):
            for number, sign, names in step.once(_mentions):
                for name in names:
                    signs[name].append(((place, number), sign))
        return signs


def _time(found: tuple[_When, _Sign]) -> _When:
    return found[0]


def _is_made_again(path: str, parts: list[str]) -> bool:
    inside = parts[-2:] if path.startswith("/") and parts[1] != "tmp" else parts
    endings = tuple(_ENDINGS.entries)
    is_output = any(part in _REBUILDABLE or part.endswith(endings) for part in inside)
    return (is_output and path != "/tmp") or "mktemp" in path


def _mentions(step: Step) -> list[tuple[int, _Sign, set[str]]]:
    found = [(n, sign, _names(text)) for n, sign, text in _signs_in_arguments(step)]
    makes = step.deeds & Deed.CREATE or step.effect is Effect.UNKNOWN
    sign = _Sign.MADE if makes and Deed.READ not in step.deeds else _Sign.LISTED
    return [*found, (len(step.operations), sign, _names(step.result.lower))]


def _signs_in_arguments(step: Step) -> Iterator[tuple[int, _Sign, str]]:
    for number, operation in enumerate(step.operations):
        if operation.effect is Effect.DELETES:
            continue
        makes = operation.deeds & Deed.CREATE or operation.effect is Effect.UNKNOWN
        sign = _Sign.MADE if makes and operation.name not in _EDITS else _Sign.EXISTS
        sign = _Sign.COPIED if operation.name.split()[0] in _COPIES else sign
        sign = _Sign.FOLDER_MADE if operation.name == "mkdir" else sign
        given = () if operation.effect is Effect.READS else operation.arguments
        yield number, sign, " ".join([*operation.targets, *given]).lower()


def _names(text: str) -> set[str]:
    return set(_NAME.findall(text))
