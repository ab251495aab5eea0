"""The hooks of the entry-point group `iris`. Each is called once, at start-up."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import pluggy

if TYPE_CHECKING:
    import click

    from ..judging.masking import Masker
    from ..readers.reader import Reader
    from ..rules.rule import Rule
    from .backend import Backend

GROUP = "iris"

hookspec = pluggy.HookspecMarker(GROUP)
hookimpl = pluggy.HookimplMarker(GROUP)


@hookspec
def register_rules() -> Sequence[type[Rule]]:
    """Return rule classes. Each is named `pack.rule_name`, after the entry point and the class."""
    raise NotImplementedError


@hookspec
def register_maskers() -> Sequence[Masker]:
    """Return functions that yield a span for every secret in a text, so that it is never shown."""
    raise NotImplementedError


@hookspec
def register_readers() -> Sequence[Reader]:
    """Return readers, each of which turns one outside format into traces."""
    raise NotImplementedError


@hookspec
def register_commands() -> Sequence[click.Command]:
    """Return Click commands to add to `iris`."""
    raise NotImplementedError


@hookspec
def register_routes() -> Sequence[Any]:
    """Return Litestar route handlers or routers to serve on the dashboard's port."""
    raise NotImplementedError


@hookspec
def register_backends() -> Sequence[Backend]:
    """Return what gives core's commands a database and a judge. Only `iris-server` has one."""
    raise NotImplementedError
