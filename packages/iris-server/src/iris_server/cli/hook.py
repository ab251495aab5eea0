"""`iris hook`: Claude Code's Stop hook."""

import json
import os
import sys
import threading
from contextlib import suppress
from pathlib import Path
from typing import TextIO

import click

from iris_core.cli.options import config_option
from iris_core.cli.terminal import reserved_stdout

from .database import db_path_option

# Well inside the time-out that `iris install` gives the hook.
_DEADLINE_SECONDS = 15


class _HookCommand(click.Command):
    """Claude Code takes exit code 2 as an order to go on, so a usage error must not end with it."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        try:
            return super().parse_args(ctx, args)
        except click.UsageError as error:
            raise click.ClickException(error.format_message()) from None


@click.command(cls=_HookCommand)
@click.option("--block", is_flag=True, help="Hand a failure's findings back to the agent, once.")
@config_option
@db_path_option
def hook(block: bool, config: Path | None, db_path: Path | None) -> None:
    """Store and check the Claude Code turn that just ended.

    Claude Code runs this, with the Stop event on stdin. Set it up with `iris install claude-code
    --hook`.
    """
    from .hook_run import check_turn, unchecked

    if sys.stdin.isatty():
        raise click.ClickException("Claude Code runs this. See `iris install claude-code --hook`.")
    with reserved_stdout() as out:
        is_answered = threading.Event()

        def answer(reply: dict[str, str]) -> None:
            if not is_answered.is_set():
                is_answered.set()
                _print(reply, out)

        def give_up() -> None:
            answer(unchecked(f"it took over {_DEADLINE_SECONDS} seconds. Run `iris doctor`."))
            os._exit(0)  # The work may be waiting for a lock or a pipe.

        deadline = threading.Timer(_DEADLINE_SECONDS, give_up)
        deadline.start()
        try:
            check_turn(sys.stdin.buffer, answer, block=block, config=config, db_path=db_path)
        finally:
            deadline.cancel()


def _print(reply: dict[str, str], out: TextIO) -> None:
    if reply:
        with suppress(OSError):
            print(json.dumps(reply), file=out, flush=True)
