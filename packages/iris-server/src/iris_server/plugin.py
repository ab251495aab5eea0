"""The plugin through which the server adds its commands."""

import click

from iris_core.hooks import hookimpl

from .cli.install import install
from .cli.serve import dashboard, serve


@hookimpl
def register_commands() -> list[click.Command]:
    """Return the server's commands. Their modules import nothing heavy until one is run."""
    return [
        install,
        serve,
        dashboard,
    ]
