"""What core's commands need of the server, which core cannot import."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ..guard.decision import Stop
    from ..model.trace import Trace
    from ..rules.custom.deployed import Deployed
    from ..rules.custom.llm_judge import Grader


class StoredRuns(ABC):
    """The runs in the user's database."""

    @abstractmethod
    def check_new(self, name: str, *, replace: bool) -> None:
        """Raise `IrisError` if no run can be stored under this name."""

    @abstractmethod
    def check_stored(self, name: str) -> None:
        """Raise `IrisError` if there is no such run."""

    @abstractmethod
    def store(self, name: str, traces: Sequence[Trace], *, eval_type: str | None) -> None:
        """Judge and store the traces, in place of any that the run held."""

    @abstractmethod
    def compare(self, before: str, after: str) -> tuple[list[str], bool]:
        """Return the lines of the runs' comparison under today's rules, and whether it is worse."""

    @abstractmethod
    def close(self) -> None:
        """Let go of the database."""


class Backend(ABC):
    """The database and the judge. Each method imports what it needs, and takes `--config`."""

    @abstractmethod
    def deployed_rules(self, config: Path | None) -> Deployed:
        """Return the rules that are deployed to a shared database."""

    @abstractmethod
    def grader(self, config: Path | None) -> Grader:
        """Return what answers the rules that ask a judge."""

    @abstractmethod
    def runs(self, config: Path | None) -> StoredRuns:
        """Open the stored runs."""

    def store_stop(self, config: Path | None, stop: Stop) -> None:  # noqa: B027
        """Keep a call that the guard stopped, or raise `IrisError`."""
