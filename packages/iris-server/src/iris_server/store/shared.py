"""Deployed rules and the audit log in the database, where servers share no Iris home."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any, Literal

from sqlalchemy import Executable, column, delete, func, insert, literal, select, text, union_all

from iris_core.model.vocabulary import Severity
from iris_core.rules.custom.deployed import NOTHING_DEPLOYED, Deployed, Quarantined, sort_entries
from iris_core.rules.custom.file import RulesFile

from .records import AuditEntry
from .schema import VERSION_TABLE
from .store import Store
from .tables import acceptances, audit_log, deployed_rules

_TABLES = {"rules": deployed_rules, "accepted": acceptances}
_ALL_ENTRIES: Executable = union_all(
    *(select(literal(key), table) for key, table in _TABLES.items()),
    # A newer Iris's migration counts as a change, and so is noticed.
    select(literal("schema"), literal(0), column("version_num")).select_from(text(VERSION_TABLE)),
).order_by("position", "entry")


class RulesTable:
    """The counterpart of `RulesFile`. A gate that only the home's file has is not dropped."""

    def __init__(self, store: Store, file: RulesFile) -> None:
        self._store = store
        self._file = file
        self._known: tuple[tuple[object, object], Deployed] = ((None, None), NOTHING_DEPLOYED)

    def read(self) -> Deployed:
        """Return the rules, as one object until they change."""
        written, known = self._store.glance(_ALL_ENTRIES), self._known
        if written is None or written != known[0][0]:
            with self._store.reading() as transaction:
                written = transaction.connection.execute(_ALL_ENTRIES).all()
        if (sources := (written, self._file.read())) != known[0]:
            rules, accepted = (
                [json.loads(e) for k, _, e in written if k == key] for key in _TABLES
            )
            deployed = sort_entries(rules, deployed_rules.name, accepted)
            left = self._left_behind(sources[1], {rule.name for rule in deployed.rules})
            deployed = replace(deployed, quarantined=(*deployed.quarantined, *left))
            known = self._known = (sources, deployed)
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
    def editing(self, key: Literal["rules", "accepted"] = "rules") -> Iterator[list[Any]]:
        """Lock the rules and yield their entries. Changes to the list are then saved."""
        with self._store.writing() as transaction:
            connection, table = transaction.connection, _TABLES[key]
            written = connection.scalars(select(table.c.entry).order_by(table.c.position))
            entries = list(map(json.loads, written))
            yield entries
            connection.execute(delete(table))
            if rows := [{"position": n, "entry": json.dumps(e)} for n, e in enumerate(entries)]:
                connection.execute(insert(table), rows)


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
