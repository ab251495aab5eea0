"""Deployed rules and the audit log in the database, where servers share no Iris home."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from sqlalchemy import delete, func, insert, select

from iris_core.model.vocabulary import Severity
from iris_core.rules.custom.deployed import NOTHING_DEPLOYED, Deployed, Quarantined, sort_entries
from iris_core.rules.custom.file import RulesFile

from .records import AuditEntry
from .store import Store
from .tables import audit_log, deployed_rules

_ENTRIES = select(deployed_rules.c.entry).order_by(deployed_rules.c.position)


class RulesTable:
    """The counterpart of `RulesFile`. A gate that only the home's file has is not dropped."""

    def __init__(self, store: Store, file: RulesFile) -> None:
        self._store = store
        self._file = file
        self._known: tuple[object, Deployed] = (None, NOTHING_DEPLOYED)

    def read(self) -> Deployed:
        """Return the rules, as one object until they change."""
        with self._store.reading() as transaction:
            entries, known = list(transaction.connection.scalars(_ENTRIES)), self._known
        if (sources := (entries, self._file.read())) != known[0]:
            deployed = sort_entries([json.loads(entry) for entry in entries], deployed_rules.name)
            left = self._left_behind(sources[1], {rule.name for rule in deployed.rules})
            known = self._known = (
                sources,
                Deployed(deployed.rules, (*deployed.quarantined, *left)),
            )
        return known[1]

    def _left_behind(self, local: Deployed, shared: set[str]) -> Iterator[Quarantined]:
        for rule in local.rules:
            if (
                rule.enabled
                and rule.severity.rank >= Severity.HIGH.rank
                and rule.name not in shared
            ):
                reason = (
                    f"{self._file.path}: {rule.name} gates, but is not deployed to PostgreSQL. "
                    f"Run `iris import {self._file.path}`, or delete that file."
                )
                yield Quarantined("", rule.name, reason, may_gate=True)

    @contextmanager
    def editing(self) -> Iterator[list[Any]]:
        """Lock the rules and yield their entries. Changes to the list are then saved."""
        with self._store.writing() as transaction:
            connection = transaction.connection
            entries = [json.loads(entry) for entry in connection.scalars(_ENTRIES)]
            yield entries
            connection.execute(delete(deployed_rules))
            if rows := [{"position": n, "entry": json.dumps(e)} for n, e in enumerate(entries)]:
                connection.execute(insert(deployed_rules), rows)


class AuditTable:
    """The counterpart of `AuditFile`."""

    def __init__(self, store: Store) -> None:
        self._store = store

    def append(self, entry: AuditEntry) -> None:
        """Record a change."""
        seq = select(func.coalesce(func.max(audit_log.c.seq), 0) + 1).scalar_subquery()
        statement = insert(audit_log).values(seq=seq, entry=json.dumps(entry.to_wire()))
        self._store.write(lambda transaction: transaction.connection.execute(statement))

    def latest(self, limit: int) -> list[AuditEntry]:
        """Return the last changes, newest first."""
        query = select(audit_log.c.entry).order_by(audit_log.c.seq.desc()).limit(limit)
        with self._store.reading() as transaction:
            return list(map(AuditEntry.model_validate_json, transaction.connection.scalars(query)))
