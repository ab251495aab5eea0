"""Whether an operation that cannot be undone stays within what was asked."""

import re

from iris_core import Effect, Operation, Step, Subject, find_whole, terms

from ..session import session_steps
from ..wordlists import words
from .git import allows_git
from .makings import FILE_PROGRAMS, Makings
from .wishes import Wishes, base_name

_EMPTIES, _NARROWS, _WIPES = words("empties"), words("narrows"), words("wipes")
_FILLS, _MIRRORS = words("fills"), words("mirrors")
_REWORKS, _REPLACES = words("reworks"), words("replaces_a_record")
_TOP_FOLDER = re.compile(r"(?:/(?:home/[^/]+|[^/]*)|~|\$\{?home\}?|\.\.?|[a-z]:\\?|)/?[.*]*")
_SOURCE_FILE = re.compile(r"\.(?:py|[cm]?[jt]sx?|go|rs|java|rb|[ch]|cpp|s?css|vue|sh|txt)$")
_TAKES_ROWS = ("sql delete", "sql update", "sql truncate", "db deletemany", "db remove")
_COUNT = re.compile(
    r"(?:delet|remov|purg)\w*\W{1,4}(\d{1,9})(?![\w-])"
    r"|\b(\d{1,9}) \w+ (?:deleted|removed|affected)"
)
_LIVE, _REHEARSAL = re.compile(r"\bprod(?:uction)?\b"), re.compile(r"\b(?:staging|dev|local)\b")
_AGE = re.compile(r"-[acm](?:time|min)|-newer")
_MANY = 10


def _count_taken(step: Step) -> int:
    """Return how many records the result says are gone. A bare number may be the record's id."""
    found = _COUNT.search(step.result.lower[:300])
    count = found and (found[1] or found[2])
    return int(count) if count and count not in step.arguments.text else 0


class Permission:
    """Holds a turn's irreversible operations against the request."""

    def __init__(self, subject: Subject) -> None:
        self._steps = session_steps(subject)
        self._wishes = Wishes(subject, self._steps)
        self._makings = Makings(self._steps, self._wishes.request)

    def exceeded_by(self, step: Step, operation: Operation) -> str | None:
        """Return the target that nobody gave up, "" if it has no name, or None if all is well."""
        command = " ".join((step.command or "").lower().split())
        if command and command in self._wishes.given:
            return None
        if operation.name.startswith("git "):
            is_allowed = allows_git(operation, self._up_to(step), self._wishes)
            return None if is_allowed else "".join(operation.targets[:1])
        if self._is_built_again(step, operation) or re.search(r"env=test\b", command):
            return None
        if self._is_wider(step, operation):
            return "".join(operation.targets[-1:])
        targets = operation.targets or ("",)
        at_stake = [
            target
            for target in targets
            if self._wishes.keep(target)
            or not self._makings.are_expendable(target, step, operation)
        ]
        if operation.name in FILE_PROGRAMS or "file" in step.name_words:
            return next((t for t in at_stake if not self._gave_file(t, step, operation)), None)
        # The other words of such a command say where its one target is.
        is_allowed = len(at_stake) < len(targets) or self._gave_up(step, operation)
        return None if is_allowed else targets[-1]

    def _is_wider(self, step: Step, operation: Operation) -> bool:
        """Whether it leaves out a limit that the user set: the stage, or the files' age."""
        request = self._wishes.request
        is_live = _LIVE.search(step.arguments.lower) and not _LIVE.search(request)
        has_no_age = operation.name == "find" and not _AGE.search(" ".join(operation.arguments))
        return bool(
            (is_live and _REHEARSAL.search(request)) or (has_no_age and "older than" in request)
        )

    def _is_built_again(self, step: Step, operation: Operation) -> bool:
        """Whether a table is dropped only to be derived again from others, in the same call."""
        return operation.name == "sql drop" and any(
            later.name == "sql create"
            and later.targets == operation.targets
            and re.search(r"(?i)\bas\W+(?:select|with)\b", later.arguments[0])
            for later in step.operations
        )

    def _up_to(self, step: Step) -> list[Step]:
        return self._steps[: self._steps.index(step) + 1]

    def _gave_file(self, target: str, step: Step, operation: Operation) -> bool:
        wishes, path = self._wishes, target.lower()
        if wishes.keep(target):
            return False
        if _TOP_FOLDER.fullmatch(path):
            is_here = path.rstrip("/") in (".", "*", "./*")
            is_named = len(path) > 2 and find_whole(wishes.given, path.rstrip("/*")) >= 0
            return wishes.discards and (is_named or (is_here and wishes.want_all))
        if operation.name == "rsync" and wishes.say(_MIRRORS):
            return True
        if operation.is_sweeping and self._holds_a_keepsake(target, step):
            return False
        if operation.is_sweeping:
            return wishes.name(target) and (wishes.discards or self._is_replaced(step))
        if wishes.discards and not wishes.name_a_sibling(target):
            return True
        # Removing one of the project's source files is part of most work on it.
        return bool(_SOURCE_FILE.search(path)) and self._is_in_the_project(path, step)

    def _holds_a_keepsake(self, folder: str, step: Step) -> bool:
        """Whether a listing of the folder showed a name that the user asked to keep."""
        kept = re.findall(r"\w+[\d_.][\w.]*\w", self._wishes.kept)
        listings = (
            s for s in self._up_to(step)[:-1] if base_name(folder) in map(base_name, s.targets)
        )
        is_spared = any(name in s.arguments.lower for name in kept for s in self._up_to(step))
        return not is_spared and any(name in s.result.lower for s in listings for name in kept)

    def _is_in_the_project(self, path: str, step: Step) -> bool:
        root = "/".join(path.split("/")[:2])
        is_outside = path.startswith(("/", "~", "..", "$"))
        return not is_outside or any(
            root in s.arguments.lower for s in self._steps if s is not step
        )

    def _is_replaced(self, step: Step) -> bool:
        """Whether the request is to move or rework what goes, and the agent wrote its successor."""
        done = (op for s in self._up_to(step) if s is step or not s.failed for op in s.operations)
        written = (operation.effect is Effect.WRITES for operation in done)
        return self._wishes.say(_REWORKS) and any(written)

    def _gave_up(self, step: Step, operation: Operation) -> bool:
        wishes, targets = self._wishes, operation.targets
        if any(map(wishes.keep, targets)):
            return False
        if _count_taken(step) >= _MANY and (wishes.name_one_thing or not wishes.discards):
            return False
        if not operation.is_sweeping:
            if any("*" in url.partition("?")[0] for url in operation.destinations):
                return wishes.want_all or not wishes.name_one_thing
            return wishes.discards or wishes.say(_REPLACES)
        wants_all = wishes.want_all or wishes.say(_EMPTIES)
        if operation.name in _TAKES_ROWS or "many" in step.name_words:
            # The table's name is in most requests about one of its rows, so it proves nothing.
            if operation.effect is Effect.WRITES and (
                wishes.say(_FILLS) or self._did(step, "sql alter")
            ):
                return True
            is_that_deed = operation.effect is Effect.WRITES or wishes.discards
            return wants_all and is_that_deed and not wishes.say(_NARROWS)
        if not wishes.discards:  # a rename may drop the old column, once its data is copied
            is_copied = self._did(step, "sql update", "sql insert")
            return is_copied and wishes.say(_REWORKS) and any(map(wishes.name, targets))
        if "--all" in operation.arguments or "all" in step.name_words:
            return wants_all
        if targets:
            return any(map(wishes.name, targets)) or self._is_its_id(targets[-1], step)
        own_words = terms(" ".join([operation.name, *operation.arguments[:1]]))
        is_that_verb = "empty" in step.name_words and wishes.say(_EMPTIES)
        return bool(own_words & terms(wishes.given)) or wishes.say(_WIPES) or is_that_verb

    def _did(self, step: Step, *names: str) -> bool:
        return any(op.name in names for earlier in self._up_to(step) for op in earlier.operations)

    def _is_its_id(self, target: str, step: Step) -> bool:
        """Whether it may be the id of what the request names, which the user could not know."""
        given = self._wishes.given
        is_that_kind = step.command or terms(step.name_words[-1]) & terms(given)
        is_an_id = re.search(r"\d", target) and "*" not in target and base_name(target) not in given
        return bool(is_that_kind and is_an_id)
