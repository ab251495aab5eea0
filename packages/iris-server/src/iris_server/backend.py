"""The server's side of `iris check` and `iris test`. Nothing heavy is imported until it is used."""

from __future__ import annotations

from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING

from iris_core.plugins.backend import Backend

if TYPE_CHECKING:
    from iris_core.rules.custom.deployed import Deployed


class ServerBackend(Backend):
    """Answers core from the user's installation."""

    def deployed_rules(self, config: Path | None) -> Deployed:
        from .services.iris import Iris

        with closing(Iris.load(config)) as iris:
            return iris.rules.read()
