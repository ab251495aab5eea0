"""What every service works with: the settings, the evaluator and the store."""

from __future__ import annotations

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Self

from iris_core.judging.evaluator import Evaluator
from iris_core.plugins.loader import Plugins
from iris_core.rules.custom.deployed import Deployed
from iris_core.rules.custom.file import RulesFile
from iris_core.settings.settings import Settings, iris_home, load_settings

from ..settings.settings import ServerSettings, load_server_settings
from ..store.audit_file import AuditFile
from .meter import Meter

if TYPE_CHECKING:
    from ..judge.grading import Grading
    from ..otel.exporter import Exporter
    from ..store.shared import AuditTable, RulesTable
    from ..store.store import Store


class Iris:
    """One installation. Threads can share it, and each part is loaded when it is first used."""

    def __init__(
        self, settings: Settings, server: ServerSettings, *, plugins: Plugins | None = None
    ) -> None:
        self.settings = settings
        self.server = server
        self.home = iris_home()
        self.meter = Meter()
        self._file = server.storage.file
        self._plugins = plugins
        self._store: Store | None = None
        self._exporter: Exporter | None = None
        self._grading: Grading | None = None
        self._loading = threading.Lock()
        self._held: ContextVar[Deployed | None] = ContextVar("held_rules", default=None)

    @classmethod
    def load(cls, config: Path | None = None, db_path: Path | None = None) -> Self:
        """Use the user's settings, as the flags `--config` and `--db-path` amend them."""
        return cls(load_settings(config), load_server_settings(config, {"storage.path": db_path}))

    @cached_property
    def evaluator(self) -> Evaluator:
        """Judges by the installed rules and those that are deployed at that moment."""
        return Evaluator(
            self.settings,
            plugins=self._plugins,
            deployed=self._deployed,
            grader=lambda *question: self.grading.grade(*question),
            isolate=True,
        )

    @property
    def grading(self) -> Grading:
        """Answers the rules that ask the LLM judge."""
        from ..judge.grading import Grading

        with self._loading:
            self._grading = self._grading or Grading(self)
            return self._grading

    @property
    def store(self) -> Store:
        """The database."""
        with self._loading:
            if self._store is None:
                from ..store.store import Store

                url = self.server.storage.url
                self._store = Store(url.get_secret_value() if url else self._file)
            return self._store

    @property
    def exporter(self) -> Exporter | None:
        """Sends traces to a collector, if one is set."""
        with self._loading:
            if self._exporter is None and self.server.otel.endpoint:
                from ..otel.exporter import Exporter

                self._exporter = Exporter(self.server.otel, self.evaluator.maskers)
            return self._exporter

    @cached_property
    def rules(self) -> RulesFile | RulesTable:
        """Where the deployed rules are kept."""
        if not self.server.storage.url:
            return RulesFile.in_home(self.home)
        from ..store.shared import RulesTable

        return RulesTable(self.store, RulesFile.in_home(self.home))

    @cached_property
    def audit(self) -> AuditFile | AuditTable:
        """Where changes are recorded."""
        if not self.server.storage.url:
            return AuditFile(self.home)
        from ..store.shared import AuditTable

        return AuditTable(self.store)

    @contextmanager
    def holding_rules(self) -> Iterator[None]:
        """Read the deployed rules once for all that this thread judges within the block."""
        token = self._held.set(self._deployed())
        try:
            yield
        finally:
            self._held.reset(token)

    def close(self) -> None:
        """Send what waits for a collector, and let go of the database's connections."""
        if exporter := self._exporter:
            self._exporter = None
            exporter.close()
        if grading := self._grading:
            self._grading = None
            grading.close()
        if self._store:
            self._store.close()

    def _deployed(self) -> Deployed:
        return self._held.get() or self.rules.read()
