"""Who changed what."""

from datetime import UTC, datetime
from typing import Any

from ..store.records import AuditEntry
from .caller import current_caller
from .iris import Iris


def record_change(
    iris: Iris, action: str, rule: dict[str, Any] | None = None, **details: Any
) -> None:
    """Record a change under the name of the key that made it. `rule` is the entry it concerns."""
    entry = AuditEntry(
        ts=datetime.now(UTC),
        action=action,
        user=current_caller().key_name or "local",
        rule_id=str(rule.get("id", "")) if rule else None,
        rule_name=str(rule.get("name", "")) if rule else None,
        details=details or None,
    )
    iris.audit.append(entry)


def audit_log(iris: Iris, limit: int = 100) -> list[AuditEntry]:
    """Return the last changes, newest first."""
    return iris.audit.latest(limit)
