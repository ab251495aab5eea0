"""The server's side of `iris check` and `iris test`. Nothing heavy is imported until it is used."""

from __future__ import annotations

import threading
from contextlib import closing
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from iris_core.plugins.backend import Backend, StoredRuns

if TYPE_CHECKING:
    from iris_core.guard.decision import Stop
    from iris_core.rules.custom.deployed import Deployed
    from iris_core.rules.custom.llm_judge import Grader

    from .services.iris import Iris


class ServerBackend(Backend):
    """Answers core from the user's installation."""

    def deployed_rules(self, config: Path | None) -> Deployed:
        from .services.iris import Iris

        with closing(Iris.load(config)) as iris:
            return iris.rules.read()

    def grader(self, config: Path | None) -> Grader:
        loading = threading.Lock()

        @cache
        def installation() -> Iris:
            from .services.iris import Iris

            return Iris.load(config)

        def grade(*question: Any) -> Any:
            with loading:
                iris = installation()
            return iris.grading.grade(*question)

        return grade

    def store_stop(self, config: Path | None, stop: Stop) -> None:
        from .services.iris import Iris
        from .services.stops import record_stop

        with closing(Iris.load(config)) as iris:
            record_stop(iris, stop)

    def runs(self, config: Path | None) -> StoredRuns:
        from .cli.stored_runs import ServerRuns
        from .services.iris import Iris

        return ServerRuns(Iris.load(config))
