"""The checks of `iris doctor`. They store no trace, and contact nothing but the database."""

import json
import os
import tempfile
from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from pathlib import Path
from typing import Literal, NamedTuple

from iris_core.cli.gate import has_crashed_rule
from iris_core.cli.loading import load_plugins
from iris_core.cli.terminal import counted
from iris_core.errors import IrisError
from iris_core.judging.evaluator import Evaluator
from iris_core.settings.settings import iris_home

from ..alerts.sending import signing_key
from ..clients.setup import statuses
from ..http.access import Access
from ..http.listening import PortTakenError, bind
from ..http.sites import is_loopback
from ..services.iris import Iris

_SAMPLE = {
    "agent_name": "doctor",
    "input": "When does the shop open?",
    "tool_calls": [{"tool_name": "get_hours", "input": {}, "output": "Opens at 9:00."}],
    "output": "The shop opens at 9:00.",
}
_REPAIR_PACK = "Repair or uninstall the pack, or list it in eval.disabledPacks."


class Note(NamedTuple):
    """One result. A fault stops something from working; a warning may be meant."""

    level: Literal["ok", "warning", "fault"]
    text: str
    fix: str = ""


def diagnose(config: Path | None, db_path: Path | None) -> Iterator[tuple[str, Note]]:
    """Yield each result under its topic. No fault hides one that does not depend on it."""
    yield from _checked("home", _home)
    try:
        iris = Iris.load(config, db_path)
    except IrisError as error:
        fix = "Correct that, and run this again to check the database, packs, rules and ports."
        yield "settings", Note("fault", str(error), fix)
    else:
        with closing(iris):
            yield from _checked("settings", _access, iris)
            yield from _checked("database", _database, iris)
            yield from _checked("plugins", _plugins, iris)
            yield from _checked("rules", _deployed_rules, iris)
            yield from _checked("ports", _ports, iris)
    yield from _checked("clients", _clients)


def _checked(
    topic: str, check: Callable[..., Iterator[Note]], *arguments: Iris
) -> Iterator[tuple[str, Note]]:
    try:
        for note in check(*arguments):
            yield topic, note
    except IrisError as error:  # Its message says how to fix it.
        yield topic, Note("fault", str(error))
    except OSError as error:
        text = f"{error.filename}: {error.strerror}"
        yield topic, Note("fault", text, "Check the permissions of that path.")


def _home() -> Iterator[Note]:
    home = iris_home()
    if fault := _why_unwritable(home):
        yield Note("fault", fault, "Make it a folder that you can write to, or set IRIS_HOME.")
    else:
        yield Note("ok", f"{home}" if home.exists() else f"{home} is made when it is first needed")


def _why_unwritable(folder: Path) -> str | None:
    folder = folder.absolute()
    nearest = next(path for path in (folder, *folder.parents) if os.path.lexists(path))
    try:
        tempfile.TemporaryFile(dir=nearest).close()
    except OSError as error:
        return f"{folder} cannot be written to ({error.strerror})"
    return None


def _access(iris: Iris) -> Iterator[Note]:
    server = iris.server
    try:
        Access(iris)  # reads the key files
        signing_key(server.notify.webhook)
    except IrisError as error:
        yield Note("fault", str(error), "Correct the key, or its entry in the settings.")
    else:
        yield Note("ok", "valid")
    for host in dict.fromkeys((server.dashboard.host, server.transport.host)):
        if not is_loopback(host) and not server.security.has_key:
            is_meant = server.security.allow_unauthenticated
            text = f"{host} is open to other machines, and no API key is set"
            yield Note("warning" if is_meant else "fault", text, "Set IRIS_API_KEY.")


def _database(iris: Iris) -> Iterator[Note]:
    storage, store = iris.server.storage, iris.store
    file = None if storage.url else Path(store.place)
    if file and not os.path.lexists(file):
        if fault := _why_unwritable(file.parent):
            yield Note("fault", fault, "Make it a folder that you can write to, or use --db-path.")
        else:
            yield Note("ok", f"{file} is made when the first trace is stored")
        return
    with store.writing():
        pass
    if fault := store.damage():
        fix = "Stop Iris, and run `iris restore BACKUP`." if file else "Restore a backup."
        yield Note("fault", f"{store.place} is damaged: {fault}", fix)
    else:
        yield Note("ok", f"{store.place} can be read and written")
    if file and os.name == "posix" and file.stat().st_mode & 0o077:
        yield Note("warning", f"other users may read {file}", "Run chmod 600 on it.")


def _plugins(iris: Iris) -> Iterator[Note]:
    plugins = load_plugins(iris.settings)
    _ = plugins.routes
    evaluator = Evaluator(iris.settings, plugins=plugins)
    ruleset = evaluator.ruleset
    loaded = ", ".join(pack.name for pack in plugins.packs if pack.module and not pack.errors)
    yield Note("ok", f"{counted(len(ruleset.rules), 'rule')} in force; loaded: {loaded}")
    yield from (Note("fault", problem.message, _REPAIR_PACK) for problem in ruleset.problems)
    yield from (Note("warning", warning) for warning in ruleset.warnings)
    if not ruleset.rules:
        yield Note("warning", "no pack's rule is in force", "Install iris-rules-safety.")
    if not evaluator.maskers:
        text = "no masker is installed, so secrets are shown as they were sent"
        yield Note("warning", text, "Install iris-rules-safety, and leave it turned on.")
    if has_crashed_rule(evaluation := evaluator.evaluate(_SAMPLE)):
        crashed = (r.rule_name for r in evaluation.rule_results if r.skip_class == "error")
        yield Note("fault", f"crashed on a sample trace: {', '.join(crashed)}", _REPAIR_PACK)


def _deployed_rules(iris: Iris) -> Iterator[Note]:
    deployed = iris.rules.read()
    if deployed.rules or not deployed.quarantined:
        yield Note("ok", counted(len(deployed.rules), "deployed rule"))
    for entry in deployed.quarantined:
        effect = " Until then no verdict can be a pass." if entry.may_gate else ""
        fix = f"Correct or remove it.{effect}"
        yield Note("fault" if entry.may_gate else "warning", entry.reason, fix)


def _ports(iris: Iris) -> Iterator[Note]:
    dashboard, transport = iris.server.dashboard, iris.server.transport
    own = _announced_port(iris.home)
    yield _port("the dashboard's", dashboard.host, dashboard.port, "IRIS_DASHBOARD_PORT", own)
    if transport.type == "http":
        yield _port("MCP's", transport.host, transport.port, "IRIS_PORT", None)


def _port(whose: str, host: str, port: int, variable: str, own: int | None) -> Note:
    try:
        bind(host, port, variable).close()
    except PortTakenError:
        if port == own:
            return Note("ok", f"{whose} port {port} is served by Iris")
        fix = f"Unless that is Iris, stop it or choose another port with {variable}."
        return Note("warning", f"{whose} port {port} is in use by a running program", fix)
    except IrisError as error:
        return Note("fault", str(error), "Set a host of this machine, and a port above 1023.")
    return Note("ok", f"{whose} port {port} is free")


def _announced_port(home: Path) -> int | None:
    with suppress(OSError, ValueError, LookupError, TypeError):
        return int(json.loads((home / "runtime.json").read_bytes())["dashboardPort"])
    return None


def _clients() -> Iterator[Note]:
    found = [status for status in statuses() if status.state != "not set up"]
    for status in found:
        if status.problem:
            # An unreadable file may belong to a client that was never meant to start Iris.
            yield Note("warning" if status.state == "unreadable" else "fault", status.problem)
        else:
            yield Note("ok", f"{status.client.name}: {status.client.entry.label} in {status.path}")
    if not found:
        yield Note("ok", "none is set up; `iris install CLIENT` adds one")
