"""`iris install`: set up an MCP client."""

import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING

import click

if TYPE_CHECKING:
    from iris_server.clients.catalog import Client


@click.command()
@click.argument("name", metavar="[CLIENT]", required=False)
@click.option("--project", is_flag=True, help="Use this folder's settings, not the user's.")
@click.option("--print", "print_only", is_flag=True, help="Print the entry and change nothing.")
@click.option("--list", "list_only", is_flag=True, help="Show where Iris is set up.")
@click.option("--uninstall", is_flag=True, help="Remove the entry.")
@click.option("--hook", is_flag=True, help="For claude-code: the hook that checks every turn.")
@click.option("--block", is_flag=True, help="With --hook: hand failures back to the agent, once.")
def install(
    name: str | None,
    project: bool,
    print_only: bool,
    list_only: bool,
    uninstall: bool,
    hook: bool,
    block: bool,
) -> None:
    """Add Iris to an MCP client's settings.

    Other settings and comments are kept, and the file is backed up first.

    \b
    CLIENT is one of: zed, continue, claude-desktop, claude-code, cursor,
    windsurf, vscode, cline, codex, gemini.
    """
    from iris_server.clients import catalog, setup

    if print_only + list_only + uninstall > 1:
        raise click.UsageError("Use only one of --print, --list and --uninstall.")
    if block and not hook:
        raise click.UsageError("--block needs --hook.")
    if list_only:
        _list(catalog.find_client(name).name if name else None)
        return
    if name is None:
        names = ", ".join(client.name for client in catalog.clients())
        raise click.UsageError(f"Name a client: {names}.")

    client = catalog.find_client(name)
    if hook:
        if client.name != "claude-code":
            raise click.UsageError("--hook is only for claude-code.")
        client = catalog.claude_code_hook(block=block)

    if print_only:
        click.echo(f"For {client.file(project=project)}:", err=True)
        click.echo(setup.snippet(client, project=project))
    elif uninstall:
        _uninstall(client, project)
    else:
        _install(client, project)


def _install(client: "Client", project: bool) -> None:
    from iris_server.clients import setup

    outcome = setup.install(client, project=project)
    where = f"{client.entry.label} in {client.file(project=project)}"
    if not outcome.changed:
        click.echo(f"The Iris {where} is up to date.")
        return
    click.echo(f"Set up the Iris {where}")
    if outcome.previous_program:
        click.echo(f"It ran {outcome.previous_program!r} before.")
    _finish(client, outcome.backup)
    if os.environ.get("IRIS_DATABASE_URL"):
        click.echo(
            f"IRIS_DATABASE_URL was not copied. Without it, {client.title} uses the local "
            "database, without your team's rules. storage.url in config.json holds for both.",
            err=True,
        )
    if any((folder / "CACHEDIR.TAG").exists() for folder in Path(sys.prefix).parents):
        click.echo(
            "This copy of Iris lives in a cache, as under uvx, and goes when that is cleaned. "
            "Install Iris for good, then run this again.",
            err=True,
        )


def _uninstall(client: "Client", project: bool) -> None:
    from iris_server.clients import setup

    outcome = setup.uninstall(client, project=project)
    path = client.file(project=project)
    if outcome.changed:
        click.echo(f"Removed the Iris {client.entry.label} from {path}")
        _finish(client, outcome.backup)
    else:
        click.echo(f"There is no Iris {client.entry.label} in {path}")
    for other in setup.statuses():
        if other.client.name == client.name and other.state in ("ready", "command missing"):
            click.echo(f"The Iris {other.client.entry.label} in {other.path} is still set up.")


def _finish(client: "Client", backup: Path | None) -> None:
    if backup:
        click.echo(f"Backup: {backup}")
    click.echo(f"Restart {client.title} to apply the change.")


def _list(name: str | None) -> None:
    from iris_server.clients import setup

    for status in setup.statuses():
        client = status.client
        if name in (None, client.name):
            click.echo(f"{client.name:<16}{client.entry.label:<12}{status.state:<17}{status.path}")
            if status.problem:
                click.echo(f"  {status.problem}")
