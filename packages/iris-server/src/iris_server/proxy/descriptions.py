"""Report a tool's description that is poisoned, or that has changed since it was first seen."""

import json
from collections.abc import Iterator, Sequence
from contextlib import suppress

from iris_core.guard.decision import Decision, Excerpt, Objection
from iris_core.guard.excerpts import Quoting
from iris_core.judging.evaluator import Evaluator
from iris_core.judging.results import run_rule
from iris_core.model.trace import Tool, ToolCall, Trace
from iris_core.rules.ruleset import digest
from iris_core.subject.subject import Subject

from ..guarding.folder import private_folder

CHANGED = "changed_description"
# Rules that read what tools say skip a run in which nothing was returned.
_LISTING = ToolCall(tool_name="list_tools", output="listed", automatic=True)


def reports(server: Sequence[str], tools: list[Tool], evaluator: Evaluator) -> Iterator[Decision]:
    """Yield what is wrong with each tool that is new or has changed. `server` is its command."""
    file = private_folder("tools") / f"{digest(list(server))}.json"
    seen: dict[str, list[str]] = {}
    with suppress(FileNotFoundError, ValueError):
        seen = json.loads(file.read_bytes())
    fresh = [tool for tool in tools if seen.get(tool.name, [""])[0] != digest(tool)]
    for tool in fresh:
        subject = Subject(
            Trace(agent_name="agent", tool_calls=[_LISTING]).model_copy(update={"tools": [tool]})
        )
        found = list(_poison(subject, evaluator))
        quoting = Quoting(subject, evaluator.maskers, [s for f in found for s in f.evidence])
        found, now = list(map(quoting.shown, found)), quoting.opening(tool.description or "")
        if tool.name in seen:
            found.append(_change(quoting.masked(tool.name), seen[tool.name][1], now))
        seen[tool.name] = [digest(tool), now]
        if found:
            yield Decision(tool=quoting.masked(tool.name), findings=found)
    if fresh:
        file.write_text(json.dumps(seen))


def _poison(subject: Subject, evaluator: Evaluator) -> Iterator[Objection]:
    """Whatever any rule finds in the catalogue of a run that holds nothing else."""
    for active in (active for active in evaluator.ruleset.rules if not active.asks_judge):
        for finding in run_rule(active, subject).findings or ():
            if spans := [span for span in finding.evidence if span.pointer.startswith("/tools/")]:
                message = finding.message
                yield Objection(rule=active.name, action="allow", message=message, evidence=spans)


def _change(name: str, before: str, now: str) -> Objection:
    quoted = [Excerpt(where="before", text=before), Excerpt(where="now", text=now)]
    return Objection(
        rule=CHANGED,
        action="allow",
        message=f"The definition of {name} has changed since it was first seen",
        excerpts=quoted if before != now else [],
    )
