"""What core's commands need of the server, which core cannot import."""

from __future__ import annotations

from abc import ABC, abstractmethod
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ..rules.custom.deployed import Deployed
    from ..rules.custom.llm_judge import Grader


class Backend(ABC):
    """The database and the judge. Each method imports what it needs, and takes `--config`."""

    @abstractmethod
    def deployed_rules(self, config: Path | None) -> Deployed:
        """Return the rules that are deployed to a shared database."""

    @abstractmethod
    def grader(self, config: Path | None) -> Grader:
        """Return what answers the rules that ask a judge."""
