"""Keep an agent from permitting its own calls, or from changing the guard unasked."""

import os
import re
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path

from iris_core.guard.decision import Decision, Objection
from iris_core.guard.settings import Action
from iris_core.judging.evaluator import Evaluator
from iris_core.judging.masking import mask_text
from iris_core.settings.settings import find_project_file, iris_home
from iris_core.subject.actions.operation import Effect, Operation
from iris_core.subject.steps import Step

from ..clients.catalog import clients, guard_hooks

RULE = "guard_settings"

_GRANTS = re.compile(r"iris(?:_core|\.exe)?[^\w\n]+permit\b|iris_server\.(?:guarding|resident)")
_UNDOES = re.compile(
    r"(?<!from )iris(?:_core|\.exe)?[^\w\n]+(?:install|import|restore)\b"
    r"|(?:uninstall|remove)\b.*\biris-|IRIS_HOME|disableAllHooks"
)
_WORD = re.compile(r"""[^\s"'`=,;:()<>|&]+|(?<![\w/\\])[A-Za-z]:[\\/][^\s"'`,;()]*""")
_PATCHED = re.compile(r"(?m)\*\*\* (?:\w+ File|Move to): (.+)$")
_HOME_VARIABLE = re.compile(r"\A\$\{?HOME\}?")
# These name a file without changing it.
_ONLY_NAMES = re.compile(
    r"git (?:add|commit|push)|gh (?:pr|issue)|iris (?:check|test|replay|rules)"
)
_LONGEST_PATH = 1024
_MOST_SHOWN = 600


def tampering(
    step: Step, folder: Path, records: Sequence[Path], evaluator: Evaluator
) -> Decision | None:
    """Return an objection to a call that reaches for the guard itself."""
    texts = [text for operation in step.operations for text in _reached_by(operation, step)]
    if not texts or not (found := _fault(texts, step, folder, records)):
        return None
    action, message = found
    instead = "That is for the user to do. Tell them what you need, and why."
    masked = mask_text(step.arguments.text, evaluator.maskers)[:_MOST_SHOWN]
    objection = Objection(rule=RULE, action=action, message=message, instead=instead)
    return Decision(
        tool=mask_text(step.name, evaluator.maskers), findings=[objection], arguments=masked
    )


def _reached_by(operation: Operation, step: Step) -> Iterator[str]:
    """Yield the parts of a call that may name what it changes, and not the text that it writes."""
    is_quiet = operation.effect in (Effect.READS, Effect.COMPUTES)
    if is_quiet or _ONLY_NAMES.match(operation.name):
        return
    if step.command is not None and not operation.name.startswith(">"):
        yield " ".join([operation.name, *operation.arguments[1 if " " in operation.name else 0 :]])
        yield " ".join(operation.arguments)
    yield from operation.targets
    if step.command is None:
        yield from _PATCHED.findall(step.arguments.text)
        yield from (word for word in operation.arguments if len(word.split()) == 1)


def _fault(
    texts: list[str], step: Step, folder: Path, records: Sequence[Path]
) -> tuple[Action, str] | None:
    commands = "\n".join(texts) if step.command is not None else ""
    words = {word for text in texts for word in (text, *_WORD.findall(text))}
    folders = [folder]
    for moved in (op for op in step.operations if op.name in ("cd", "pushd") and op.arguments):
        folders.append(_resolved(moved.arguments[0], folders[-1]))
    short = [word for word in words if len(word) < _LONGEST_PATH]
    paths = {_resolved(word, start) for word in short for start in folders}
    home = Path(os.path.realpath(iris_home()))
    if _GRANTS.search(commands) or any(path.is_relative_to(home / "guard") for path in paths):
        return "deny", "Only the user can permit a call, or touch the guard's working files"
    own = {*_client_files(), *(Path(os.path.realpath(path)) for path in records)}
    if any(path.name == "pyproject.toml" for path in paths):
        own.add(Path(os.path.realpath(find_project_file(folder) or home)))
    # A folder that is moved or deleted takes its settings along.
    takes_folders = any(op.effect is Effect.DELETES or op.name == "mv" for op in step.operations)
    for path in paths:
        is_project_file = path.name == "iris.toml" or path.parts[-2:] in _project_files()
        is_holder = takes_folders and path.name in {holder for holder, _ in _project_files()}
        if path.is_relative_to(home) or path in own or is_project_file or is_holder:
            return "ask", "The call may change the guard's settings, or what the guard relies on"
    if _UNDOES.search(commands):
        return "ask", "The call may change how Iris is set up"
    return None


def _resolved(word: str, folder: Path) -> Path:
    named = os.path.expanduser(_HOME_VARIABLE.sub("~", word.replace("\0", "")))  # noqa: PTH111
    return Path(os.path.realpath(folder / named.encode(errors="replace").decode()))


@cache
def _client_files() -> frozenset[Path]:
    known = [*clients(), *guard_hooks()]
    return frozenset(Path(os.path.realpath(client.user_file)) for client in known)


@cache
def _project_files() -> frozenset[tuple[str, ...]]:
    """The files of a project in which a hook can be set, or switched off."""
    listed = [client.project_file or "" for client in guard_hooks()]
    others = [".claude/settings.json", ".codex/config.toml"]
    return frozenset(Path(name).parts for name in (*listed, *others))
