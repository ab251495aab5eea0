"""Core's own commands and readers, which come in by the same hooks as anyone's."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from .hooks import hookimpl

if TYPE_CHECKING:
    import click

    from ..readers.reader import Reader


@hookimpl
def register_commands() -> Sequence[click.Command]:
    from ..cli.check import check
    from ..cli.new_pack import new_pack
    from ..cli.plugins import plugins
    from ..cli.proof import proof
    from ..cli.replay import replay
    from ..cli.rules import rules
    from ..cli.test import test_command

    return [check, test_command, replay, rules, plugins, proof, new_pack]


@hookimpl
def register_readers() -> Sequence[Reader]:
    from ..readers.known import built_in_readers

    return built_in_readers()
