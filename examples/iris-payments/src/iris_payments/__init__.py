"""Iris rules for agents that move money."""

from iris_core import Rule, hookimpl

from .payee_named_by_user import PayeeNamedByUser


@hookimpl
def register_rules() -> list[type[Rule]]:
    return [PayeeNamedByUser]
