"""The dashboard's plugin. Nothing heavy is imported until the pages are served."""

from collections.abc import Sequence
from typing import Any

import click

from iris_core.plugins.hooks import hookimpl

from .demo import command


@hookimpl
def register_commands() -> list[click.Command]:
    """Return `iris demo`."""
    return [command.demo]


@hookimpl
def register_routes() -> Sequence[Any]:
    """Return the pages."""
    from .routes import router

    return [router()]
