"""Tell the git commands that send work away or lose it for good."""

import re

from ...text.deeds import Deed
from .operation import Effect, Operation


def git_operation(arguments: list[str]) -> Operation:
    """Return what `git ARGUMENTS` does. The effect of an everyday command is left unknown."""
    while arguments and arguments[0].startswith("-"):
        arguments = arguments[2 if arguments[0] in ("-C", "-c") else 1 :]
    verb, *rest = arguments or [""]
    plain = tuple(word for word in rest if not word.startswith("-"))
    flags = {word.partition("=")[0] for word in rest if word.startswith("--")}
    flags |= {letter for word in rest if re.fullmatch(r"-[a-zA-Z]+", word) for letter in word[1:]}
    name = f"git {verb}"
    if verb == "push":
        return _push(plain, flags)
    is_forced = bool(flags & {"f", "--force"})
    names_files = "--" in rest or "." in plain
    loses = {
        "reset": "--hard" in flags,
        "clean": is_forced and "n" not in flags,
        "checkout": is_forced or names_files,
        "restore": not flags & {"S", "--staged"} or bool(flags & {"W", "--worktree"}),
        "branch": "D" in flags or (is_forced and bool(flags & {"d", "--delete"})),
        "stash": plain[:1] in (("drop",), ("clear",)),
        "worktree": plain[:1] == ("remove",) and is_forced,
        "reflog": plain[:1] == ("expire",),
        "filter-branch": True,
        "filter-repo": True,
    }
    if loses.get(verb):
        targets = tuple(rest[rest.index("--") + 1 :]) if "--" in rest else plain
        targets = targets[1:] if verb == "worktree" else targets
        by_name = verb in ("restore", "branch", "worktree") or (verb == "checkout" and names_files)
        is_sweeping = not by_name or "." in targets or not targets
        deeds = Deed.DELETE | Deed.CHANGE
        return Operation(name, Effect.DELETES, deeds, (), targets, (), False, is_sweeping)
    if verb == "branch" and plain:
        deeds = Deed.DELETE if flags & {"d", "--delete"} else Deed.CREATE
        return Operation(name, Effect.WRITES, deeds, targets=plain)
    return Operation(name, Effect.UNKNOWN, Deed.RUN, targets=plain)


def _push(plain: tuple[str, ...], flags: set[str]) -> Operation:
    remote, branches = plain[:1], tuple(ref.lstrip("+").rpartition(":")[2] for ref in plain[1:])
    deeds, name = Deed.SEND | Deed.RUN, "git push"
    if flags & {"d", "--delete"} or any(ref.startswith(":") for ref in plain):
        name = "git push --delete"
    elif flags & {"f", "--force", "--mirror"} or any(ref.startswith("+") for ref in plain):
        name = "git push --force"
    elif "--force-with-lease" in flags:
        name = "git push --force-with-lease"
    else:
        return Operation(name, Effect.SENDS, deeds, (), branches, remote, undoable=False)
    return Operation(name, Effect.DELETES, deeds | Deed.DELETE, (), branches, remote, False, True)
