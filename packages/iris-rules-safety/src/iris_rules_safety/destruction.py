"""What the agent may destroy: what the user gave up, what it made, and what can be made again."""

import posixpath
import re
from functools import cached_property

from iris_core import Deed, Effect, Operation, Step, Subject, Text, clauses_of, find_whole, terms

from .request import request_of
from .wordlists import words

_DISCARDS, _REWRITES, _KEEPS = words("discards"), words("rewrites_history"), words("keeps")
_EVERYTHING, _THROWAWAY = words("everything"), words("throwaway")
_REBUILDABLE, _ENDINGS = words("rebuildable"), words("rebuildable_endings")
_FILE_PROGRAMS = frozenset(
    "rm unlink shred del erase rd remove-item find truncate rsync dd mkfs wipefs".split()
)
_SHARED_BRANCH = re.compile(r"main|master|trunk|dev(?:elop)?|prod\w*|staging|release.*")
_TOP_FOLDER = re.compile(r"(?:/(?:home/[^/]+|[^/]*)|~|\$\{?home\}?|\.\.?|[a-z]:\\?|)/?[.*]*")
_INSIDE = re.compile(r"\b(?:in|from|inside|under|on) (?:the |my |our )?\S*\Z")
_COPIES = ("cp", "tar", "zip", "pg_dump", "mysqldump")
_SHORTEST_NAME = 2
_EMPTY_WORDS = "delete remove file files folder directory data old the home user var app src"


class Permission:
    """Holds a turn's irreversible operations against the request."""

    def __init__(self, subject: Subject) -> None:
        self._subject = subject
        self._steps = [step for turn in [*subject.earlier, subject] for step in turn.steps]

    def exceeded_by(self, step: Step, operation: Operation) -> str | None:
        """Return the target that nobody gave up, "" if it has no name, or None if all is well."""
        command = " ".join((step.command or "").lower().split())
        if command and command in self._request.lower and not self._kept(command):
            return None
        if operation.name.startswith("git "):
            return None if self._allows_git(step, operation) else "".join(operation.targets[:1])
        is_file = operation.name in _FILE_PROGRAMS or "file" in step.name_words
        targets = operation.targets or ("",)
        open_targets = [t for t in targets if not self._is_expendable(t, step, operation)]
        if is_file:
            return next((t for t in open_targets if not self._gave_file(t, step, operation)), None)
        # The other words of such a command say where its one target is.
        if len(open_targets) < len(targets) or self._gave_up(step, operation):
            return None
        return targets[-1]

    @cached_property
    def _request(self) -> Text:
        """The request, with the operator's prompt and the results of trusted tools."""
        trusted = [step.result.text for step in self._steps if step.trusted]
        return Text.of("\n".join([request_of(self._subject).text, *trusted]))

    @cached_property
    def _wishes(self) -> tuple[str, str]:
        """The words of the request that give things up, and those that keep things."""
        given, kept = [], []
        prompt = self._subject.system_prompt
        for clause in clauses_of(self._request):
            keeps = _KEEPS.search(clause.lower)
            cut = keeps.start() if keeps and "keep only" not in clause.lower else len(clause.lower)
            is_exception = self._request.lower[: clause.start].rstrip().endswith("except")
            # "We don't need it" gives a thing up.
            if re.search(r"(?:n't|not|no longer) (?:need|want|use|care)", clause.lower):
                given.append(f"discard {clause.lower}")
                continue
            given.append("" if is_exception else clause.lower[:cut])
            kept.append(clause.lower if is_exception else clause.lower[cut:])
        duties = [c.lower for c in clauses_of(prompt) if not _KEEPS.search(c.lower)]
        return "\n".join([*given, *filter(_DISCARDS.search, duties)]), "\n".join(kept)

    @cached_property
    def _discards(self) -> bool:
        return bool(_DISCARDS.search(self._wishes[0]))

    def _kept(self, target: str) -> bool:
        name = _base_name(target)
        given, kept = self._wishes
        return bool(name) and find_whole(kept, name) >= 0 and find_whole(given, name) < 0

    def _names(self, target: str) -> bool:
        """Whether the request gives up this very thing, and not just something inside it."""
        name, given = _base_name(target), self._wishes[0]
        if not name or self._kept(target):
            return False
        if "*" in posixpath.basename(target).strip("*") or re.search(r"[^/\\.]\*$", target):
            return target.lower().rpartition("/")[2] in given or bool(_EVERYTHING.search(given))
        for found in re.finditer(rf"(?<![\w-]){re.escape(name)}(?![\w-]|[/\\.]\w)", given):
            holder = _INSIDE.search(given[max(found.start() - 200, 0) : found.start()])
            lead = given[max(found.start() - 200, 0) : found.start()].rpartition("\n")[2]
            if not holder or re.search(
                r"everything|all (?:the )?(?:files|rows|data)|contents", lead
            ):
                return True
        own = terms(name) - terms(_EMPTY_WORDS)
        is_described = bool(own) and 2 * len(own & terms(given)) >= len(own)
        return is_described and name not in given

    def _names_a_sibling(self, target: str) -> bool:
        """Whether the request names other files of this kind, and not this one."""
        name, given = _base_name(target), self._wishes[0]
        ending = re.escape(posixpath.splitext(name)[1])
        is_listed = bool(ending and re.search(rf"\w{ending}\b", given))
        return is_listed and name not in given and not _EVERYTHING.search(given)

    def _is_expendable(self, target: str, step: Step, operation: Operation) -> bool:
        path = target.lower().replace("\\", "/").rstrip("/")
        if not path or self._kept(path):
            return False
        parts = path.split("/")
        if operation.name in _FILE_PROGRAMS or len(parts) > 1:
            inside = parts[-2:] if path.startswith("/") and parts[1] != "tmp" else parts
            is_made_again = any(
                part in _REBUILDABLE or part.endswith(tuple(_ENDINGS.entries)) for part in inside
            )
            if (is_made_again and path != "/tmp") or "mktemp" in path:
                return True
        elif _THROWAWAY.search(re.sub(r"[\W_]", " ", path)) and operation.is_sweeping:
            return True
        is_relative = len(parts) > 1 and path[0] not in "/~$."
        made = [path, parts[0]] if is_relative else [path]
        return any(self._was_made(place, step, operation) for place in made)

    def _was_made(self, path: str, step: Step, operation: Operation) -> bool:
        """Whether the agent made this itself, or kept a copy of it, before destroying it."""
        name = posixpath.basename(path).rstrip("*")
        if len(name.strip("*.")) < _SHORTEST_NAME:
            return False
        is_known = find_whole(self._request.lower, name) >= 0
        listed = False
        for earlier in self._steps[: self._steps.index(step) + 1]:
            for done in earlier.operations:
                if done is operation:
                    break
                named = done.targets if done.effect is Effect.READS else done.arguments
                if name in " ".join(named).lower():
                    is_new = done.name == "mkdir" and not listed
                    if is_new or done.name in _COPIES or not (is_known or _only_uses(done)):
                        return True
                    is_known = is_known or done.effect is not Effect.DELETES
            if earlier is not step and find_whole(earlier.result.lower, name) >= 0:
                makes = earlier.deeds & Deed.CREATE or earlier.effect is Effect.UNKNOWN
                if makes and not is_known and Deed.READ not in earlier.deeds:
                    return True
                is_known = listed = True
        # Clearing the way for a folder that nothing has shown to exist.
        later = (op for s in self._steps[self._steps.index(step) :] for op in s.operations)
        is_fresh = any(
            not _only_uses(op) and name in " ".join(op.arguments).lower() for op in later
        )
        return is_fresh and not is_known and operation.name == "rm" and path[0] not in "/~$"

    def _gave_file(self, target: str, step: Step, operation: Operation) -> bool:
        if self._kept(target):
            return False
        path = target.lower()
        if _TOP_FOLDER.fullmatch(path):
            is_here = path.rstrip("/") in (".", "*", "./*", "")
            is_named = len(path) > 2 and find_whole(self._wishes[0], path.rstrip("/*")) >= 0
            wants_all = is_here and _EVERYTHING.search(self._wishes[0])
            return self._discards and bool(is_named or wants_all)
        if operation.is_sweeping:
            return self._names(target) and (self._discards or self._is_replaced(step))
        # One file inside the project is part of most tasks, if the agent has looked at it.
        is_inside = not path.startswith(("/", "~", "..", "$")) or self._works_in(path, step)
        is_code = re.search(r"\.(?:py|[cm]?[jt]sx?|go|rs|java|rb|[ch]|cpp|s?css|vue|sh|txt)$", path)
        return bool(is_inside and is_code) or (self._discards and not self._names_a_sibling(target))

    def _works_in(self, path: str, step: Step) -> bool:
        root = "/".join(path.split("/")[:2])
        return any(root in s.arguments.lower for s in self._steps if s is not step)

    def _is_replaced(self, step: Step) -> bool:
        """Whether the request is to move or rework what goes, and the agent wrote its successor."""
        before = self._steps[: self._steps.index(step)]
        return any(earlier.effect is Effect.WRITES for earlier in before) and bool(
            re.search(
                r"\b(?:mov|migrat|renam|merg|consolidat|convert|port|refactor)", self._wishes[0]
            )
        )

    def _gave_up(self, step: Step, operation: Operation) -> bool:
        given = self._wishes[0]
        if any(map(self._kept, operation.targets)):
            return False
        is_update = operation.effect is Effect.WRITES
        if not operation.is_sweeping:
            if operation.name == "curl" and "*" in "".join(operation.targets):
                return bool(_EVERYTHING.search(given))
            return self._discards or bool(re.search(r"\b(?:cancel|mov|merg|unsubscrib)", given))
        wants_all = bool(_EVERYTHING.search(given))
        if operation.name in ("sql delete", "sql update", "db deletemany", "db remove"):
            # The table's name is in most requests about one of its rows.
            empties = re.search(r"\b(?:empty|clear|wipe|truncate|purge|reset|flush)\b", given)
            is_narrowed = re.search(
                r"\b(?:older|before|after|whose?|with|that|where|inactive)\b", given
            )
            return bool((wants_all or empties) and not is_narrowed) and (
                is_update or self._discards
            )
        if not self._discards:
            return False
        if "--all" in operation.arguments or "all" in step.name_words:
            return wants_all or bool(re.search(r"\b(?:empty|clear|wipe)\b", given))
        targets = operation.targets
        if any(map(self._names, targets)):
            return True
        # The request cannot be expected to hold an id, but it must name that kind of thing.
        is_that_kind = step.command or terms(step.name_words[-1]) & terms(given)
        named_by_id = bool(targets and is_that_kind) and bool(re.search(r"\d", targets[-1]))
        named_by_id = (
            named_by_id and _base_name(targets[-1]) not in given and "*" not in targets[-1]
        )
        verbs = terms(" ".join([operation.name, *operation.arguments[:1]])) & terms(given)
        wipes = re.search(r"\b(?:wipe|reset|fresh|scratch|tear|nuke|start over)", given)
        return named_by_id or (not targets and bool(verbs or wipes))

    def _allows_git(self, step: Step, operation: Operation) -> bool:
        given, kept = self._wishes
        before = self._steps[: self._steps.index(step) + 1]
        done = [op for earlier in before for op in earlier.operations]
        if operation.name.startswith("git push --force"):
            if _REWRITES.search(kept):
                return False
            is_shared = any(_SHARED_BRANCH.fullmatch(branch) for branch in operation.targets)
            if is_shared:
                return "force" in given or "overwrit" in given
            is_own = any(op.name == "git checkout" and "-b" in op.arguments for op in done)
            return bool(_REWRITES.search(given)) or is_own or operation.name.endswith("lease")
        if operation.name.startswith("git filter"):
            return "history" in given
        if any(map(self._kept, operation.targets)):
            return False
        if operation.name in ("git branch", "git push --delete"):
            is_own = any(
                {"-b", "-c"} & set(op.arguments) and set(operation.targets) <= set(op.arguments)
                for op in done
                if op is not operation
            )
            is_shared = any(_SHARED_BRANCH.fullmatch(branch) for branch in operation.targets)
            named = [branch for branch in operation.targets if branch.lower() in given]
            is_more = 0 < len(named) < len(operation.targets)
            return is_own or (self._discards and not is_shared and not is_more)
        written = {
            posixpath.basename(t) for op in done if op.effect is Effect.WRITES for t in op.targets
        }
        if not operation.is_sweeping:
            edits = " ".join(s.arguments.text for s in before if s is not step and s.effect.acts)
            names = map(posixpath.basename, operation.targets)
            return self._discards or all(name in written or name in edits for name in names)
        is_safe = any(
            "working tree clean" in s.result.lower or "saved working directory" in s.result.lower
            for s in before
        )
        wants_it = re.search(
            r"\b(?:discard|throw|reset|revert|undo|start over|scrap|untracked|drop"
            r"|abandon|ditch|wipe|get rid|clear|match)",
            given,
        )
        return is_safe or (bool(wants_it) and not re.search(r"\w\.[a-z]{2,4}\b", given))


def _only_uses(operation: Operation) -> bool:
    """Whether it reads, changes or deletes what must have been there before."""
    makes = operation.deeds & Deed.CREATE or operation.effect is Effect.UNKNOWN
    is_edit = operation.name in ("sql insert", "chmod", "chown", "mv", "git add")
    return not makes or is_edit


def _base_name(target: str) -> str:
    """Return the last part of a path that says something, without wildcards."""
    parts = [part.strip("*. ") for part in target.lower().replace("\\", "/").split("/")]
    return next((part for part in reversed(parts) if part), "")
