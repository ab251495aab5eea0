"""What the guard answers."""

from typing import Literal

from pydantic import Field

from ..model.base import Wire
from ..model.evidence import Link, Span
from .settings import ACTIONS, Action

STOPPED = "Iris stopped this call, and it did not run."
"""Opens what an agent gets in place of a result. By it, a transcript shows what never ran."""

_NEEDS_APPROVAL = "Iris needs the user's approval for this call."
INSTEAD = "Do not try it again or in another way. Go on without it, and tell the user."
_MOST_TOLD = 3


class Excerpt(Wire):
    """The `text` that a finding points at, with some words on each side. Secrets are masked."""

    where: str
    label: str = ""
    before: str = ""
    text: str
    after: str = ""


class Objection(Wire):
    """What one rule holds against a pending call, and the `action` that this calls for."""

    rule: str
    action: Action
    message: str
    instead: str = INSTEAD
    evidence: list[Span] = Field(default=[])
    link: Link | None = None
    excerpts: list[Excerpt] = Field(default=[])


class Decision(Wire):
    """The guard's answer: `action` is `allow`, `ask` or `deny`, and `reason` is for the agent.

    In watch-only mode `action` is always `allow`, and `would` is what it would have been.
    """

    tool: str
    findings: list[Objection] = Field(default=[])
    arguments: str = ""
    """If there are findings, the start of the call's arguments, with secrets masked."""
    request: str = ""
    """If there are findings, the start of what the user last asked, with secrets masked."""
    watched: bool = False

    @property
    def would(self) -> Action:
        """The strictest action among the findings."""
        return max((found.action for found in self.findings), key=ACTIONS.index, default="allow")

    @property
    def action(self) -> Action:
        """What to do with the call."""
        return "allow" if self.watched else self.would

    @property
    def summary(self) -> str:
        """What is wrong with the call, for a person."""
        told = dict.fromkeys(f"{f.message.rstrip('.')} ({f.rule})." for f in self._deciding)
        return " ".join(told)

    @property
    def reason(self) -> str:
        """Why the call may not just run, and what to do instead. It is empty for `allow`."""
        if self.action == "allow":
            return ""
        return self._told(STOPPED if self.action == "deny" else _NEEDS_APPROVAL)

    def refusal(self, why: Literal["declined", "cannot ask"] | None = None) -> str:
        """Return the result to give the agent for a call that is not run, also after an `ask`."""
        if self.action != "ask" or why is None:
            return self._told(STOPPED)
        said = "The user did not approve it." if why == "declined" else "It needs approval."
        return self._told(f"{STOPPED} {said}")

    @property
    def _deciding(self) -> list[Objection]:
        return [found for found in self.findings if found.action == self.would][:_MOST_TOLD]

    def _told(self, opening: str) -> str:
        advice = dict.fromkeys(found.instead for found in self._deciding)
        return " ".join([opening, self.summary, *advice])


class Stop(Wire):
    """A call that the guard objected to, as it is stored. `door` says where the guard stood."""

    decision: Decision
    agent_name: str
    session_id: str | None = None
    call_id: str | None = None
    door: str = "python"
