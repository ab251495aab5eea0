"""`iris permit`: let one stopped call run."""

import os
import sys

import click

from iris_core.cli.terminal import printable
from iris_core.errors import IrisError

# Coding agents set these in the shells that they run commands in.
_AGENT_VARIABLES = ("CLAUDECODE", "CODEX_THREAD_ID", "CODEX_SANDBOX", "GEMINI_CLI", "CURSOR_AGENT")


@click.command()
@click.argument("code")
def permit(code: str) -> None:
    """Let one call run that the guard stopped because its client cannot ask.

    It shows the call and asks you, so it needs a terminal of your own. Then have the agent try
    the same call again.
    """
    from ..guarding import permits

    if not (sys.stdin and sys.stdin.isatty()) or any(map(os.environ.get, _AGENT_VARIABLES)):
        raise IrisError("only a person can permit a call. Run this in a terminal of your own.")
    call = permits.waiting(code.lower())
    click.echo(f"{printable(call.tool)} {printable(call.arguments)}\n{printable(call.summary)}")
    if not click.confirm("Let this call run once?"):
        click.echo("It stays stopped.")
        return
    permits.grant(call)
    click.echo(f"Permitted. Have the agent try it again within {permits.LASTS_MINUTES} minutes.")
