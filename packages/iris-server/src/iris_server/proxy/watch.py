"""All that a proxy does besides relaying: judge calls, remember results, and report."""

import faulthandler
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from iris_core.cli.terminal import complain
from iris_core.errors import IrisError
from iris_core.guard.decision import Decision, Stop
from iris_core.guard.guard import Guard, catalogue_of
from iris_core.guard.objections import undecided
from iris_core.readers.loose import Object, nests_within

from ..guarding.gate import Call, Gate, evaluator_for
from .descriptions import reports
from .journal import Journal
from .memory import Memory, outcome_of
from .recorder import Recorder

_DEEPEST = 90
_CLOSING_SECONDS = 20
_SETTINGS_SECONDS = 1
_STUCK_SECONDS = 120


@contextmanager
def _ending_if_stuck() -> Iterator[None]:
    """Behind a pack's rule that hangs, all calls would wait for ever. The log says where."""
    faulthandler.dump_traceback_later(_STUCK_SECONDS, file=2, exit=True)
    try:
        yield
    finally:
        faulthandler.cancel_dump_traceback_later()


class Watch:
    """`server` is the command or URL. Proxies of one `group` share what was read."""

    def __init__(self, server: Sequence[str], name: str, client: str | None, group: str) -> None:
        self._server, self._name, self._agent = server, name, client or "mcp-proxy"
        self._folder = Path.cwd()
        self._gate, self._memory, self._journal = Gate(), Memory(), Journal(group)
        self._recorder = Recorder(self._agent, name, self._journal.session_id)
        self._guard: Guard | None = None
        self._settings_due = 0.0
        self._judging = threading.Lock()
        self._tools: dict[str, Object] = {}
        self._tools_page: int | None = None
        self._unshared: list[Object] = []

    def warm_up(self) -> None:
        """Load the rules while the server starts."""
        decision = self.check("send_message", {"text": "warm"})
        for finding in decision.findings:
            if finding.rule == "iris":
                complain("warning", finding.message)

    def read_ahead(self) -> None:
        """Read a long result while the model does, so that the next call need not wait."""
        self.check("send_message", {"text": "warm"})

    def check(self, tool: str, arguments: Any) -> Decision:
        """Judge a call. Whatever goes wrong, one that may act is denied."""
        try:
            with self._judging, _ending_if_stuck():
                if self._guard is None or time.monotonic() > self._settings_due:
                    self._guard = self._gate.guard(self._folder)
                    self._settings_due = time.monotonic() + _SETTINGS_SECONDS
                entries = self._journal.news()
                entries += [self._unshared.pop(0) for _ in range(len(self._unshared))]
                self._memory.take(entries, self._guard)
                return self._guard.check(tool, arguments)
        except (IrisError, OSError) as error:
            why = str(error)
        except Exception as error:  # Its text could quote a result.
            why = f"it failed ({type(error).__name__})"
        hints = self._tools.get(tool, {}).get("annotations") or {}
        only_reads = hints.get("readOnlyHint") is True
        return Decision(
            tool=tool, findings=[undecided("iris", why, "allow" if only_reads else "deny")]
        )

    def refusal_unless_permitted(self, tool: str, arguments: Any, decision: Decision) -> str | None:
        """For an `ask` that the client cannot put to the user: None if they have said yes."""
        try:
            return self._gate.refusal_unless_permitted(self._call(tool, arguments), decision)
        except (IrisError, OSError):
            return decision.refusal("cannot ask")

    def report(self, decision: Decision) -> None:
        """Store a decision, and say it in the client's log of this server."""
        said = " ".join(f"{found.message.rstrip('.')}." for found in decision.findings)
        complain("warning", f"Iris, about {decision.tool}: {said}")
        session_id = self._journal.session_id
        stop = Stop(decision=decision, agent_name=self._agent, session_id=session_id, door="proxy")
        self._recorder.add(stop)

    def approved(self, decision: Decision) -> None:
        """Put the user's yes into the trace, or the call would later be judged as unasked."""
        self._recorder.add(f"Approved: {decision.tool.replace('_', ' ')}\n{decision.arguments}")

    def ended(self, tool: str, arguments: Any, reply: Object, seconds: float) -> None:
        """Remember a call. This comes before its reply is relayed, so the next call finds it."""
        arguments = arguments if nests_within(arguments, _DEEPEST) else None
        call = {"tool_name": tool, "input": arguments, **outcome_of(reply)}
        if self._tools and self._tools_page != self._journal.page:
            self._share_tools()
        self._share({"at": time.time(), "call": call})
        self._recorder.add({**call, "latency_ms": round(seconds * 1000, 3)})

    def listed(self, definitions: list[Object], *, is_first_page: bool) -> None:
        """Take a page of the server's tools."""
        self._tools = {} if is_first_page else dict(self._tools)
        for definition in definitions:
            try:
                (tool,) = catalogue_of([definition]) or []
            except (IrisError, ValueError):  # The client will not offer it either.
                continue
            self._tools[tool.name] = tool.to_wire()
        self._recorder.tools = list(self._tools.values())
        self._share_tools()

    def inspect_tools(self) -> None:
        """Report the tools that are poisoned or have changed."""
        try:
            tools = catalogue_of(self._recorder.tools) or []
            for decision in reports(self._server, tools, evaluator_for(self._folder)):
                self.report(decision)
        except (IrisError, OSError) as error:
            complain("warning", f"Iris could not look at the tools' descriptions: {error}")

    def close(self) -> None:
        """Store what is left."""
        self._journal.close()
        self._recorder.close(_CLOSING_SECONDS)

    def _call(self, tool: str, arguments: Any) -> Call:
        return Call(tool, arguments, self._folder, f"{self._journal.session_id}/{self._name}")

    def _share_tools(self) -> None:
        self._tools_page = self._journal.page
        self._share({"server": self._name, "tools": list(self._tools.values())})

    def _share(self, entry: Object) -> None:
        try:
            self._journal.append(entry)
        except OSError as error:
            complain("warning", f"Iris could not tell its other proxies: {error.strerror}")
            self._unshared.append(entry)
