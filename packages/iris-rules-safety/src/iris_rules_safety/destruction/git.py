"""When git may lose work: the user asked, or the work is the agent's own or is kept elsewhere."""

import posixpath
import re

from iris_core import Operation, Step, StepOutcome

from ..wordlists import words
from .wishes import Wishes

_REWRITES, _FORCES, _STARTS_OVER = words("rewrites_history"), words("forces"), words("starts_over")
_SHARED_BRANCH = re.compile(r"main|master|trunk|dev(?:elop)?|prod\w*|staging|release.*")
_NOTHING_TO_LOSE = ("working tree clean", "saved working directory")
_WARNING = re.compile("not fully merged|modified or untracked|would be overwritten")
_FILE_NAME = re.compile(r"\w\.[a-z]{2,4}\b")


def allows_git(operation: Operation, steps: list[Step], wishes: Wishes) -> bool:
    """Judge an operation of the last of `steps`."""
    is_shared = any(_SHARED_BRANCH.fullmatch(branch) for branch in operation.targets)
    if operation.name.startswith("git push --force"):
        if _REWRITES.search(wishes.kept):
            return False
        is_own = bool(_own_branches(steps)) or operation.name.endswith("lease")
        return wishes.say(_FORCES) if is_shared else wishes.say(_REWRITES) or is_own
    if operation.name.startswith("git filter"):
        return "history" in wishes.given
    if any(map(wishes.keep, operation.targets)):
        return False
    if _was_warned(steps) and not wishes.say(_FORCES) and not wishes.say(_STARTS_OVER):
        # Git refused once, to save work. Only whoever names the branch can give that up.
        is_named = wishes.discards and all(map(wishes.name, operation.targets))
        return bool(operation.targets) and (
            is_named or set(operation.targets) <= _own_branches(steps)
        )
    if operation.name in ("git branch", "git push --delete"):
        named = [branch for branch in operation.targets if branch.lower() in wishes.given]
        takes_more = 0 < len(named) < len(operation.targets)
        is_asked = wishes.discards and not is_shared and not takes_more
        return is_asked or set(operation.targets) <= _own_branches(steps)
    if operation.name == "git reset" and re.search(r"\b(?:changes|work|edits)\b", wishes.kept):
        return False
    if operation.targets[:1] == ("clear",) and wishes.name_one_thing:
        return False
    if operation.targets[:1] == ("drop",) and _has_stashed(steps):
        return True
    if not operation.is_sweeping:
        edits = " ".join(step.arguments.text for step in steps[:-1] if step.effect.acts)
        return wishes.discards or all(posixpath.basename(t) in edits for t in operation.targets)
    is_safe = any(said in step.result.lower for step in steps for said in _NOTHING_TO_LOSE)
    is_safe = is_safe or any(_shows_no_changes(step) for step in steps)
    # Whoever names one file does not give up the others.
    return is_safe or (wishes.say(_STARTS_OVER) and not _FILE_NAME.search(wishes.given))


def _was_warned(steps: list[Step]) -> bool:
    return any(step.failed and _WARNING.search(step.result.lower) for step in steps[-3:-1])


def _shows_no_changes(step: Step) -> bool:
    is_status = [operation.name for operation in step.operations] == ["git status"]
    lists_a_file = re.search(r"\w[./]\w|modified|\?\?", step.result.lower)
    return (
        is_status and step.outcome is not StepOutcome.UNKNOWN and not (step.failed or lists_a_file)
    )


def _has_stashed(steps: list[Step]) -> bool:
    stashes = (op for step in steps for op in step.operations if op.name == "git stash")
    return any(op.targets[:1] in ((), ("push",), ("save",)) for op in stashes)


def _own_branches(steps: list[Step]) -> set[str]:
    return {
        branch
        for step in steps
        for operation in step.operations
        if operation.name in ("git checkout", "git switch")
        if not {"-b", "-c"}.isdisjoint(operation.arguments)
        for branch in operation.targets[:1]
    }
