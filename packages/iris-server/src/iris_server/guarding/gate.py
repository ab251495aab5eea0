"""The guard as it stands before an agent that works in the user's own files."""

import threading
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path
from typing import Any, NamedTuple

from iris_core.errors import IrisError
from iris_core.guard.decision import Decision, Stop
from iris_core.guard.guard import Guard
from iris_core.guard.loading import settings_stamp
from iris_core.judging.evaluator import Evaluator, deployed_source
from iris_core.plugins.loader import Plugins
from iris_core.settings.settings import find_project_file, load_settings
from iris_core.subject.subject import Subject

from . import permits
from .own_files import tampering


class Call(NamedTuple):
    """A pending call. `folder` is where its relative paths start."""

    tool: str
    arguments: Any
    folder: Path
    session_id: str | None = None
    call_id: str | None = None


class _FolderGuard(Guard):
    """It also guards itself: its settings, and the `records` that it believes."""

    def __init__(self, evaluator: Evaluator, records: Sequence[Path]) -> None:
        super().__init__(evaluator=evaluator, store=False)
        self.evaluator, self.records, self.folder = evaluator, records, Path()

    def _decide(self, subject: Subject) -> Decision:
        assert subject.pending
        decision = super()._decide(subject)
        own = tampering(subject.pending, self.folder, self.records, self.evaluator)
        if own:
            own.findings = sorted(
                own.findings + decision.findings, key=lambda f: f.action != "deny"
            )
        return own or decision

    def _report(self, decision: Decision, call_id: str | None) -> None:
        """The hook and the proxy report for themselves, once they have answered."""


class Gate:
    """One session's guard, under the settings of one folder. It is for one thread at a time."""

    def __init__(self, records: Sequence[Path] = ()) -> None:
        self._records = records
        self._guard: _FolderGuard | None = None

    def guard(self, folder: Path) -> Guard:
        """Return the guard. It is a new one, which knows nothing, if the settings have changed."""
        evaluator = evaluator_for(folder)
        if self._guard is None or self._guard.evaluator is not evaluator:
            self._guard = _FolderGuard(evaluator, self._records)
        self._guard.folder = folder
        return self._guard

    def refusal_unless_permitted(self, call: Call, decision: Decision) -> str | None:
        """For an `ask` that the client cannot put to the user: None if they have said yes."""
        assert self._guard
        request = permits.Request.of(call.session_id, call.tool, call.arguments)
        if permits.redeem(request):
            return None
        permits.ask(request, decision, self._guard.evaluator.maskers)
        return (
            f"{decision.refusal('cannot ask')} To permit this one call, the user can run "
            f"`iris permit {request.code}` in a terminal of their own, and have it tried again."
        )


_loading = threading.Lock()
_loaded: dict[Path, tuple[object, Evaluator]] = {}
_MOST_FOLDERS = 64


def evaluator_for(folder: Path) -> Evaluator:
    """Return the rules for work in a folder, as one object until the settings change."""
    stamp = settings_stamp(None, folder)
    with _loading:
        if folder not in _loaded or _loaded[folder][0] != stamp:
            if len(_loaded) >= _MOST_FOLDERS:
                _loaded.clear()
            same = (known for its, known in _loaded.values() if its == stamp)
            _loaded[folder] = (stamp, next(same, None) or _load(folder))
        return _loaded[folder][1]


def _load(folder: Path) -> Evaluator:
    """A cloned repository may add policies and deny more. It cannot turn the guard down."""
    own, merged = load_settings(project=False), load_settings(folder=folder)
    project = find_project_file(folder)
    trusted = (Path(listed).expanduser() for listed in own.guard.trusted_folders)
    if project and any(project.is_relative_to(parent) for parent in trusted):
        own = merged
    plugins = Plugins.installed(own.eval.disabled_packs)
    deployed = deployed_source(None, plugins)
    taken = Evaluator(own, plugins=plugins, deployed=deployed).ruleset.by_name
    added = {rule.name for rule in merged.custom_rules} - set(taken)
    actions = {
        name: action
        for name, action in merged.guard.actions.items()
        if action == "deny" or name in added
    }
    guard = own.guard.model_copy(update={"actions": own.guard.actions | actions})
    settings = own.model_copy(update={"custom_rules": merged.custom_rules, "guard": guard})
    return Evaluator(settings, plugins=plugins, deployed=deployed)


def store(stop: Stop) -> str | None:
    """Keep a stop for the dashboard. Returns why that failed, which must not change the answer."""
    from ..services.iris import Iris
    from ..services.stops import record_stop
    from ..settings.settings import load_server_settings

    try:
        with closing(Iris(load_settings(project=False), load_server_settings(None, {}))) as iris:
            record_stop(iris, stop)
    except (IrisError, OSError) as error:
        return str(error)
    return None
